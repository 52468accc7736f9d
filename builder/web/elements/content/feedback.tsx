// Thumbs up and down, and the form that says what will be sent.

import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import type { RatedAnswer } from "../../api/types";
import { Glyph } from "../../common/icon";
import { MAX_COMMENT_CHARACTERS } from "../../generated/constants";
import type { Props } from "../chat/chat";
import { onEnter, onEscape } from "../chat/keyboard";
import { PATHS } from "./buttons";

type Rating = RatedAnswer["rating"];

interface FeedbackProps extends Props {
  answerId: string;
  rating: Rating | null;
  /** The answer's other buttons. */
  children: ComponentChildren;
}

function reveal(form: HTMLElement | null): void {
  // On a touch screen, the field would bring up a keyboard for a comment that is optional.
  const first = matchMedia("(pointer: fine)").matches ? "textarea" : ".primary";
  form?.querySelector<HTMLElement>(first)?.focus();
  form?.scrollIntoView({ block: "nearest" });
}

export function RatedActions({ chat, texts, answerId, rating, children }: FeedbackProps) {
  const row = useRef<HTMLDivElement>(null);
  const [chosen, setChosen] = useState<Rating | null>(null);
  const [comment, setComment] = useState("");
  const [note, setNote] = useState<"feedbackThanks" | "feedbackFailed" | null>(null);
  const close = () => {
    row.current?.querySelector<HTMLElement>(`.${chosen}`)?.focus();
    setChosen(null);
  };
  const rate = async (given: Rating | null) => {
    close();
    setNote(null);
    try {
      await chat.controller.intents.rateAnswer(answerId, given, comment);
      setNote(given && "feedbackThanks");
      setComment("");
    } catch {
      setNote("feedbackFailed");
      setChosen(given);
    }
  };
  const thumb = (own: Rating) => (
    <button
      type="button"
      class={`icon ${own}`}
      title={texts[`thumb-${own}`]}
      aria-label={texts[`thumb-${own}`]}
      aria-pressed={own === (chosen ?? rating)}
      onClick={() => {
        setNote(null);
        if (own === rating && !chosen) void rate(null);
        else setChosen(own === chosen ? null : own);
      }}
    >
      <Glyph path={PATHS.thumb} />
    </button>
  );
  return (
    <>
      <div part="message-actions" ref={row}>
        {children}
        {thumb("up")}
        {thumb("down")}
        {note && (
          <span class={`caption ${note}`} role="alert">
            {texts[note]}
          </span>
        )}
      </div>
      {chosen && (
        // biome-ignore lint/a11y/noStaticElementInteractions: it only hears keys from its controls.
        <div class="editor" part="feedback" ref={reveal} onKeyDown={onEscape(close)}>
          <textarea
            class="field"
            dir="auto"
            aria-label={texts.feedbackComment}
            placeholder={texts.feedbackComment}
            maxLength={MAX_COMMENT_CHARACTERS}
            value={comment}
            onInput={(event) => setComment(event.currentTarget.value)}
            onKeyDown={onEnter(() => rate(chosen))}
          />
          <p class="note">{texts.feedbackNote}</p>
          <div class="actions">
            <button type="button" class="primary" onClick={() => rate(chosen)}>
              {texts.sendFeedback}
            </button>
            <button type="button" class="plain" onClick={close}>
              {texts.cancel}
            </button>
          </div>
        </div>
      )}
    </>
  );
}
