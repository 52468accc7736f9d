// Files from the visitor as image attachments.

import type { ImageAttachment } from "../../api/types";
import { fill } from "../../common/language";
import { IMAGE_TYPES } from "../chat/images";
import type { Texts } from "../texts/frame";

const MAX_MEGABYTES = 8;
const MAX_IMAGES = 4;
// Models shrink anything larger themselves, and an image travels again with every later request.
const MAX_SIDE_PX = 1568;
const SMALL_BYTES = 1024 * 1024;

async function scaled(file: File): Promise<Blob> {
  const bitmap = await createImageBitmap(file);
  try {
    const scale = Math.min(1, MAX_SIDE_PX / Math.max(bitmap.width, bitmap.height));
    if (scale === 1 && file.size <= SMALL_BYTES) return file;
    const side = (length: number) => Math.max(1, Math.round(length * scale));
    const canvas = new OffscreenCanvas(side(bitmap.width), side(bitmap.height));
    const pen = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
    pen.imageSmoothingQuality = "high";
    pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
    // PNG keeps the text of a screenshot sharp.
    const png = file.type !== "image/jpeg" && (await canvas.convertToBlob());
    if (png && png.size <= SMALL_BYTES) return png;
    // JPEG would make what is transparent black.
    pen.globalCompositeOperation = "destination-over";
    pen.fillStyle = "#fff";
    pen.fillRect(0, 0, canvas.width, canvas.height);
    return await canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
  } finally {
    bitmap.close();
  }
}

export function imageSource(file: Blob): Promise<ImageAttachment["source"]> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(reader.error);
    reader.onload = () => {
      const data = String(reader.result).split(",")[1] ?? "";
      resolve({ type: "base64", mediaType: file.type, data });
    };
    reader.readAsDataURL(file);
  });
}

/** A bad file gets a hint, and does not cost the visitor the good ones. */
export async function scaledImages(files: File[], attached: number, texts: Texts) {
  const images: File[] = [];
  const hints = new Set<string>();
  for (const file of files) {
    const { name } = file;
    if (!IMAGE_TYPES.includes(file.type) || !file.size) {
      hints.add(fill(texts.notAnImage, { name }));
    } else if (file.size > MAX_MEGABYTES * 1024 * 1024) {
      hints.add(fill(texts.imageTooLarge, { name, megabytes: MAX_MEGABYTES }));
    } else if (attached + images.length >= MAX_IMAGES) {
      hints.add(fill(texts.tooManyImages, { limit: MAX_IMAGES }));
    } else {
      await scaled(file).then(
        (image) => images.push(new File([image], name, { type: image.type })),
        () => hints.add(fill(texts.unreadable, { name })),
      );
    }
  }
  return { images, hint: [...hints].join(" ") || null };
}
