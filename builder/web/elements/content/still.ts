// The end of a conversation as one page showed it, for the next page to show until Python is up.

import type { AgentState } from "../../api/types";
import type { View } from "../../generated/internal";

/** Characters of JSON: a few screenfuls, and what is too much for the tab's storage. */
const ENOUGH = 30_000;
const TOO_MUCH = 500_000;

export interface Still {
  conversationId: string;
  /** Each fragment has the place that Python will give it, and so keeps its elements. */
  pages: View["pages"];
  progress: [messages: number, characters: number];
}

function progressOf({ messages, streamingAssistant: reply }: AgentState): Still["progress"] {
  return [messages.length, reply ? reply.content.length + reply.reasoning.length : 0];
}

export function stillOf(state: AgentState, view: View): Still | undefined {
  const conversationId = state.conversation?.conversationId;
  let size = 0;
  const lastFirst = view.pages.toReversed().map((page) =>
    page.toReversed().map((fragment) => {
      if (size > ENOUGH) return null;
      size += JSON.stringify(fragment).length;
      return size > TOO_MUCH ? null : fragment;
    }),
  );
  const pages = lastFirst.map((page) => (page.some(Boolean) ? page.reverse() : [])).reverse();
  return conversationId ? { conversationId, pages, progress: progressOf(state) } : undefined;
}

/** A reply that is taken over is read again from its start. */
export function isAhead({ progress: [messages, characters] }: Still, state: AgentState): boolean {
  const now = progressOf(state);
  return now[0] <= messages && now[1] < characters;
}
