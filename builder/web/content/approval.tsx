// The card that asks for approval, and the tools that no longer ask.

import { useMemo } from "preact/hooks";
import { Icon } from "../common/icon";
import { fill } from "../common/language";
import { focusComposer } from "../widget/keys";
import type { Props } from "../widget/panel";
import { mounter } from "./nodes";
import { useTitles } from "./titles";

export function Approval({ chat, texts }: Props) {
  const { controller } = chat;
  const pending = controller.getState().pendingConfirmation;
  const mount = useMemo(() => mounter({ chat, texts }, String), [texts]);
  if (!pending) return null;
  const { name, title, annotations } = pending.tool;
  const answer = (intent: "approveTool" | "allowTool" | "rejectTool") => (event: MouseEvent) => {
    // The second click of a double click could land on the card of the next call.
    if (event.detail > 1) return;
    const card = (event.currentTarget as HTMLElement).closest("fieldset") as HTMLFieldSetElement;
    card.disabled = true;
    focusComposer(event);
    controller[intent](pending.interruptId);
  };
  return (
    <fieldset class="card" part="approval" key={pending.interruptId} aria-label={texts.confirm}>
      <div role="alert">
        <p class="question">
          {texts.confirm} {annotations?.destructiveHint && texts.destructive}
        </p>
        <p>
          <bdi class="tool">{title || name}</bdi> {title && title !== name && <code>{name}</code>}
        </p>
      </div>
      <pre tabindex={0} dir="ltr">
        {controller.view.approval.map(mount)}
      </pre>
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
}

export function AllowedTools({ chat, texts }: Props) {
  const { allowedTools } = chat.controller.getState();
  const titleOf = useTitles(chat);
  const revoke = (name: string) => (event: Event) => {
    focusComposer(event);
    chat.controller.revokeTool(name);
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
