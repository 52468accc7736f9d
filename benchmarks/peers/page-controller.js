import { PageController } from "@page-agent/page-controller";
import { timed } from "../pages/kit.js";

export function start() {}

export async function read(config) {
  const controller = new PageController(config);
  let state;
  const ms = await timed(async () => {
    state = await controller.getBrowserState();
  });
  return { ms, text: [state.header, state.content, state.footer].join("\n") };
}
