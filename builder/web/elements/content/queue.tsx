// Messages that were sent during a turn, and wait for the model's next step.

import type { AgentError, MessageAttachment } from "../../api/types";
import { Glyph } from "../../common/icon";
import type { Chat, Props } from "../chat/chat";
import type { Message } from "../chat/drafts";
import { focusComposer } from "../chat/keyboard";
import { IconButton, PATHS } from "./buttons";
import { passageOf } from "./passage";

export async function queue(
  chat: Chat,
  message: Message,
  attachments: MessageAttachment[],
  giveBack: () => void,
) {
  const { erasures } = chat;
  message.isQueued = true;
  try {
    const wasSent =
      (!chat.stopArriving || (await waitForAnswer(chat, message))) &&
      (await chat.controller.intents.queueMessage(message.text, attachments));
    message.isQueued = false;
    if (!wasSent && erasures === chat.erasures) giveBack();
  } catch (cause) {
    // After any other failure, the next worker or the next page takes it back.
    const { code, message: hint } = cause as AgentError;
    if (code !== "INVALID_ARGUMENT") return;
    giveBack();
    chat.drafts.edit({ hint });
  }
}

/** Python has no queue yet for the answer that the last page began. */
async function waitForAnswer(chat: Chat, { text }: Message): Promise<boolean> {
  chat.queued = text;
  chat.redraw();
  const mayFollow = await passageOf(chat).mayFollow();
  chat.queued = null;
  chat.redraw();
  return mayFollow;
}

/** During a turn the other button is Stop, and a phone may have no Enter. */
export function QueueButton({ chat, texts }: Props) {
  const { text, images } = chat.drafts.typed;
  const { status } = chat.controller.getState();
  if (!(chat.inTurn && status !== "saving" && (text.trim() || images.length))) return null;
  const send = (event: Event) => {
    focusComposer(event);
    void chat.send();
  };
  return (
    <button
      type="button"
      class="plain queue"
      title={texts.queue}
      aria-label={texts.queue}
      onClick={send}
    >
      <Glyph path={PATHS.send} />
    </button>
  );
}

export const QueuedMessages = ({ chat, texts }: Props) => (
  <>
    {chat.controller.getState().queuedMessages.map(({ id, text, attachmentCount }) => (
      <div key={id} part="queued-message">
        <div class="literal" dir="auto">
          {text} {attachmentCount > 0 && <span class="caption">📎 {attachmentCount}</span>}
        </div>
        <p class="caption" role="status">
          {texts.queuedNote}
          <IconButton
            icon="edit"
            label={texts.unqueue}
            onClick={(event) => {
              focusComposer(event);
              chat.controller.intents.unqueueMessage(id);
            }}
          />
        </p>
      </div>
    ))}
  </>
);
