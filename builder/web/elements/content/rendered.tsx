// A tool's result, drawn by the page with an element of its own.

import { useLayoutEffect, useState } from "preact/hooks";
import type { FinishedCall } from "../../api/types";
import type { Chat } from "../chat/chat";

let slots = 0;

function finishedCall(chat: Chat, callId: string): FinishedCall | undefined {
  const blocks = chat.controller.getState().messages.flatMap((message) => message.blocks);
  const [call, result] = blocks.filter((block) => "callId" in block && block.callId === callId);
  if (call?.type !== "tool-call" || result?.type !== "tool-result") return undefined;
  const text = result.content.map((part) => part.text).join("\n");
  return { callId, name: call.name, arguments: call.input, result: text };
}

export function Rendered({ chat, name, callId }: { chat: Chat; name: string; callId: string }) {
  const { renderers = {} } = chat.element;
  const render = Object.hasOwn(renderers, name) ? renderers[name] : undefined;
  // A still from the last page comes before the messages do.
  const hasMessages = chat.controller.getState().messages.length > 0;
  const [slot, setSlot] = useState<string>();
  useLayoutEffect(() => {
    const call = render && finishedCall(chat, callId);
    // Outside the shadow root, so that the page's styles and scripts reach it.
    const holder = document.createElement("div");
    try {
      const drawn = call && render(call);
      if (drawn) {
        holder.slot = `tool-result-${++slots}`;
        holder.append(drawn);
        chat.element.append(holder);
      }
    } catch (error) {
      reportError(error);
    }
    setSlot(holder.slot);
    return () => holder.remove();
  }, [render, callId, hasMessages]);
  return slot ? (
    <div class="shown" part="tool-output">
      <slot name={slot} />
    </div>
  ) : null;
}
