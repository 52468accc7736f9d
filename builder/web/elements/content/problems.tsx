// The notices and the ways out that can be needed only once Python runs.

import type { AgentError } from "../../api/types";
import type { Props, RemedyButton as Remedy } from "../chat/chat";

const TURN_LIMITS = ["AGENT_MAX_MODEL_CALLS", "AGENT_MAX_TOOL_CALLS", "AGENT_EXECUTION_TIMEOUT"];

/** `retry` is empty if trying again would not help. */
export function remedies({ chat, texts }: Props, error: AgentError, retry: Remedy[]): Remedy[] {
  const { controller } = chat;
  const { conversation, messages } = controller.getState();
  const keepMine: Remedy = [texts.keepMine, controller.saveAsNewConversation];
  // Only a turn that is still unanswered needs the model again.
  const thenAnswer = (change: () => Promise<void>) => async () => {
    await change();
    const { error, messages } = controller.getState();
    if (!error && messages.at(-1)?.role !== "assistant") await controller.retry();
  };
  if (error.code === "CONVERSATION_CONFLICT" && conversation) {
    const loadTheirs = () => chat.loadSaved(conversation.conversationId);
    return [[texts.loadTheirs, loadTheirs], keepMine];
  }
  if (error.code === "CONVERSATION_NOT_FOUND" && messages.length) return [keepMine];
  // Nothing is done again: the turn goes on from its last result.
  if (TURN_LIMITS.includes(error.code)) return retry.map(([, goOn]) => [texts.continue, goOn]);
  const hasImages = messages.some(({ blocks }) => blocks.some(({ type }) => type === "image"));
  const images: Remedy[] = hasImages ? [[texts.dropImages, thenAnswer(controller.dropImages)]] : [];
  if (error.code === "REQUEST_TOO_LARGE") {
    const moveOn = () => controller.saveAsNewConversation({ lastTurnOnly: true });
    return [...images, [texts.continueInNew, thenAnswer(moveOn)]];
  }
  if (error.code === "IMAGES_REFUSED") return images;
  // A provider may give no hint that an image is the cause.
  return error.code === "MODEL_FAILED" ? [...retry, ...images] : retry;
}

export function Notices({ chat, texts }: Props) {
  const { notices } = chat.controller.getState();
  return (
    <>
      {notices.map(({ kind, message }) => (
        <p key={kind + message} class="notice" role="status">
          <b>{texts[kind]}</b> <small dir="ltr">{message}</small>
        </p>
      ))}
      {chat.draft.imagesLost && (
        <p class="notice" role="status">
          {texts.imagesLost}
        </p>
      )}
    </>
  );
}
