// Each other file here is one language, which a page fetches only if it is in that language.

import type { ENGLISH as DEVICE } from "../device/texts";
import type { Texts } from "../elements/texts/frame";

export type Translation = Partial<Texts & typeof DEVICE>;
