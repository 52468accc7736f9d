// The notices and the ways out that can be needed only once Python runs.

import type { AgentError } from "../api/types";
import { fill } from "../common/language";
import { Explained } from "../widget/explained";
import type { Props } from "../widget/panel";

/** Null if trying again is all that might help. */
export function remedies(
  { chat, texts }: Props,
  error: AgentError,
): [string, () => unknown][] | null {
  const { controller } = chat;
  const { conversation, messages } = controller.getState();
  const keepMine: [string, () => unknown] = [texts.keepMine, controller.saveAsNewConversation];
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
  if (error.code === "REQUEST_TOO_LARGE") {
    const moveOn = () => controller.saveAsNewConversation({ lastTurnOnly: true });
    const ways: [string, () => unknown][] = [[texts.continueInNew, thenAnswer(moveOn)]];
    const hasImages = messages.some(({ blocks }) => blocks.some(({ type }) => type === "image"));
    return hasImages ? [[texts.dropImages, thenAnswer(controller.dropImages)], ...ways] : ways;
  }
  return null;
}

function KeyForm({ chat, texts, error }: Props & { error: AgentError }) {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    chat.useVisitorKey(String(new FormData(event.target as HTMLFormElement).get("key")));
  };
  return (
    <form class="card key" onSubmit={submit}>
      <p role="alert">
        <Explained error={error} texts={texts} />
      </p>
      <label for="key">{fill(texts.keyLabel, { host: chat.modelHost })}</label>
      <div class="actions">
        <input class="field" id="key" name="key" type="password" autocomplete="off" required />
        <button type="submit" class="primary">
          {texts.useKey}
        </button>
      </div>
      <p class="note">{texts.keyNote}</p>
    </form>
  );
}

export function Notices(props: Props) {
  const { chat, texts } = props;
  const { error, notices } = chat.controller.getState();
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
      {error && chat.wantsKey && <KeyForm {...props} error={error} />}
    </>
  );
}
