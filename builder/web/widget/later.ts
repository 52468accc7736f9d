// The bundle that loads beside Python: the content, and what the frame needs only from then on.

import * as content from "../content";
import styles from "./later.css";
import type { Props } from "./panel";
import { LATER_TEXTS } from "./texts";
import { laterVariables } from "./theme";

export { erase, readImages, remedies } from "../content";

export const TEXTS = {
  en: { ...LATER_TEXTS.en, ...content.TEXTS.en },
  zh: { ...LATER_TEXTS.zh, ...content.TEXTS.zh },
};

const sheet = new CSSStyleSheet();
sheet.replaceSync(laterVariables() + styles);

export function draw(place: Element, name: Parameters<typeof content.draw>[1], props: Props): void {
  const sheets = (place.getRootNode() as ShadowRoot).adoptedStyleSheets;
  if (!sheets.includes(sheet)) sheets.push(sheet);
  content.draw(place, name, props);
}
