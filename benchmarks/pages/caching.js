// An agent with instructions, tools and a page's context, for a server that counts what it caches.

import { check, MODEL, QUESTION } from "./kit.js";

export async function converse(url, api, instructions, result, questions) {
  let order = 0;
  const controller = PatchBridgeAgent.createAgentController({
    provider: { url, api, model: MODEL },
    storageKey: crypto.randomUUID(),
    instructions,
    context: () => ({ page: "/orders", order: ++order, status: "late", lines: [3, 1, 4, 1, 5] }),
  });
  for (const name of ["orders", "customers", "stock", "invoices", "returns", "shipments"]) {
    controller.registerTool({
      name,
      description: `Gives one page of the shop's ${name}, the newest first, with their state.`,
      inputSchema: { type: "object", properties: { page: { type: "integer", minimum: 0 } } },
      annotations: { readOnlyHint: true },
      execute: ({ page }) => `Page ${page}. ${result}`,
    });
  }
  for (let asked = 0; asked < questions; asked++) {
    await controller.sendMessage(QUESTION);
    check(!controller.getState().error, controller.getState().error?.message);
  }
  controller.dispose();
}
