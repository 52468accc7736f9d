// The part of the widget that shows what Python sends. `chat/chat.ts` loads it.

import { h, render } from "preact";
import type { Content, Props } from "../chat/chat";
import { ENGLISH } from "../texts/content";
import { AllowedTools } from "./allowed-tools";
import { Announcer as SpokenAnswer } from "./announcer";
import approval from "./approval.css";
import calls from "./calls.css";
import { Conversations } from "./conversations";
import conversations from "./conversations.css";
import { copyFormulasAsTex } from "./copying";
import { attachmentsOf } from "./files";
import filesCss from "./files.css";
import frameAdditions from "./frame-additions.css";
import { InPage } from "./in-page";
import { Key } from "./key";
import markdown from "./markdown.css";
import { ModelPicker } from "./model-picker";
import outputs from "./outputs.css";
import { Overlays } from "./overlays";
import { passageOf } from "./passage";
import { Notices, remedies } from "./problems";
import { QueueButton, queue } from "./queue";
import { Reply } from "./reply";
import { keepingSelection } from "./selection";
import site from "./site.css";
import sizing from "./sizing.css";
import steering from "./steering.css";
import { contentVariables } from "./theme";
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
const ComposerButtons = (props: Props) => (
  <>
    <ModelPicker {...props} />
    <QueueButton {...props} />
  </>
);
const ISLANDS = {
  AllowedTools,
  Announcer,
  ComposerButtons,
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
    calls,
    steering,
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
  texts: ENGLISH,
  draw(place, name, props) {
    const sheets = (place.getRootNode() as ShadowRoot).adoptedStyleSheets;
    if (!sheets.includes(sheet)) sheets.push(sheet);
    place.getRootNode().addEventListener("copy", copyFormulasAsTex);
    const island = h(ISLANDS[name], { ...props, place });
    const draw = () => despiteTranslators(place.getRootNode(), () => render(island, place));
    keepingSelection(place, draw);
  },
  erase: (place) => render(null, place),
  queue,
  attach: (files, props) => attachmentsOf(props.chat).add(files, props),
  toSend: (chat, meant, attaching) => attachmentsOf(chat).toSend(meant, attaching),
  showFileProgress: (chat, fraction) => attachmentsOf(chat).showProgress(fraction),
  openRelay: (chat) => passageOf(chat).openRelay(),
  remedies,
} satisfies Content;
