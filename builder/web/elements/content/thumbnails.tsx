// The images that are attached to the draft.

import { useMemo } from "preact/hooks";
import type { ImageAttachment } from "../../api/types";
import { Icon } from "../../common/icon";
import type { Props } from "../chat/chat";

function imageUrl({ source }: ImageAttachment): string {
  return source.type === "url" ? source.url : `data:${source.mediaType};base64,${source.data}`;
}

export function Thumbnails({ chat: { drafts }, texts }: Props) {
  const { images } = drafts.typed;
  const urls = useMemo(() => images.map(imageUrl), [images]);
  return (
    <div class="thumbnails" hidden={!images.length}>
      {images.map((image, at) => (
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
      ))}
    </div>
  );
}
