// Lets the visitor read and answer the agent when an action has opened a dialog over the chat.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Props } from "../chat/chat";
import { onEnter } from "../chat/keyboard";
import { mounter } from "./nodes";
import { Floating, hasOpenPopup, hiddenAround } from "./reach";
import { useTitles } from "./titles";

/** A dialog that leaves the chat in view may still take its clicks, or pull the focus back. */
function isBlocked(root: ShadowRoot): boolean {
  const input = root.querySelector<HTMLElement>('[part="input"]');
  if (!input?.checkVisibility()) return false;
  const { x, y, width, height } = input.getBoundingClientRect();
  const top = document.elementFromPoint(x + width / 2, y + height / 2);
  const covered = top !== null && top.getRootNode() === document && !top.contains(root.host);
  const modals = [...document.querySelectorAll("dialog:modal, [aria-modal=true]")];
  return (
    covered ||
    modals.some((each) => each.checkVisibility() && !each.contains(root.host)) ||
    (Boolean(hiddenAround(input) ?? root.host.closest("[inert]")) && hasOpenPopup())
  );
}

export function Reply({ chat, texts }: Props) {
  const { controller } = chat;
  const { toolRuns, runOutcome, error } = controller.getState();
  const place = useRef<HTMLSpanElement>(null);
  const [shown, setShown] = useState(false);
  const [text, setText] = useState("");
  const titles = useTitles({ chat, texts });
  const mount = useMemo(() => mounter({ chat, texts }, titles), [texts, titles]);
  const ended = !chat.busy && (error ?? runOutcome);
  useLayoutEffect(() => {
    const root = place.current?.getRootNode() as ShadowRoot;
    const acted = root.host.hasAttribute("page-tools") && toolRuns.some((run) => !run.readOnly);
    setShown(Boolean(ended) && acted && isBlocked(root));
  }, [ended]);
  const send = () => {
    if (!text.trim()) return;
    void chat.attempt(controller.sendMessage(text));
    setText("");
    setShown(false);
  };
  const close = () => setShown(false);
  return (
    <span ref={place}>
      {shown && !controller.login.doubt.value && (
        <Floating onDismiss={close} closedby="any" aria-label={texts.replyHere}>
          <div class="reply" part="reply">
            {controller.view.pages.at(-1)?.at(-1)?.nodes.map(mount)}
            {error && <p role="alert">{error.message}</p>}
            <textarea
              class="field"
              dir="auto"
              autofocus={matchMedia("(pointer: fine)").matches}
              aria-label={texts.replyHere}
              placeholder={texts.replyHere}
              value={text}
              onInput={(event) => setText(event.currentTarget.value)}
              onKeyDown={onEnter(send)}
            />
            <div class="actions">
              <button type="button" class="primary" disabled={!text.trim()} onClick={send}>
                {texts.send}
              </button>
              <button type="button" class="plain" onClick={close}>
                {texts.backToPage}
              </button>
            </div>
          </div>
        </Floating>
      )}
    </span>
  );
}
