// Errors and notices, each with the ways out that fit it.

import type { AgentError } from "../api/types";
import { PRIVATE_KEYS } from "../shared/element";
import type { Props } from "./panel";

// Reading or saving again is harmless, and the only way to keep an answer that is on screen.
const STORE_FAILURES = ["CONVERSATION_FAILED", "STORAGE_FAILED"];

function remedies({ chat, texts }: Props, error: AgentError): [string, () => unknown][] {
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
  return error.retryable || STORE_FAILURES.includes(error.code)
    ? [[texts.retry, controller.retry]]
    : [];
}

function KeyForm({ chat, texts, error }: Props & { error: AgentError }) {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    chat.useVisitorKey(String(new FormData(event.target as HTMLFormElement).get("key")));
  };
  return (
    <form class="card key" onSubmit={submit} {...PRIVATE_KEYS}>
      <p role="alert">{error.message}</p>
      <label for="key">{texts.keyLabel(chat.modelHost ?? "")}</label>
      <div class="actions">
        <input id="key" name="key" type="password" autocomplete="off" required />
        <button type="submit" class="primary">
          {texts.useKey}
        </button>
      </div>
      <p class="note">{texts.keyNote}</p>
    </form>
  );
}

export function Problems(props: Props) {
  const { chat, texts } = props;
  const { error, notices, runOutcome } = chat.controller.getState();
  const wantsKey = error?.code === "API_KEY_REQUIRED" && chat.modelHost;
  const shown = wantsKey || error?.code === "AUTH_REQUIRED" ? null : error;
  return (
    <div class="problems">
      {notices.map(({ kind, message }) => (
        <p key={kind + message} class="notice" role="status">
          {texts[kind]} {message}
        </p>
      ))}
      <p
        part="max-tokens-notice"
        class="notice"
        role="status"
        hidden={runOutcome?.type !== "max-tokens"}
      >
        {texts.maxTokens}
      </p>
      {wantsKey && <KeyForm {...props} error={error} />}
      <div part="error" role="alert" hidden={!shown}>
        {shown && (
          <>
            <p>
              <span class="code">[{shown.code}]</span> {shown.message}
            </p>
            <div class="actions">
              {remedies(props, shown).map(([label, remedy]) => (
                <button key={label} type="button" class="plain" onClick={() => remedy()}>
                  {label}
                </button>
              ))}
            </div>
          </>
        )}
      </div>
    </div>
  );
}
