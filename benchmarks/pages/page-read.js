// The page tools as a host invokes them.

import { check, timed } from "./kit.js";

const CALL = { traceId: "trace", conversationId: null, toolCallId: "call" };

let registry;

export async function start() {
  registry = new PatchBridgeAgent.DefaultToolRegistry([new PatchBridgeAgent.PageToolProvider()]);
  // Any agent loads the checker of arguments for its first call of any tool.
  await (await registry.refresh()).check("page.read", {});
}

export async function read(args) {
  let result;
  const ms = await timed(async () => {
    result = await registry.snapshot().invoke("page.read", args, CALL);
  });
  check(!result.isError, result.content);
  return { ms, text: result.content };
}

export async function invoke(name, args) {
  if (!registry) await start();
  return (await registry.snapshot().invoke(name, args, CALL)).content;
}
