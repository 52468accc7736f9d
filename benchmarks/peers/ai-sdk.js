// The AI SDK's loop, in one page with our headless API.

import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { isStepCount, streamText, tool } from "ai";
import { z } from "zod";
import { waiter } from "../pages/fixtures.js";
import { addWaiter } from "../pages/headless.js";
import { MODEL, MODEL_URL, QUESTION, timed } from "../pages/kit.js";

export * from "../pages/headless.js";

const model = createOpenAICompatible({ name: "bench", baseURL: MODEL_URL }).chatModel(MODEL);
const tools = {
  double: tool({
    description: "Twice a number.",
    inputSchema: z.object({ number: z.int() }),
    execute: ({ number }) => 2 * number,
  }),
};

export function addWaiters() {
  addWaiter();
  tools.wait = tool({ ...waiter, inputSchema: z.object({ ms: z.int() }) });
}

export async function askPeer() {
  let text = "";
  const ms = await timed(async () => {
    const result = streamText({ model, tools, prompt: QUESTION, stopWhen: isStepCount(16) });
    for await (const part of result.textStream) text += part;
  });
  return { ms, text };
}
