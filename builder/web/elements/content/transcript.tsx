// The messages, with what the visitor can do to each.

import type { ComponentChild } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Fragment } from "../../generated/internal";
import type { Chat, Props } from "../chat/chat";
import { focusComposer, onEnter, onEscape } from "../chat/keyboard";
import { CopyButton, IconButton, takeFocus } from "./buttons";
import { RatedActions } from "./feedback";
import { useFollowing } from "./following";
import { memoize } from "./memoize";
import { type Mount, mounter } from "./nodes";
import { passageOf } from "./passage";
import { Question } from "./question";
import { QueuedMessages } from "./queue";
import { useTitles } from "./titles";
import { Versions } from "./versions";

function textOf(chat: Chat, id: string | null, profiles: number): string {
  const blocks = chat.controller.getState().messages.find((each) => each.id === id)?.blocks ?? [];
  const own = blocks.slice(profiles);
  return own.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n\n");
}

interface EditorProps extends Props {
  id: string;
  profiles: number;
  onSent(): void;
  onCancel(): void;
}

function Editor({ chat, texts, id, profiles, onSent, onCancel }: EditorProps) {
  const [text, setText] = useState(() => textOf(chat, id, profiles));
  const resend = (event: Event) => {
    // The controller would ignore it, and the new words would be lost.
    if (chat.busy || !text.trim()) return;
    focusComposer(event);
    void chat.attempt(chat.controller.intents.editMessage(id, text));
    onSent();
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears keys from its controls.
    <div class="editor" onKeyDown={onEscape(onCancel)}>
      <textarea
        class="field"
        dir="auto"
        ref={takeFocus}
        aria-label={texts.editQuestion}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={onEnter(resend)}
      />
      <p class="note">{texts.editNote}</p>
      <div class="actions">
        <button type="button" class="primary" disabled={!text.trim()} onClick={resend}>
          {texts.resend}
        </button>
        <button type="button" class="plain" onClick={onCancel}>
          {texts.cancel}
        </button>
      </div>
    </div>
  );
}

function Turn({ fragment, mount, ...props }: Props & { fragment: Fragment; mount: Mount }) {
  const { chat, texts } = props;
  const { nodes, questionId, answerId, versions, profiles, rating } = fragment;
  const own = useRef<HTMLDivElement>(null);
  const [editedId, setEditedId] = useState<string | null>(null);
  const editing = questionId && editedId === questionId;
  const cancel = () => {
    setEditedId(null);
    setTimeout(() => own.current?.querySelector<HTMLElement>(".edit")?.focus());
  };
  const regenerate = (event: Event) => {
    focusComposer(event);
    void chat.controller.intents.regenerate();
  };
  const id = questionId ?? answerId;
  const text = () => fragment.text ?? textOf(chat, id, profiles);
  const actions = (
    <>
      {versions.map((each) => (
        <Versions key={each.of} {...props} versions={each} />
      ))}
      {id && <CopyButton {...props} label={texts.copy} text={text} />}
      {questionId && (
        <IconButton icon="edit" label={texts.edit} onClick={() => setEditedId(questionId)} />
      )}
      {answerId && <IconButton icon="again" label={texts.regenerate} onClick={regenerate} />}
    </>
  );
  return (
    <div class={questionId ? "turn asked" : "turn"} ref={own}>
      {editing ? (
        <Editor
          {...props}
          id={questionId}
          profiles={profiles}
          onSent={() => setEditedId(null)}
          onCancel={cancel}
        />
      ) : (
        nodes.map(mount)
      )}
      {answerId ? (
        <RatedActions key={answerId} {...props} answerId={answerId} rating={rating}>
          {actions}
        </RatedActions>
      ) : (
        (id || versions.length > 0) && !editing && <div part="message-actions">{actions}</div>
      )}
    </div>
  );
}

const Page = ({ awaited, children }: { awaited: boolean; children: ComponentChild[] }) => (
  <div class={awaited ? "page awaited" : "page"}>{children}</div>
);

/** A still's buttons act on a conversation that Python has yet to open, so a click waits for that. */
function useHeldClick(chat: Chat, isStill: boolean) {
  const held = useRef<HTMLButtonElement | null>(null);
  useEffect(() => {
    if (isStill) return;
    // In a turn, the button may by now stand for something that the visitor has not seen.
    if (held.current?.isConnected && !chat.busy) held.current.click();
    held.current = null;
  }, [isStill]);
  const hold = (event: Event) => {
    held.current = (event.target as Element).closest("button");
    if (held.current) event.stopPropagation();
  };
  return isStill ? hold : undefined;
}

export function Transcript({ chat, texts }: Props) {
  const { controller } = chat;
  const titles = useTitles({ chat, texts });
  const page = useMemo(() => {
    const mount = mounter({ chat, texts }, titles);
    const turn = memoize((fragment: Fragment) => (
      <Turn key={fragment.id} chat={chat} texts={texts} fragment={fragment} mount={mount} />
    ));
    return memoize((fragments: readonly (Fragment | null)[]) => (
      <Page awaited={fragments.includes(null)}>
        {fragments.flatMap((fragment) => (fragment ? [turn(fragment)] : []))}
      </Page>
    ));
  }, [texts, titles, chat.element.renderers]);
  const state = controller.getState();
  const { runOutcome, error, messages, busyElsewhere, pendingQuestion } = state;
  // Whatever the visitor has just sent, or has to answer, is brought into view.
  const newest = state.queuedMessages.at(-1) ?? messages.findLast(({ role }) => role === "user");
  const history = useFollowing(chat.queued ?? pendingQuestion?.id ?? newest?.id);
  // A reopened conversation has no outcome, but shows that it was cut off by how it ends.
  const unanswered = (messages.at(-1)?.role ?? "assistant") !== "assistant";
  const cutOff = unanswered || (runOutcome?.type ?? "completed") !== "completed";
  const { still } = passageOf(chat);
  const holdClick = useHeldClick(chat, Boolean(still));
  const busy = chat.busy || Boolean(still?.progress[1]);
  const unfinished =
    cutOff && !(error || chat.busy || busyElsewhere || still) && controller.view.hasModel;
  const resume = (event: Event) => {
    focusComposer(event);
    void controller.intents.continueAnswer(texts.continueRequest);
  };
  return (
    <>
      <div
        class={`history${busy ? " busy" : ""}${busyElsewhere ? " followed" : ""}`}
        ref={history}
        onClickCapture={holdClick}
      >
        {(still ?? controller.view).pages.map(page)}
      </div>
      {pendingQuestion && (
        <Question key={pendingQuestion.id} chat={chat} texts={texts} inquiry={pendingQuestion} />
      )}
      <QueuedMessages chat={chat} texts={texts} />
      {busyElsewhere && !chat.busy && (
        <p class="caption" role="status">
          {texts.busyElsewhere}
        </p>
      )}
      {unfinished && (
        <button type="button" class="plain resume" onClick={resume}>
          {texts.continue}
        </button>
      )}
    </>
  );
}
