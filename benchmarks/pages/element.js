// Our element, used through its controls. Each time ends when the result has been painted.

import { doubler, isSummary, SCOPE } from "./fixtures.js";
import {
  check,
  endsOnScreen,
  MODEL,
  MODEL_URL,
  markersIn,
  QUESTION,
  timed,
  until,
  watchMarkers,
} from "./kit.js";

export { store } from "./fixtures.js";

let agent;

const all = (selector) => [...agent.shadowRoot.querySelectorAll(selector)];
const one = (selector) => agent.shadowRoot.querySelector(selector);
const lastBubble = () => all("[part~=text-block][part~=assistant-message]").at(-1);
const lastAnswer = () => lastBubble()?.textContent;
const listed = (title) => one(`[part=conversation-items] [title="${title}"]`);

function type(field, text) {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

const enter = (field) => field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));

function mount(attributes) {
  agent = document.createElement("patchbridge-agent");
  const given = { "model-url": MODEL_URL, model: MODEL, "storage-key": SCOPE, ...attributes };
  for (const [name, value] of Object.entries(given)) agent.setAttribute(name, value);
  document.body.prepend(agent);
}

export async function start(attributes = {}) {
  mount(attributes);
  await new Promise((resolve) => {
    let loading = false;
    agent.controller.subscribe(({ status }) => {
      if (status.startsWith("loading")) loading = true;
      else if (loading) resolve();
    });
  });
  await until(() => one("[part=conversation-items]"));
}

/** A visitor who asks as soon as there is a field, with no earlier conversation to open. */
export async function arrive() {
  mount({ "storage-key": crypto.randomUUID() });
  await Promise.resolve();
  if (!one("[part=input]")) await until(() => one("[part=input]"));
  return ask();
}

export const arrived = () => window.arrival;

export const draw = () => {
  mount();
  return until(() => one("[part=input]")?.checkVisibility());
};

async function turn(begin) {
  const before = lastAnswer();
  const ms = await timed(async () => {
    const { detail } = await new Promise((resolve) => {
      agent.addEventListener("patchbridge-agent-turn-end", resolve, { once: true });
      begin();
    });
    check(!detail.error, detail.error?.message);
    await until(() => lastAnswer() !== before);
  });
  return { ms, text: lastAnswer() };
}

export const ask = () =>
  turn(() => {
    type(one("[part=input]"), QUESTION);
    enter(one("[part=input]"));
  });

export const showsEnd = () => endsOnScreen(lastBubble());

export const watch = () => watchMarkers(one("[part=messages]"));

export async function newConversation() {
  one("[part=new-conversation-button]").click();
  await until(() => !lastAnswer());
}

export const list = (title) =>
  timed(async () => {
    await agent.controller.refreshConversations();
    await until(() => listed(title));
  });

const showsLastOf = (count) => lastAnswer()?.includes(`m${count - 1}x`);

export async function open(title, count) {
  const ms = await timed(() => {
    listed(title).click();
    return until(() => showsLastOf(count));
  });
  check(agent.controller.getState().messages.length === count, "Messages are missing.");
  return ms;
}

export const drawn = () => markersIn(one("[part=messages]")).length;

/** Earlier messages are drawn after the last ones, for longer than `settle` waits. */
export const allDrawn = () => until(() => !one(".history > :first-child").matches(".awaited"));

export const addTools = (names) =>
  timed(() => {
    for (const name of names) agent.registerTool(doubler(name));
  });

export const durations = () => agent.controller.getState().toolRuns.map((run) => run.durationMs);

export const unmount = () => agent.remove();

export async function deleteAll() {
  const { controller } = agent;
  for (const { conversationId } of controller.getState().conversations) {
    await controller.deleteConversation(conversationId);
  }
  await until(() => !lastAnswer() && !one("[part=conversation-items] li"));
}

let attaching;

/** Playwright chooses the files, and the time starts when the element hears of them. */
export function expectImages(count) {
  const chosen = new Promise((resolve) =>
    agent.shadowRoot.addEventListener("change", resolve, { capture: true, once: true }),
  );
  attaching = chosen.then(() => timed(() => until(() => all(".thumbnails img").length === count)));
}

export const attached = () => attaching;

/** Only `title` has the word. */
export async function search(word, title) {
  const rows = () => all("[part=conversation-items] li").length;
  const ms = await timed(() => {
    type(one("[part=conversation-search]"), word);
    return until(() => rows() === 1 && listed(title));
  });
  type(one("[part=conversation-search]"), "");
  await until(() => rows() > 1);
  return ms;
}

export const isSummarised = () => agent.controller.getState().messages.some(isSummary);

async function press(button) {
  await until(() => one(button));
  one(button).click();
}

async function choose(title, option) {
  listed(title).closest("li").querySelector(".more").click();
  await press(`.options .${option}`);
}

export async function rename(title, newTitle) {
  await choose(title, "edit");
  await until(() => one(".options input"));
  return timed(() => {
    type(one(".options input"), newTitle);
    enter(one(".options input"));
    return until(() => listed(newTitle));
  });
}

export async function remove(title) {
  await choose(title, "remove");
  return timed(async () => {
    await press(".options .danger");
    await until(() => !listed(title));
  });
}

/** Ends when the file is handed to the browser. */
export async function exportMarkdown(title) {
  const { createObjectURL } = URL;
  let file;
  const made = new Promise((resolve) => {
    URL.createObjectURL = (blob) => {
      URL.createObjectURL = createObjectURL;
      file = blob;
      resolve();
      return createObjectURL(blob);
    };
  });
  const ms = await timed(() => Promise.all([made, choose(title, "download")]));
  return { ms, text: await file.text() };
}

export const regenerate = () => turn(() => all("[part=message-actions] .again").at(-1).click());

/** Milliseconds since navigation. */
export async function reopen(count) {
  mount();
  await until(() => {
    check(!one("[part=welcome]"), "The empty screen came first.");
    return showsLastOf(count);
  });
  return performance.now();
}

const written = () => one("[part~=streaming-message]")?.textContent ?? "";

export function askUntil(marker) {
  type(one("[part=input]"), QUESTION);
  enter(one("[part=input]"));
  return until(() => written().includes(marker));
}

/** Milliseconds since navigation, until the last page's answer has grown on this one. */
export async function goOn() {
  mount();
  await until(written);
  const { length } = written();
  await until(() => written().length > length);
  return performance.now();
}

export async function finished() {
  await until(() => agent.controller.getState().status === "done");
  return lastAnswer();
}

export const expandResult = () =>
  timed(() => {
    const card = all("[part~=tool-call-block]").at(-1);
    card.closest("[part=tool-calls]")?.setAttribute("open", "");
    card.querySelector("summary").click();
    return until(() => card.querySelector("[part~=tool-result-block]")?.checkVisibility());
  });

export const shownRows = () => all("[part=tool-output]").at(-1).querySelectorAll("tr").length;
