// What the agent is doing, and the card that asks for approval.

import type { Props } from "./panel";

export function Status({ chat, texts }: Props) {
  const { status, pendingConfirmation: pending } = chat.controller.getState();
  const ready = status === "idle" || status === "done" || status === "error";
  const label = !ready ? texts[status] : chat.starting && texts.starting;
  const answer = (intent: "approveTool" | "rejectTool") => (event: MouseEvent) => {
    // The second click of a double click could land on the card of the next call.
    if (event.detail > 1) return;
    const card = (event.currentTarget as HTMLElement).closest("fieldset") as HTMLFieldSetElement;
    card.disabled = true;
    // The card is about to go, and would take a keyboard user's place in the page with it.
    if (!event.detail) (card.getRootNode() as ParentNode).querySelector("textarea")?.focus();
    chat.controller[intent](pending?.interruptId);
  };
  return (
    <div part="status" hidden={!label}>
      {pending && (
        <fieldset class="card" key={pending.interruptId} aria-label={texts.confirm}>
          <p class="question">{texts.confirm}</p>
          <p class="tool">{pending.tool.title || pending.tool.name}</p>
          <pre tabindex={0}>{chat.controller.view.pendingArguments}</pre>
          <div class="actions">
            <button type="button" class="primary" onClick={answer("approveTool")}>
              {texts.approve}
            </button>
            <button type="button" class="plain" onClick={answer("rejectTool")}>
              {texts.reject}
            </button>
          </div>
        </fieldset>
      )}
      <p class="activity" role="status">
        {label}
      </p>
    </div>
  );
}
