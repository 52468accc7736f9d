// streamdown at its lightest: no raw HTML, plugins, controls or animation, and throttled as the
// AI SDK's documentation shows.

import { useCompletion } from "@ai-sdk/react";
import { createRoot } from "react-dom/client";
import { Streamdown } from "streamdown/core";
import { endsOnScreen, QUESTION, timed, until, watchMarkers } from "../pages/kit.js";
import { completion } from "./completion.js";

const NO_LINK_SAFETY = { enabled: false };
const scroller = document.createElement("div");
const thread = scroller.appendChild(document.createElement("div"));
let current;

async function fetchText() {
  const [chunks, encoder] = [completion(), new TextEncoder()];
  const pull = async (stream) => {
    const { done, value } = await chunks.next();
    if (done) stream.close();
    else stream.enqueue(encoder.encode(value));
  };
  return new Response(new ReadableStream({ pull }));
}

function Answer() {
  current = useCompletion({ fetch: fetchText, streamProtocol: "text", throttle: 50 });
  return (
    <Streamdown isAnimating={current.isLoading} controls={false} linkSafety={NO_LINK_SAFETY}>
      {current.completion}
    </Streamdown>
  );
}

export function start() {
  scroller.style.cssText = "height: 100%; overflow: auto; font-family: system-ui";
  document.body.prepend(scroller);
  // Like the other two, it keeps the newest text on screen.
  new ResizeObserver(() => scroller.scrollTo(0, scroller.scrollHeight)).observe(thread);
  createRoot(thread).render(<Answer />);
  return until(() => current);
}

export async function ask() {
  const ms = await timed(async () => {
    const last = (await current.complete(QUESTION)).match(/m\d+x/g).at(-1);
    await until(() => thread.textContent.includes(last));
  });
  return { ms, text: thread.textContent };
}

export function newConversation() {
  current.setCompletion("");
  return until(() => !thread.textContent);
}

export const showsEnd = () => endsOnScreen(thread);

export const watch = () => watchMarkers(thread);
