// The images and files that are attached to the draft.

import { useLayoutEffect, useMemo } from "preact/hooks";
import type { MessageAttachment } from "../../api/types";
import { Icon } from "../../common/icon";
import { fill } from "../../common/language";
import type { Props } from "../chat/chat";
import type { Attached, KeptSource } from "../chat/drafts";
import { DraftFile } from "./file-views";
import { attachmentsOf, isFile } from "./files";
import { followOtherPages } from "./stored-drafts";

function imageUrl(source?: MessageAttachment["source"]): string | undefined {
  if (!source || source.type === "file") return undefined;
  return source.type === "url" ? source.url : `data:${source.mediaType};base64,${source.data}`;
}

function Thumbnail({ chat, texts, image }: Props & { image: Attached }) {
  const attachments = attachmentsOf(chat);
  const { source } = attachments.held(image);
  const url = useMemo(() => imageUrl(source), [source]);
  if (!url) return null;
  return (
    <span>
      <img src={url} alt={texts.image} />
      <button
        type="button"
        aria-label={texts.removeImage}
        onClick={() => attachments.remove(image)}
      >
        <Icon name="close" />
      </button>
    </span>
  );
}

export function Thumbnails(props: Props) {
  const { chat, texts } = props;
  const { images } = chat.drafts.typed;
  const attachments = attachmentsOf(chat);
  attachments.follow(texts);
  useLayoutEffect(() => () => Object.assign(attachments, { isClosed: true }), [attachments]);
  useLayoutEffect(() => followOtherPages(chat), [chat]);
  const notKept = images.filter((each) => attachments.held(each).isNotKept);
  const names = notKept.map(({ source }) => (source as KeptSource).name).join(", ");
  return (
    <>
      <div class="files" hidden={!images.some(isFile)}>
        {images.filter(isFile).map((file) => (
          <DraftFile key={file} {...props} attachment={file} />
        ))}
      </div>
      <div class="thumbnails" hidden={images.every(isFile)}>
        {images.map((image) => isFile(image) || <Thumbnail key={image} {...props} image={image} />)}
      </div>
      {names && (
        <p class="not-kept" role="status">
          {fill(texts.attachmentsNotKept, { names })}
        </p>
      )}
    </>
  );
}
