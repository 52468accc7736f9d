// Errors and notices, each with the ways out that fit it.

import type { AgentError } from "../../api/types";
import { PAUSES } from "../../generated/constants";
import type { Props, RemedyButton } from "../chat/chat";
import { ErrorText, isOutdated } from "../chat/error-text";
import { DeviceOffer, waitingForDevice } from "./device";
import { Island } from "./island";

/** Until the content has loaded, the only errors are those of a download that failed. */
function remedies(props: Props, error: AgentError): RemedyButton[] {
  const { chat, texts } = props;
  const { controller } = chat;
  if (isOutdated(error)) return [[texts.reload, () => location.reload()]];
  const retry = () => {
    void chat.fetchContent();
    if (controller.getState().error) void controller.intents.retry();
  };
  return chat.content?.remedies(props, error) ?? [[texts.retry, retry]];
}

export function Problems(props: Props) {
  const { chat, texts } = props;
  const { error } = chat.controller.getState();
  const shown =
    chat.wantsKey || (HAS_DEVICE && waitingForDevice(chat)) || error?.code === "AUTH_REQUIRED"
      ? null
      : (error ?? chat.contentError);
  return (
    <div class="problems">
      <Island name="Notices" {...props} />
      <div
        part="error"
        class={PAUSES.includes(`${shown?.code}`) ? "pause" : ""}
        role="alert"
        hidden={!shown}
      >
        {shown && (
          <>
            <ErrorText error={shown} texts={texts} />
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
      {HAS_DEVICE && <DeviceOffer {...props} />}
    </div>
  );
}
