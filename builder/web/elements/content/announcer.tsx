// Tells a screen reader each answer once, when it is finished.

import { useMemo } from "preact/hooks";
import type { ViewNode } from "../../generated/internal";
import type { Props } from "../chat/chat";

const INLINE = /^(#link|#site-link|code|em|s|span|strong)$/;

function spoken(node: ViewNode): string {
  if (typeof node === "string") return node;
  const [tag, , children] = node;
  if (tag === "details") return "";
  return children.map(spoken).join("") + (INLINE.test(tag) ? "" : " ");
}

export function Announcer({ chat }: Props) {
  const { runOutcome } = chat.controller.getState();
  const last = chat.controller.view.pages.at(-1)?.at(-1);
  const finished = runOutcome && runOutcome.type !== "cancelled" ? last?.answerId : null;
  const text = useMemo(() => finished && last?.nodes.map(spoken).join(""), [finished]);
  return (
    <p class="unseen" aria-live="polite">
      {text}
    </p>
  );
}
