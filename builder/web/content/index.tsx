// The part of the widget that shows what Python sends. `widget/island.tsx` loads it.

import { h, render } from "preact";
import type { Props } from "../widget/panel";
import { Announcer as SpokenAnswer } from "./announcer";
import { AllowedTools, Approval } from "./approval";
import approval from "./approval.css";
import { Conversations } from "./conversations";
import conversations from "./conversations.css";
import { Key } from "./key";
import markdown from "./markdown.css";
import { Notices } from "./problems";
import { Reply } from "./reply";
import { Transcript } from "./transcript";
import transcript from "./transcript.css";

export { readImages } from "./images";
export { remedies } from "./problems";
export { TEXTS } from "./texts";

/** Its place is the one that shows whatever state the panel is in. */
const Announcer = (props: Props) => (
  <>
    <SpokenAnswer {...props} />
    <Reply {...props} />
  </>
);
const ISLANDS = { AllowedTools, Announcer, Approval, Conversations, Key, Notices, Transcript };

const sheet = new CSSStyleSheet();
sheet.replaceSync([markdown, transcript, approval, conversations].join("\n"));

export function draw(place: Element, name: keyof typeof ISLANDS, props: Props): void {
  const sheets = (place.getRootNode() as ShadowRoot).adoptedStyleSheets;
  if (!sheets.includes(sheet)) sheets.push(sheet);
  render(h(ISLANDS[name], props), place);
}

export const erase = (place: Element) => render(null, place);
