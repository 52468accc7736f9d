// Whatever shows Python's output is a bundle of its own, `content`, which loads beside Python.

import { useLayoutEffect, useRef } from "preact/hooks";
import { urlOf } from "../api/workers";
import type { Props } from "./panel";

export type Content = typeof import("../content");

let loading: Promise<Content> | undefined;
let failures = 0;

export function loadContent(): Promise<Content> {
  const url = urlOf("content");
  // A browser remembers a failed import by its URL.
  loading ??= import(failures ? `${url}#${failures}` : url).catch(() => {
    loading = undefined;
    failures += 1;
    throw { code: "RUNTIME_UNAVAILABLE", message: `${url} could not be loaded.`, retryable: true };
  });
  return loading;
}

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
