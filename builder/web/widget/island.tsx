// Whatever shows Python's output is a bundle of its own, `content`, which loads beside Python.

import { useLayoutEffect, useRef } from "preact/hooks";
import { lazily } from "../api/bundles";
import type { Props } from "./panel";

export type Content = typeof import("./later");

export const loadContent = lazily<Content>("content");

/** A place that the content bundle draws in, with its own copy of Preact. */
export function Island({ name, ...props }: Props & { name: Parameters<Content["draw"]>[1] }) {
  const place = useRef<HTMLDivElement>(null);
  const { chat } = props;
  useLayoutEffect(() => chat.content?.draw(place.current as Element, name, props));
  useLayoutEffect(() => {
    const drawn = place.current as Element;
    return () => chat.content?.erase(drawn);
  }, [chat]);
  return <div class="island" ref={place} />;
}
