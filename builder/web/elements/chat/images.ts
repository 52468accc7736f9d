// What the composer knows about images. `content/images.ts` reads them.

import type { ImageAttachment } from "../../api/types";

export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/webp", "image/gif"];

export function imageUrl({ source }: ImageAttachment): string {
  return source.type === "url" ? source.url : `data:${source.mediaType};base64,${source.data}`;
}
