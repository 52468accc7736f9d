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
import { attachmentsOf } from "./files";
import filesCss from "./files.css";
import frameAdditions from "./frame-additions.css";
import { Key } from "./key";
import markdown from "./markdown.css";
import outputs from "./outputs.css";
import { Overlays } from "./overlays";
import { Notices, remedies } from "./problems";
import { Reply } from "./reply";
import site from "./site.css";
import { Thumbnails } from "./thumbnails";
import { Transcript } from "./transcript";
import transcript from "./transcript.css";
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
    render(h(ISLANDS[name], props), place);
  },
  erase: (place) => render(null, place),
  attach: (files, props) => attachmentsOf(props.chat).add(files, props),
  toSend: (chat, meant, attaching) => attachmentsOf(chat).toSend(meant, attaching),
  showFileProgress: (chat, fraction) => attachmentsOf(chat).showProgress(fraction),
  remedies,
} satisfies Content;
