// The list of conversations, with search and what can be done to each.

import { Fragment, h } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { AgentError, Conversation } from "../../api/types";
import { Glyph } from "../../common/icon";
import { fill } from "../../common/language";
import { MAX_TITLE_LENGTH } from "../../generated/constants";
import type { Props } from "../chat/chat";
import { onEnter, onEscape } from "../chat/keyboard";
import type { Texts } from "../texts/frame";
import { IconButton, PATHS, takeFocus } from "./buttons";
import { download } from "./download";
import { memoize } from "./memoize";

const reveal = (element: Element | null) => element?.scrollIntoView({ block: "nearest" });

const TYPING_PAUSE_MS = 150;
const ROWS_PER_FRAME = 100;

const saveMarkdown = (name: string, text: string) => download(`${name}.md`, text, "text/markdown");

const describe = ({ code, message }: AgentError, texts: Texts) =>
  `${texts[code as keyof Texts] ?? texts.failed} ${message}`;

function selectAll(input: HTMLInputElement | null): void {
  input?.focus();
  input?.select();
}

interface RowProps extends Props {
  conversation: Conversation;
  current: boolean;
}

function Row({ chat, texts, onChosen, conversation, current }: RowProps) {
  const { controller } = chat;
  const id = conversation.conversationId;
  const title = conversation.title || texts.untitled;
  const row = useRef<HTMLLIElement>(null);
  const [step, setStep] = useState<"options" | "rename" | "delete" | null>(null);
  const [problem, setProblem] = useState("");
  const close = () => {
    row.current?.querySelector<HTMLElement>(".more")?.focus();
    setStep(null);
  };
  const finish = (work: Promise<unknown>) => {
    close();
    setProblem("");
    work.catch((cause) => setProblem(describe(cause, texts)));
  };
  const open = (event: Event) => {
    // Opening it again would stop its answer.
    if (!(current && chat.inTurn)) {
      chat.drafts.open(id);
      void controller.intents.loadConversation(id);
    }
    onChosen?.(event);
  };
  const rename = () => {
    const typed = row.current?.querySelector("input")?.value.trim();
    if (typed && typed !== title) finish(controller.intents.renameConversation(id, typed));
    else close();
  };
  const save = async () => {
    const headings = { user: texts.you, assistant: texts.assistant };
    saveMarkdown(title, await controller.intents.exportConversation(id, headings));
  };
  const remove = () => {
    const list = row.current?.parentElement;
    finish(controller.intents.deleteConversation(id));
    list?.focus();
  };
  const option = (icon: keyof typeof PATHS, label: string, onClick: () => void) => (
    <button type="button" class={icon} onClick={onClick}>
      <Glyph path={PATHS[icon]} />
      {label}
    </button>
  );
  return (
    <li ref={row} class={current ? "current" : ""} onKeyDown={step ? onEscape(close) : undefined}>
      <button type="button" class="name" title={title} aria-current={current} onClick={open}>
        <bdi>{title}</bdi>
      </button>
      <IconButton
        icon="more"
        label={fill(texts.moreFor, { title })}
        expanded={Boolean(step)}
        onClick={() => setStep(step ? null : "options")}
      />
      {step === "options" && (
        <div class="options" ref={reveal}>
          {option("edit", texts.rename, () => setStep("rename"))}
          {option("download", texts.export, () => finish(save()))}
          {option("remove", texts.delete, () => setStep("delete"))}
        </div>
      )}
      {step === "rename" && (
        <div class="options" ref={reveal}>
          <input
            class="field"
            dir="auto"
            ref={selectAll}
            aria-label={texts.newTitle}
            defaultValue={title}
            maxLength={MAX_TITLE_LENGTH}
            onKeyDown={onEnter(rename)}
          />
          <div class="actions">
            <button type="button" class="primary" onClick={rename}>
              {texts.save}
            </button>
            <button type="button" class="plain" onClick={close}>
              {texts.cancel}
            </button>
          </div>
        </div>
      )}
      {step === "delete" && (
        <div class="options" ref={reveal}>
          <p role="alert">{texts.deleteForGood}</p>
          <div class="actions">
            <button type="button" class="danger" onClick={remove}>
              {texts.delete}
            </button>
            <button type="button" class="plain" ref={takeFocus} onClick={close}>
              {texts.cancel}
            </button>
          </div>
        </div>
      )}
      {problem && (
        <p class="options hint" role="alert">
          {problem}
        </p>
      )}
    </li>
  );
}

function useSearch({ chat, texts }: Props, query: string) {
  const { conversations } = chat.controller.getState();
  const [result, setResult] = useState<{ query?: string; ids?: Set<string>; problem?: string }>({});
  useEffect(() => {
    if (!query) return setResult({});
    const stop = new AbortController();
    const search = () =>
      chat.controller.intents.searchConversations(query, stop.signal).then(
        (ids) => setResult({ query, ids: new Set(ids) }),
        (cause) => stop.signal.aborted || setResult({ query, problem: describe(cause, texts) }),
      );
    const timer = setTimeout(search, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [query, conversations]);
  const none = result.ids?.size === 0 && texts.noMatches;
  const note = query && (result.query === query ? result.problem || none : texts.searching);
  return { ids: result.ids, note };
}

/** Reaches `total` over several frames, so that a long list makes no long task. */
function useGrowingCount(total: number): number {
  const [drawn, setDrawn] = useState(0);
  const count = Math.min(total, drawn + ROWS_PER_FRAME);
  useEffect(() => setDrawn(count), [count]);
  return count;
}

export function Conversations(props: Props) {
  const { chat, texts } = props;
  const { conversations, conversation } = chat.controller.getState();
  const openId = conversation?.conversationId;
  const [query, setQuery] = useState("");
  const { ids, note } = useSearch(props, query.trim());
  const row = useMemo(() => {
    const draw = (current: boolean) =>
      memoize((each: Conversation) => (
        <Row key={each.conversationId} {...props} conversation={each} current={current} />
      ));
    return { open: draw(true), other: draw(false) };
  }, [texts]);
  const found = useMemo(
    () => conversations.filter(({ conversationId }) => ids?.has(conversationId) ?? true),
    [conversations, ids],
  );
  const count = useGrowingCount(found.length);
  // Not for each frame of an answer.
  const rows = useMemo(() => {
    const draw = (each: Conversation) =>
      row[each.conversationId === openId ? "open" : "other"](each);
    return h(Fragment, null, found.slice(0, count).map(draw));
  }, [found, count, openId, row]);
  return (
    <>
      {!(conversations.length || chat.starting) && <p class="none">{texts.noConversations}</p>}
      <input
        type="search"
        class="field search"
        part="conversation-search"
        hidden={!conversations.length}
        aria-label={texts.search}
        placeholder={texts.search}
        value={query}
        onInput={(event) => setQuery(event.currentTarget.value)}
        onKeyDown={query ? onEscape(() => setQuery("")) : undefined}
      />
      <ul part="conversation-items" tabindex={-1}>
        {rows}
      </ul>
      <p class="none" role="status" hidden={!note}>
        {note}
      </p>
    </>
  );
}
