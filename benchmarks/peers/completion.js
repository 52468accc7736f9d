// The model's answer as a stream of text, for peers that only draw. It does the least it can.

import { MODEL, MODEL_URL, QUESTION } from "../pages/kit.js";

export async function* completion() {
  const messages = [{ role: "user", content: QUESTION }];
  const body = JSON.stringify({ model: MODEL, messages, stream: true });
  const response = await fetch(`${MODEL_URL}/chat/completions`, { method: "POST", body });
  let rest = "";
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    const events = (rest + chunk).split("\n\n");
    rest = events.pop();
    // Events that arrive together are drawn together, so a peer that falls behind can catch up.
    const text = events
      .filter((event) => event !== "data: [DONE]")
      .map((event) => JSON.parse(event.slice("data: ".length)).choices[0].delta.content ?? "")
      .join("");
    if (text) yield text;
  }
}
