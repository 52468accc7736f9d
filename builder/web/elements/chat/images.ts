// The images that a message can have. `content/images.ts` reads them.

export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/webp", "image/gif"];
