// Offers the visitor the model, and shows its download. `frame/device.tsx` loads this.

import { render } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { AgentError } from "../api/types";
import { type Bridge, ROOT } from "../common/bridge";
import { fill } from "../common/language";
import { messageOf } from "../common/values";
import type { Props } from "../elements/chat/chat";
import { focusComposer } from "../elements/chat/keyboard";
import type { DeviceStatus } from "../generated/internal";
import styles from "./offer.css";
import { ENGLISH } from "./texts";

export interface OfferProps extends Props {
  bridge(): Bridge;
  /** The error of a question that waits for the model. */
  waiting: AgentError | null;
  /** Whether such a question gets search results. */
  hasSearch: boolean;
}

type Words = Props["texts"] & typeof ENGLISH;

const sizeText = (bytes: number) =>
  bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;

/** Python's status, or why there is none. A failed watch begins again when `attempt` changes. */
function useStatus(bridge: () => Bridge, attempt: unknown): DeviceStatus | string | undefined {
  const [status, setStatus] = useState<DeviceStatus | string>();
  useEffect(() => {
    const gone = new AbortController();
    const { signal } = gone;
    const link = bridge();
    const watch = async () => {
      for await (const each of link.stream<DeviceStatus>(ROOT, "watchDevice", [], signal)) {
        setStatus(each);
      }
    };
    watch().catch((cause) => signal.aborted || setStatus(messageOf(cause)));
    // Another tab may have downloaded or deleted it.
    const refresh = () => link.call(ROOT, "useDevice", ["refresh"]).catch(() => {});
    addEventListener("focus", refresh, { signal });
    return () => gone.abort();
  }, [attempt]);
  return status;
}

function Offer({ chat, bridge, waiting, hasSearch, words }: OfferProps & { words: Words }) {
  const status = useStatus(bridge, waiting);
  const [dismissed, setDismissed] = useState<unknown>();
  const declined = chat.controller.scope.tabItem("model-declined");
  const retry = () => void chat.controller.intents.retry();
  const known = typeof status === "object" ? status : undefined;

  const before = useRef(known?.phase);
  useEffect(() => {
    if (waiting && known?.phase === "ready" && before.current !== "ready") retry();
    before.current = known?.phase;
  }, [known?.phase]);

  const button = (label: string, act: () => unknown, kind?: string) => (
    <button
      key={label}
      type="button"
      class={kind}
      onClick={(event) => {
        // Each of them goes away when it is pressed.
        focusComposer(event);
        act();
      }}
    >
      {label}
    </button>
  );
  const problemText = (text: string, detail: string) => (
    <p role="alert">
      <b>{text}</b> {detail && <small dir="ltr">{detail}</small>}
    </p>
  );

  if (!known) {
    if (!(waiting && typeof status === "string")) return null;
    return (
      <div part="device-model" class="card">
        {problemText(words.RUNTIME_UNAVAILABLE, status)}
        <div class="actions">{button(words.retry, retry, "plain")}</div>
      </div>
    );
  }

  const { phase, problem, name, totalBytes, keptBytes } = known;
  const values = { name, host: known.host ?? location.host, size: sizeText(totalBytes) };
  const act = (action: string) => () => {
    if (action === "download") setDismissed(undefined);
    return chat.attempt(bridge().call(ROOT, "useDevice", [action]));
  };
  const sized = (text: string, bytes: number) => fill(text, { size: sizeText(bytes) });
  const label = sized(
    keptBytes ? words.deviceResume : words.deviceDownload,
    totalBytes - keptBytes,
  );
  const download = (kind?: string) => phase === "absent" && button(label, act("download"), kind);
  const remove = (kind?: string) =>
    keptBytes > 0 &&
    !chat.busy &&
    button(sized(words.deviceDelete, keptBytes), act("delete"), kind);

  if (phase === "downloading") {
    const title = fill(words.deviceDownloading, values);
    return (
      <div part="device-model" class="card">
        <p role="status">{title}</p>
        <progress aria-label={title} value={keptBytes} max={totalBytes} />
        <div class="actions">
          <span class="caption">
            {fill(words.deviceProgress, { ...values, kept: sizeText(keptBytes) })}
          </span>
          {button(words.devicePause, act("pause"), "plain")}
        </div>
      </div>
    );
  }

  const trouble = problem && fill(words[`device-${problem}`], values);
  const subject = waiting ?? problem;
  const isNews = phase === "absent" && problem;
  // Someone who has said no is asked again only if their question would get nothing at all.
  const asks = waiting && (problem === "start" || !(hasSearch && declined.get()));
  if ((isNews || (asks && (trouble || phase === "absent"))) && dismissed !== subject) {
    const decline = () => {
      declined.set("yes");
      setDismissed(subject);
    };
    return (
      <div part="device-model" class="card">
        {trouble ? (
          problemText(trouble, known.detail)
        ) : (
          <div role="status">
            <b>{words.deviceOffer}</b>
            <p>{fill(words.deviceTerms, values)}</p>
          </div>
        )}
        <div class="actions">
          {download("primary")}
          {phase === "ready" && button(words.retry, retry, "plain")}
          {remove("plain")}
          {button(phase === "absent" ? words.deviceDecline : words.close, decline, "plain")}
        </div>
      </div>
    );
  }

  const state = fill(phase === "ready" ? words.deviceReady : words.deviceAbsent, values);
  return (
    <p part="device-model" class="caption">
      {trouble || state}
      {download()}
      {waiting && phase === "ready" && button(words.retry, retry)}
      {remove()}
    </p>
  );
}

const sheet = new CSSStyleSheet();
sheet.replaceSync(styles);

export function draw(place: Element, props: OfferProps): void {
  const sheets = (place.getRootNode() as ShadowRoot).adoptedStyleSheets;
  if (!sheets.includes(sheet)) sheets.push(sheet);
  render(<Offer {...props} words={{ ...ENGLISH, ...props.texts }} />, place);
}

export const erase = (place: Element) => render(null, place);
