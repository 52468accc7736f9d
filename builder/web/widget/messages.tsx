// Mounts the nodes that Python made, and follows the newest while the visitor is at the bottom.

import { type ComponentChild, h } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { View, ViewNode } from "../api/session";
import { BUSY_STATUSES } from "../generated/constants";
import type { Props } from "./panel";
import type { Texts } from "./texts";

const AT_BOTTOM_PX = 8;

/** Patches keep a node's identity, and Preact skips an element that it has been given before. */
function mounter(texts: Texts) {
  const mounted = new WeakMap<object, ComponentChild>();
  const once = (source: object, make: () => ComponentChild) => {
    if (!mounted.has(source)) mounted.set(source, make());
    return mounted.get(source);
  };
  const mount = (node: ViewNode): ComponentChild => {
    if (typeof node === "string") return node;
    const [tag, attributes, children] = node;
    if (tag === "#label") return String(texts[attributes.name as keyof Texts]);
    return once(node, () =>
      tag === "#image" ? (
        <img src={attributes.src} alt={texts.image} referrerpolicy="no-referrer" />
      ) : (
        h(tag, attributes, ...children.map(mount))
      ),
    );
  };
  return (fragment: View["fragments"][number]) =>
    once(fragment, () => h("div", { key: fragment.id, class: "turn" }, fragment.nodes.map(mount)));
}

function useFollowing(restart: unknown) {
  const scroller = useRef<HTMLDivElement>(null);
  const position = useMemo(() => ({ following: true, top: 0 }), [restart]);
  const measure = () => {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = scroller.current ?? {};
    if (scrollHeight - scrollTop - clientHeight < AT_BOTTOM_PX) position.following = true;
    else if (scrollTop < position.top) position.following = false;
    position.top = scrollTop;
  };
  const follow = () => {
    measure();
    if (position.following) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
    measure();
  };
  useLayoutEffect(() => {
    const frame = requestAnimationFrame(follow);
    return () => cancelAnimationFrame(frame);
  });
  useLayoutEffect(() => {
    const resizes = new ResizeObserver(follow);
    resizes.observe(scroller.current as Element);
    return () => resizes.disconnect();
  }, [position]);
  // An image has no height until it has loaded.
  return { ref: scroller, onScroll: measure, onLoadCapture: follow };
}

export function Messages({ chat, texts }: Props) {
  const { view } = chat.controller;
  const { status, messages } = chat.controller.getState();
  const mount = useMemo(() => mounter(texts), [texts]);
  const following = useFollowing(messages.findLast(({ role }) => role === "user")?.id);
  const waiting = chat.queued !== null;
  const busy = waiting || BUSY_STATUSES.includes(status);
  return (
    <section part="messages" aria-label={texts.messages} tabindex={0} {...following}>
      {!view.fragments.length && !waiting && <p class="welcome">{texts.welcome}</p>}
      {view.fragments.map(mount)}
      {chat.queued && (
        <div class="turn queued">
          <div class="literal" part="message user-message" dir="auto">
            {chat.queued}
          </div>
        </div>
      )}
      {chat.script && !busy && (
        <div class="suggestions">
          {chat.script.map((question) => (
            <button key={question} type="button" onClick={() => chat.send(question)}>
              {question}
            </button>
          ))}
        </div>
      )}
    </section>
  );
}
