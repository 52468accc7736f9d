// Where the visitor writes.

import { useMemo, useRef } from "preact/hooks";
import { warmTools } from "../../api/project";
import { Icon } from "../../common/icon";
import { RUNNING_STATUSES } from "../../generated/constants";
import type { Props } from "../chat/chat";
import { IMAGE_TYPES, imageUrl } from "../chat/images";
import { onEnter } from "../chat/keyboard";

export function Composer({ chat, texts, disabled }: Props & { disabled: boolean }) {
  const { status } = chat.controller.getState();
  const picker = useRef<HTMLInputElement>(null);
  const thumbnails = useMemo(() => chat.draft.images.map(imageUrl), [chat.draft.images]);
  const stoppable = RUNNING_STATUSES.includes(status) || chat.queued !== null;
  const saving = status === "saving";
  const send = () => {
    if (!(stoppable || saving)) void chat.send();
  };
  const attach = (input: HTMLInputElement) => {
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
      <p class="hint" role="alert" hidden={!chat.draft.hint}>
        {chat.draft.hint}
      </p>
      <div class="box">
        <div class="thumbnails" hidden={!(thumbnails.length && chat.content)}>
          {chat.draft.images.map((image, at) => (
            <span key={image}>
              <img src={thumbnails[at]} alt={texts.image} />
              <button
                type="button"
                aria-label={texts.removeImage}
                onClick={() =>
                  chat.draft.edit({ images: chat.draft.images.filter((each) => each !== image) })
                }
              >
                <Icon name="close" />
              </button>
            </span>
          ))}
        </div>
        <div class="row">
          <input
            ref={picker}
            type="file"
            accept={IMAGE_TYPES.join()}
            multiple
            hidden
            onChange={(event) => attach(event.currentTarget)}
          />
          <button
            type="button"
            part="attachment-button"
            aria-label={texts.attach}
            onClick={() => picker.current?.click()}
          >
            <Icon name="image" />
          </button>
          <textarea
            part="input"
            rows={1}
            dir={chat.draft.text ? "auto" : undefined}
            aria-label={texts.placeholder}
            placeholder={texts.placeholder}
            value={chat.draft.text}
            onInput={(event) => {
              warmTools();
              chat.draft.edit({ text: event.currentTarget.value });
            }}
            onKeyDown={onEnter(send)}
            onPaste={onPaste}
          />
          <button
            type="button"
            part="send-button"
            class={stoppable ? "plain" : "primary"}
            // Not `disabled`, which would take the focus from it after every answer.
            aria-disabled={saving}
            // A double click on Send must not stop what it has just sent.
            onClick={(event) => event.detail < 2 && (stoppable ? chat.controller.abort() : send())}
          >
            {stoppable ? texts.stop : texts.send}
          </button>
        </div>
      </div>
    </fieldset>
  );
}
