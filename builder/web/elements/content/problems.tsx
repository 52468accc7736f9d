// The notices and the ways out that can be needed only once Python runs.

import type { AgentError } from "../../api/types";
import { DEFAULT_OFFERS, OFFERS } from "../../generated/constants";
import type { RemedyCondition } from "../../generated/internal";
import type { Props, RemedyButton } from "../chat/chat";

/** `views/recovery.py` says what each error offers. This only tests its conditions. */
export function remedies({ chat, texts }: Props, error: AgentError): RemedyButton[] {
  const { messages, unsaved } = chat.controller.getState();
  const holds: Record<RemedyCondition, boolean> = {
    always: true,
    retryable: error.retryable,
    saveFailed: unsaved,
    hasMessages: messages.length > 0,
    hasImages: messages.some(({ blocks }) => blocks.some(({ type }) => type === "image")),
  };
  const offers = Object.hasOwn(OFFERS, error.code) ? OFFERS[error.code] : undefined;
  return (offers ?? DEFAULT_OFFERS)
    .filter(([, , conditions]) => conditions.some((condition) => holds[condition]))
    .map(([text, remedy]) => [texts[text], () => chat.controller.intents.applyRemedy(remedy)]);
}

export function Notices({ chat, texts }: Props) {
  const { notices, runOutcome, messages, unclaimedConversations } = chat.controller.getState();
  const claim = () => chat.attempt(chat.controller.intents.claimConversations());
  return (
    <>
      {chat.storageBlocked && (
        <p class="notice" role="status">
          {texts.storageBlocked}
        </p>
      )}
      {unclaimedConversations > 0 && messages.length === 0 && (
        <p class="notice" role="status">
          {texts.unclaimed}{" "}
          <button type="button" class="plain" onClick={claim}>
            {texts.claim}
          </button>
        </p>
      )}
      {notices.map(({ kind, message }) => (
        <p key={kind + message} class="notice" role="status">
          {texts[kind]} <small dir="ltr">{message}</small>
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
    </>
  );
}
