// What the agent is doing, and the place of the card that asks for approval.

import type { Props } from "../chat/chat";
import { Island } from "./island";

export function Status(props: Props) {
  const { chat, texts } = props;
  const { status, pendingQuestion } = chat.controller.getState();
  const ready = status === "idle" || status === "done" || status === "error";
  const early = chat.starting && chat.queued !== null;
  const label = early
    ? texts.queued
    : (!ready && texts[pendingQuestion ? "waitingForAnswer" : status]) ||
      (chat.starting && texts.starting);
  return (
    <div part="status" hidden={!label}>
      <Island name="Approval" {...props} />
      <div class="activity">
        <p role="status">{label}</p>
        {early && <progress aria-label={texts.starting} />}
      </div>
    </div>
  );
}
