// The card that asks for approval or for an answer, and the tools that no longer ask.

import { useMemo } from "preact/hooks";
import { Icon } from "../../common/icon";
import { fill } from "../../common/language";
import type { Props } from "../chat/chat";
import { focusComposer } from "../chat/keyboard";
import { mounter } from "./nodes";
import { Question } from "./question";
import { WithinReach } from "./reach";
import { useTitles } from "./titles";

export function Approval({ chat, texts }: Props) {
  const { controller } = chat;
  const { pendingConfirmation: pending, pendingQuestion: inquiry } = controller.getState();
  const mount = useMemo(() => mounter({ chat, texts }, String), [texts]);
  if (inquiry) return <Question key={inquiry.id} chat={chat} texts={texts} inquiry={inquiry} />;
  if (!pending) return null;
  const { name, title, annotations } = pending.tool;
  const onPage = Boolean(pending.steps);
  const question = onPage ? texts.confirmOnPage : texts.confirm;
  const details = controller.view.approval.map(mount);
  const words = pending.words && details.shift();
  const answer = (intent: "approveTool" | "allowTool" | "rejectTool") => (event: MouseEvent) => {
    // The second click of a double click could land on the card of the next call.
    if (event.detail > 1) return;
    const card = (event.currentTarget as HTMLElement).closest("fieldset") as HTMLFieldSetElement;
    if (!onPage || card.matches(":focus-within")) focusComposer(event);
    card.disabled = true;
    // Now, or it would cover what the action is aimed at.
    card.closest("dialog")?.close();
    controller.intents[intent](pending.interruptId);
  };
  const card = (
    <fieldset class="card" part="approval" key={pending.interruptId} aria-label={question}>
      <div role="alert">
        <p class="question">
          {question} {annotations?.destructiveHint && texts.destructive}
        </p>
        {onPage ? (
          details
        ) : words ? (
          <p>{words}</p>
        ) : (
          <p>
            <bdi class="tool">{title || name}</bdi> {title && title !== name && <code>{name}</code>}
          </p>
        )}
      </div>
      {!onPage && details}
      <div class="actions">
        <button type="button" class="primary" onClick={answer("approveTool")}>
          {texts.approve}
        </button>
        <button type="button" class="plain" onClick={answer("rejectTool")}>
          {texts.reject}
        </button>
        {pending.canAllow && (
          <button type="button" class="plain" onClick={answer("allowTool")}>
            {texts.allow}
          </button>
        )}
      </div>
    </fieldset>
  );
  return onPage ? <WithinReach key={pending.interruptId}>{card}</WithinReach> : card;
}

export function AllowedTools({ chat, texts }: Props) {
  const { allowedTools } = chat.controller.getState();
  const titleOf = useTitles(chat);
  const revoke = (name: string) => (event: Event) => {
    focusComposer(event);
    chat.controller.intents.revokeTool(name);
  };
  return (
    <p part="allowed-tools" class="caption" hidden={!allowedTools.length}>
      {texts.allowed}
      {allowedTools.map((name) => (
        <button
          key={name}
          type="button"
          aria-label={fill(texts.revoke, { tool: titleOf(name) })}
          onClick={revoke(name)}
        >
          {titleOf(name)}
          <Icon name="close" />
        </button>
      ))}
    </p>
  );
}
