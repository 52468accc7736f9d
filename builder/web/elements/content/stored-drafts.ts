// Reads the tab's drafts as they are in storage, where its other pages change them too.

import type { Scope } from "../../api/storage";
import { unlessBlocked } from "../../common/storage";
import type { Chat } from "../chat/chat";
import type { Message } from "../chat/drafts";

function itemsOf(scope: Scope, name: string): [key: string, value: string][] {
  const { key: prefix } = scope.tabItem(`${name}:`);
  const keys = unlessBlocked(() => Object.keys(sessionStorage)) ?? [];
  const own = keys.filter((key) => key.startsWith(prefix)).sort();
  return own.map((key) => [key, sessionStorage[key]]);
}

/** Those of all drafts, of which a page loads only the ones that it shows. */
export const attachedIds = (scope: Scope): string[] =>
  itemsOf(scope, "images")
    .flatMap(([, json]): Message["images"] => JSON.parse(json))
    .flatMap(({ source }) => (source.type === "kept" ? [source.id] : []));

/**
 * A page that is back from the back/forward cache must not show what has been sent meanwhile, or
 * write over what has been attached. Gives the function that ends this.
 */
export function followOtherPages(chat: Chat): () => void {
  const { scope, login } = chat.controller;
  const stored = () => JSON.stringify([itemsOf(scope, "draft"), itemsOf(scope, "images")]);
  const ended = new AbortController();
  let left: string | undefined;
  const leave = () => {
    left = stored();
  };
  addEventListener("pagehide", leave, ended);
  const comeBack = () => {
    // What another user has left is no news of this one's drafts.
    const isOwn = !login.tag || (chat.item("author").get() ?? login.tag) === login.tag;
    if (left && left !== stored() && isOwn) chat.drafts.reload();
  };
  addEventListener("pageshow", comeBack, ended);
  return () => ended.abort();
}
