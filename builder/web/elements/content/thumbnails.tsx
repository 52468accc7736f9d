// The images and files that are attached to the draft.

import { useMemo } from "preact/hooks";
import type { MessageAttachment } from "../../api/types";
import { Icon } from "../../common/icon";
import type { Props } from "../chat/chat";
import { DraftFile } from "./file-views";
import { isFile } from "./files";

function imageUrl({ source }: MessageAttachment): string | undefined {
  if (source.type === "file") return undefined;
  return source.type === "url" ? source.url : `data:${source.mediaType};base64,${source.data}`;
}

export function Thumbnails(props: Props) {
  const { chat, texts } = props;
  const { drafts } = chat;
  const { images } = drafts.typed;
  const urls = useMemo(() => images.map(imageUrl), [images]);
  return (
    <>
      <div class="files" hidden={!images.some(isFile)}>
        {images.filter(isFile).map((file) => (
          <DraftFile key={file} {...props} attachment={file} />
        ))}
      </div>
      <div class="thumbnails" hidden={images.every(isFile)}>
        {images.map(
          (image, at) =>
            urls[at] && (
              <span key={image}>
                <img src={urls[at]} alt={texts.image} />
                <button
                  type="button"
                  aria-label={texts.removeImage}
                  onClick={() => drafts.edit({ images: images.filter((each) => each !== image) })}
                >
                  <Icon name="close" />
                </button>
              </span>
            ),
        )}
      </div>
    </>
  );
}
