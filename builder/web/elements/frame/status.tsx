// What the agent is doing, or waiting for.

import type { Props } from "../chat/chat";

export function Status({ chat, texts }: Props) {
  const { status, pendingQuestion, delay } = chat.controller.getState();
  const ready = status === "idle" || status === "done" || status === "error";
  const early = chat.starting && chat.queued !== null;
  const label = early
    ? texts.queued
    : (!ready && texts[pendingQuestion ? "waitingForAnswer" : (delay ?? status)]) ||
      (chat.starting && texts.starting);
  return (
    <div part="status" hidden={!label}>
      <p role="status">{label}</p>
      {early && <progress aria-label={texts.starting} />}
    </div>
  );
}
