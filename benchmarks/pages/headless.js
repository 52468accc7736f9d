// Our headless API. Each time ends when the intent's promise resolves.

import { doubler, isSummary, SCOPE, waiter } from "./fixtures.js";
import { check, MODEL, MODEL_URL, QUESTION, timed } from "./kit.js";

export { store } from "./fixtures.js";

let controller;

export async function start(runtime = {}) {
  controller?.dispose();
  const provider = { url: MODEL_URL, model: MODEL };
  controller = PatchBridgeAgent.createAgentController({ provider, runtime, storageKey: SCOPE });
  await controller.initialize();
}

async function turn(intent) {
  const ms = await timed(intent);
  const { error, messages } = controller.getState();
  check(!error, error?.message);
  return { ms, text: messages.at(-1).blocks[0].text };
}

export const ask = () => turn(() => controller.sendMessage(QUESTION));

export const newConversation = () => controller.startNewConversation();

export const addTools = (names) =>
  timed(() => {
    for (const name of names) controller.registerTool(doubler(name));
  });

export const addWaiter = () => void controller.registerTool(waiter);

const listed = (title) => controller.getState().conversations.find((each) => each.title === title);

export const list = () => timed(() => controller.refreshConversations());

function checkLength(count) {
  check(controller.getState().messages.length === count, "Messages are missing.");
}

export async function open(title, count) {
  const ms = await timed(() => controller.loadConversation(listed(title).conversationId));
  checkLength(count);
  return ms;
}

/** Milliseconds since navigation. */
export async function reopen(count) {
  await start();
  checkLength(count);
  return performance.now();
}

/** Only `title` has the word. */
export const search = (word, title) =>
  timed(async () => {
    const ids = await controller.searchConversations(word);
    check(ids.join() === listed(title).conversationId, `The search found ${ids.length}.`);
  });

export const rename = (title, newTitle) =>
  timed(async () => {
    await controller.renameConversation(listed(title).conversationId, newTitle);
    check(listed(newTitle), "It was not renamed.");
  });

export const remove = (title) =>
  timed(async () => {
    await controller.deleteConversation(listed(title).conversationId);
    check(!listed(title), "It was not deleted.");
  });

export async function exportMarkdown(title) {
  let text;
  const ms = await timed(async () => {
    text = await controller.exportConversation(listed(title).conversationId);
  });
  return { ms, text };
}

export const regenerate = () => turn(() => controller.regenerate());

export const isSummarised = () => controller.getState().messages.some(isSummary);
