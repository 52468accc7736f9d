// Errors and notices, each with the ways out that fit it.

import type { AgentError } from "../api/types";
import { fill } from "../common/language";
import type { Props } from "./panel";
import type { Texts } from "./texts";

// Saving again is the only way to keep an answer that is on screen, and a turn that met a limit
// goes on from its last result.
const WORTH_REPEATING = /^(CONVERSATION_FAILED|STORAGE_FAILED|RATE_LIMITED|AGENT_|MODEL_)/;

const isOutdated = (error: AgentError) => error.code === "RUNTIME_UNAVAILABLE" && !error.retryable;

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
  if (isOutdated(error)) return [[texts.reload, () => location.reload()]];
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
  const retry = () => {
    if (chat.contentError) void chat.fetchContent();
    if (controller.getState().error) void controller.retry();
  };
  return error.retryable || WORTH_REPEATING.test(error.code) ? [[texts.retry, retry]] : [];
}

/** Messages are technical and in English, so the explanation goes by the code. */
function Explained({ error, texts }: { error: AgentError; texts: Texts }) {
  const name = isOutdated(error) ? "outdated" : (error.code as keyof Texts);
  return (
    <>
      <b>{texts[name] ?? texts.failed}</b>{" "}
      <small dir="ltr">
        [{error.code}] {error.message}
      </small>
    </>
  );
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

export function Problems(props: Props) {
  const { chat, texts } = props;
  const { error, notices, runOutcome } = chat.controller.getState();
  const wantsKey = error?.code === "API_KEY_REQUIRED" && chat.modelHost;
  const shown = wantsKey || error?.code === "AUTH_REQUIRED" ? null : (error ?? chat.contentError);
  return (
    <div class="problems">
      {chat.storageBlocked && (
        <p class="notice" role="status">
          {texts.storageBlocked}
        </p>
      )}
      {notices.map(({ kind, message }) => (
        <p key={kind + message} class="notice" role="status">
          <b>{texts[kind]}</b> <small dir="ltr">{message}</small>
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
              <Explained error={shown} texts={texts} />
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
