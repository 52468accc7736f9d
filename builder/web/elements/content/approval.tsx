// The part of a call's card that asks for approval.

import type { ComponentChild } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { fill } from "../../common/language";
import { MAX_COMMENT_CHARACTERS } from "../../generated/constants";
import type { Props } from "../chat/chat";
import { focusComposer, onEnter } from "../chat/keyboard";
import { takeFocus } from "./buttons";
import { WithinReach } from "./reach";

interface ApprovalProps extends Props {
  /** As `render_approval` gives them. */
  facts: { id?: string; onPage?: string; canAllow?: string; destructive?: string };
  parts: ComponentChild[];
}

export function Approval({ chat, texts, facts, parts }: ApprovalProps) {
  const { intents, getState } = chat.controller;
  const { id, onPage, canAllow, destructive } = facts;
  const [tool, call, ...following] = parts;
  const own = useRef<HTMLFieldSetElement>(null);
  const [reason, setReason] = useState<string>();
  // Before `WithinReach` looks whether it is in view.
  useLayoutEffect(() => own.current?.closest('[part="messages"]')?.scrollTo(0, 1e9), []);
  const answer = (send: () => void) => (event: Event) => {
    // The second click of a double click could land on the card of the next call.
    if ((event as MouseEvent).detail > 1) return;
    // What a worker drew before it died stays on screen.
    if (getState().pendingConfirmation?.interruptId !== id) return;
    const card = own.current as HTMLFieldSetElement;
    if (!onPage || card.matches(":focus-within")) focusComposer(event);
    card.disabled = true;
    // Now, or it would cover what the action is aimed at.
    card.closest("dialog")?.close();
    send();
  };
  const approve = (together: boolean) => answer(() => intents.approveTool(id, { together }));
  const reject = (together: boolean) => answer(() => intents.rejectTool(id, { together, reason }));
  const button = (style: string, label: string, onClick: (event: Event) => void) => (
    <button type="button" class={style} onClick={onClick}>
      {label}
    </button>
  );
  const question = onPage ? texts.confirmOnPage : texts.confirm;
  const count = following.length + 1;
  const card = (
    <fieldset class="card" part="approval" aria-label={question} ref={own}>
      <div role="alert">
        <p class="asked-about">
          {!onPage && tool} <span class={onPage ? "tool" : "question"}>{question}</span>
        </p>{" "}
        {call}
        {destructive && <p class="warning">{texts.destructive}</p>}
      </div>
      {reason !== undefined && (
        <input
          class="field"
          dir="auto"
          ref={takeFocus}
          aria-label={texts.reason}
          placeholder={texts.reason}
          maxLength={MAX_COMMENT_CHARACTERS}
          value={reason}
          onInput={(event) => setReason(event.currentTarget.value)}
          onKeyDown={onEnter(reject(false))}
        />
      )}
      <div class="actions">
        {button("primary", texts.approve, approve(false))}
        {button("plain", texts.reject, reject(false))}
        {reason === undefined && button("quiet", texts.giveReason, () => setReason(""))}
        {canAllow &&
          button(
            "quiet",
            texts.allow,
            answer(() => intents.allowTool(id)),
          )}
      </div>
      {count > 1 && (
        <div class="following">
          <p class="caption">{texts.alsoWaiting}</p>
          <ul>
            {following.map((each, at) => (
              <li key={at}>{each}</li>
            ))}
          </ul>
          <div class="actions">
            {button("primary", fill(texts.approveAll, { count }), approve(true))}
            {button("plain", fill(texts.rejectAll, { count }), reject(true))}
          </div>
        </div>
      )}
    </fieldset>
  );
  return onPage ? <WithinReach>{card}</WithinReach> : card;
}
