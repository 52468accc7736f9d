// The peer's outline and actions, as its own agent has them.

import { PageController } from "@page-agent/page-controller";

let controller;

export async function read() {
  // A new one finds the root that each scene brings.
  controller = new PageController();
  const { content } = await controller.getBrowserState();
  await controller.cleanUpHighlights();
  return content;
}

export const act = (name, ...given) => controller[name](...given);
