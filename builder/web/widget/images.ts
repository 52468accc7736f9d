// Files from the visitor as image attachments.

import type { ImageAttachment } from "../api/types";
import type { Texts } from "./texts";

export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/webp", "image/gif"];
const MAX_MEGABYTES = 8;
const MAX_IMAGES = 4;

export function imageUrl({ source }: ImageAttachment): string {
  return source.type === "url" ? source.url : `data:${source.mediaType};base64,${source.data}`;
}

function read(file: File): Promise<ImageAttachment> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(reader.error);
    reader.onload = () => {
      const data = String(reader.result).split(",")[1] ?? "";
      resolve({ source: { type: "base64", mediaType: file.type, data } });
    };
    reader.readAsDataURL(file);
  });
}

/** A bad file gets a hint, and does not cost the visitor the good ones. */
export async function readImages(files: File[], attached: number, texts: Texts) {
  const images: ImageAttachment[] = [];
  const hints = new Set<string>();
  for (const file of files) {
    if (!IMAGE_TYPES.includes(file.type) || !file.size) {
      hints.add(texts.notAnImage(file.name));
    } else if (file.size > MAX_MEGABYTES * 1024 * 1024) {
      hints.add(texts.imageTooLarge(file.name, MAX_MEGABYTES));
    } else if (attached + images.length >= MAX_IMAGES) {
      hints.add(texts.tooManyImages(MAX_IMAGES));
    } else {
      await read(file).then(
        (image) => images.push(image),
        () => hints.add(texts.unreadable(file.name)),
      );
    }
  }
  return { images, hint: [...hints].join(" ") || null };
}
