// One turn with page tools, on a page that changes a little between its reads.

import { check, MODEL, QUESTION } from "./kit.js";

export async function ask(url) {
  let reads = 0;
  const controller = PatchBridgeAgent.createAgentController({
    provider: { url, model: MODEL },
    storageKey: crypto.randomUUID(),
    runtime: {
      toolInterceptors: [
        {
          intercept(invocation, next) {
            document.querySelector("h1").textContent = `Stock, step ${++reads}`;
            return next(invocation);
          },
        },
      ],
    },
  });
  controller.getToolRegistry().addProvider(new PatchBridgeAgent.PageToolProvider());
  await controller.sendMessage(QUESTION);
  check(!controller.getState().error, controller.getState().error?.message);
  controller.dispose();
}
