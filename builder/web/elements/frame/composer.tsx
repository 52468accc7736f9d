// Where the visitor writes.

import { warmTools } from "../../api/project";
import { Glyph, Icon } from "../../common/icon";
import type { Chat, Props } from "../chat/chat";
import { IMAGE_TYPES } from "../chat/images";
import { onEnter } from "../chat/keyboard";
import { Island } from "./island";

const PAPER_CLIP =
  "M20 11.5l-8 8a5 5 0 01-7-7l8.2-8.2a3.3 3.3 0 014.7 4.7l-8.2 8.2a1.6 1.6 0 01-2.3-2.3L15 7.3";

const ARROW = "M12 19V5M6 11l6-6 6 6";
const SQUARE = "M7 7h10v10H7z";

const acceptedBy = ({ accept }: Chat) =>
  accept?.length ? [...accept, ...IMAGE_TYPES].join() : undefined;

export function Composer({ chat, texts, disabled }: Props & { disabled: boolean }) {
  const { status } = chat.controller.getState();
  const { text } = chat.drafts.typed;
  const stoppable = (chat.inTurn && status !== "saving") || chat.queued !== null;
  const stop = chat.stopArriving ?? chat.controller.intents.abort;
  const send = () => chat.canSend && void chat.send();
  const attach = (input: HTMLInputElement) => {
    if (HAS_FILES) warmTools();
    chat.attach([...(input.files ?? [])], texts);
    input.value = "";
  };
  const onPaste = (event: ClipboardEvent) => {
    const data = event.clipboardData;
    // Office programs put a picture of the copied cells beside their text.
    if (!data?.files.length || (data.getData("text/plain") && data.getData("text/html"))) return;
    event.preventDefault();
    chat.attach([...data.files], texts);
  };
  return (
    <fieldset part="composer" disabled={disabled}>
      <p class="hint" role="alert" hidden={!chat.drafts.hint}>
        {chat.drafts.hint}
      </p>
      <div class="box">
        <Island name="Thumbnails" chat={chat} texts={texts} />
        <div class="row">
          <input
            type="file"
            accept={HAS_FILES ? acceptedBy(chat) : IMAGE_TYPES.join()}
            multiple
            hidden
            onChange={(event) => attach(event.currentTarget)}
          />
          <button
            type="button"
            part="attachment-button"
            aria-label={HAS_FILES ? (texts.attachFiles ?? texts.attach) : texts.attach}
            onClick={(event) => event.currentTarget.parentNode?.querySelector("input")?.click()}
          >
            {HAS_FILES ? <Glyph path={PAPER_CLIP} /> : <Icon name="image" />}
          </button>
          <textarea
            part="input"
            rows={1}
            dir={text ? "auto" : undefined}
            aria-label={texts.placeholder}
            placeholder={texts.placeholder}
            value={text}
            onInput={(event) => {
              warmTools();
              chat.drafts.edit({ text: event.currentTarget.value });
            }}
            onKeyDown={onEnter(send)}
            onPaste={onPaste}
          />
          <Island name="ComposerButtons" chat={chat} texts={texts} />
          <button
            type="button"
            part="send-button"
            class={stoppable ? "primary stop" : "primary"}
            // A double click on Send must not stop what it has just sent.
            onClick={(event) => event.detail < 2 && (stoppable ? stop() : send())}
          >
            <Glyph path={stoppable ? SQUARE : ARROW} />
            {stoppable ? texts.stop : texts.send}
          </button>
        </div>
      </div>
    </fieldset>
  );
}
