// What tools are called on screen. A stored call has only its tool's name.

import { useMemo } from "preact/hooks";
import type { Chat } from "../chat/chat";

/** The same function for as long as the titles are the same. */
export function useTitles(chat: Chat): (name: string) => string {
  const { tools } = chat.controller.getToolRegistry().snapshot();
  const pairs = useMemo(
    () => JSON.stringify([...chat.projectTools, ...tools].map(({ name, title }) => [name, title])),
    [tools],
  );
  return useMemo(() => {
    const titles = new Map<string, string | null>(JSON.parse(pairs));
    return (name) => titles.get(name) || name;
  }, [pairs]);
}
