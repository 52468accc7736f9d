// The part of the widget that shows what Python sends. `chat/chat.ts` loads it.

import { h, render } from "preact";
import type { Content, Props } from "../chat/chat";
import { contentVariables } from "../chat/theme";
import { TEXTS } from "../texts/content";
import { Announcer as SpokenAnswer } from "./announcer";
import { AllowedTools, Approval } from "./approval";
import approval from "./approval.css";
import { Conversations } from "./conversations";
import conversations from "./conversations.css";
import { copyFormulasAsTex } from "./copying";
import { attach, showFileProgress } from "./files";
import filesCss from "./files.css";
import frameAdditions from "./frame-additions.css";
import { InPage } from "./in-page";
import { Key } from "./key";
import markdown from "./markdown.css";
import outputs from "./outputs.css";
import { Overlays } from "./overlays";
import { Notices, remedies } from "./problems";
import { Reply } from "./reply";
import { keepingSelection } from "./selection";
import site from "./site.css";
import sizing from "./sizing.css";
import { Thumbnails } from "./thumbnails";
import { Transcript } from "./transcript";
import transcript from "./transcript.css";
import { despiteTranslators } from "./translators";
import versionsCss from "./versions.css";

/** These two share an island because it stays visible in every state of the panel. */
const Announcer = (props: Props) => (
  <>
    <SpokenAnswer {...props} />
    <Reply {...props} />
  </>
);
const ISLANDS = {
  AllowedTools,
  Announcer,
  Approval,
  Conversations,
  InPage,
  Key,
  Notices,
  Overlays,
  Thumbnails,
  Transcript,
};

const sheet = new CSSStyleSheet();
sheet.replaceSync(
  [
    contentVariables(),
    frameAdditions,
    markdown,
    transcript,
    outputs,
    filesCss,
    versionsCss,
    site,
    sizing,
    approval,
    conversations,
  ].join("\n"),
);

export default {
  texts: TEXTS,
  draw(place, name, props) {
    const sheets = (place.getRootNode() as ShadowRoot).adoptedStyleSheets;
    if (!sheets.includes(sheet)) sheets.push(sheet);
    place.getRootNode().addEventListener("copy", copyFormulasAsTex);
    const island = h(ISLANDS[name], { ...props, place });
    const draw = () => despiteTranslators(place.getRootNode(), () => render(island, place));
    keepingSelection(place, draw);
  },
  erase: (place) => render(null, place),
  attach,
  showFileProgress,
  remedies,
} satisfies Content;
