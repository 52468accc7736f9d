// Errors and notices, each with the ways out that fit it.

import type { AgentError } from "../../api/types";
import type { Props, RemedyButton as Remedy } from "../chat/chat";
import { ErrorText, isOutdated } from "../chat/error-text";
import { Island } from "./island";

// Saving again is the only way to keep an answer that is on screen, and a turn that met a limit
// goes on from its last result. A model's context may have been enlarged since.
const WORTH_REPEATING = /^(CONVERSATION_FAILED|STORAGE_FAILED|RATE_LIMITED|CONTEXT_|AGENT_|MODEL_)/;

function remedies(props: Props, error: AgentError): Remedy[] {
  const { chat, texts } = props;
  const { controller } = chat;
  if (isOutdated(error)) return [[texts.reload, () => location.reload()]];
  const retry = () => {
    if (chat.contentError) void chat.fetchContent();
    if (controller.getState().error) void controller.retry();
  };
  const repeatable = error.retryable || WORTH_REPEATING.test(error.code);
  const again: Remedy[] = repeatable ? [[texts.retry, retry]] : [];
  return chat.content?.remedies(props, error, again) ?? again;
}

export function Problems(props: Props) {
  const { chat, texts } = props;
  const { error, runOutcome } = chat.controller.getState();
  const shown =
    chat.wantsKey || error?.code === "AUTH_REQUIRED" ? null : (error ?? chat.contentError);
  return (
    <div class="problems">
      {chat.storageBlocked && (
        <p class="notice" role="status">
          {texts.storageBlocked}
        </p>
      )}
      <Island name="Notices" {...props} />
      <p
        part="max-tokens-notice"
        class="notice"
        role="status"
        hidden={runOutcome?.type !== "max-tokens"}
      >
        {texts.maxTokens}
      </p>
      <div part="error" role="alert" hidden={!shown}>
        {shown && (
          <>
            <p>
              <ErrorText error={shown} texts={texts} />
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
      <Island name="Key" {...props} />
    </div>
  );
}
