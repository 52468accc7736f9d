import "deep-chat/dist/deepChat.bundle.js";
import { endsOnScreen, markersIn, QUESTION, timed, until, watchMarkers } from "../pages/kit.js";
import { completion } from "./completion.js";

let chat;
let onAnswered;

const lastBubble = () => [...chat.shadowRoot.querySelectorAll(".ai-message-text")].at(-1);
const lastAnswer = () => lastBubble()?.textContent;

async function handler(_, signals) {
  signals.onOpen();
  for await (const text of completion()) signals.onResponse({ text });
  signals.onClose();
  onAnswered();
}

/** A new element each time, because setting a property resets one. */
function mount(properties) {
  chat = document.createElement("deep-chat");
  // With its default font, it would ask another site for a style sheet.
  chat.style.cssText = "width: 100vw; height: 100vh; border: 0; font-family: system-ui";
  Object.assign(chat, { connect: { handler, stream: { partialRender: true } }, ...properties });
  document.body.replaceChildren(chat);
}

export async function start() {
  await new Promise((onComponentRender) => mount({ onComponentRender }));
  await until(() => chat.shadowRoot.querySelector("#messages"));
}

export async function ask() {
  const ms = await timed(async () => {
    await new Promise((resolve) => {
      onAnswered = resolve;
      chat.submitUserMessage({ text: QUESTION });
    });
    await until(lastAnswer);
  });
  return { ms, text: lastAnswer() };
}

export const showsEnd = () => endsOnScreen(lastBubble());

export const newConversation = start;

export const watch = () => watchMarkers(chat.shadowRoot.querySelector("#messages"));

/** With `pageSize`, it is given only the newest messages until the visitor scrolls up. */
export function open(dialogue, pageSize) {
  const history = dialogue.map(([role, text]) => ({ role: role === "user" ? role : "ai", text }));
  const loadHistory = (page) =>
    history.slice(-pageSize * (page + 1), -pageSize * page || undefined);
  return timed(() => {
    mount(pageSize ? { loadHistory } : { history });
    return until(() => lastAnswer()?.includes(`m${history.length - 1}x`));
  });
}

export const drawn = () => markersIn(chat.shadowRoot.querySelector("#messages")).length;
