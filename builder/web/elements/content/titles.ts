// What tools are called on screen. A stored call has only its tool's name.

import { useMemo } from "preact/hooks";
import { fill } from "../../common/language";
import type { Props } from "../chat/chat";
import type { Texts } from "../texts/frame";

export interface Titles {
  of(name: string, title?: string): string;
  /** What the line of folded calls says of this many. */
  used(name: string, count: number, running: boolean): string;
}

/** The prefix says only where a tool runs. */
const inWords = (name: string) =>
  name
    .replace(/^(api|frontend|local|mcp)\./, "")
    .replace(/[a-z](?=[A-Z][a-z])/g, "$& ")
    .replace(/ [A-Z]/g, (start) => start.toLowerCase())
    .replace(/[._-]+/g, " ")
    .trim() || name;

/** The same object for as long as the titles are the same. */
export function useTitles({ chat, texts }: Props): Titles {
  const { tools } = chat.controller.getToolRegistry().snapshot();
  const listed = useMemo(() => {
    const all = [...chat.projectTools, ...tools];
    return JSON.stringify(all.map(({ name, title, summary }) => [name, { title, summary }]));
  }, [tools]);
  return useMemo(() => {
    const known = new Map<string, { title?: string; summary?: string[] }>(JSON.parse(listed));
    const text = (kind: string, name: string) => texts[`${kind}:${name}` as keyof Texts];
    const of = (name: string, title?: string) =>
      text("tool", name) || title || known.get(name)?.title || inWords(name);
    const used = (name: string, count: number, running: boolean) => {
      const kind = count > 1 ? "usedMany" : "used";
      const own = text(kind, name) ?? known.get(name)?.summary?.[count > 1 ? 1 : 0];
      return fill(own ?? texts[running ? "using" : kind], { tool: of(name), count });
    };
    return { of, used };
  }, [listed, texts]);
}
