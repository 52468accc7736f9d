// Our headless API. Each time ends when the intent's promise resolves.

import { doubler, isSummary, SCOPE } from "./fixtures.js";
import { check, MODEL, MODEL_URL, QUESTION, timed } from "./kit.js";

export { store } from "./fixtures.js";

let controller;

export async function start() {
  const provider = { url: MODEL_URL, model: MODEL };
  controller = PatchBridgeAgent.createAgentController({ provider, storageKey: SCOPE });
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
