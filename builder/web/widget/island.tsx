// Whatever shows Python's output is a bundle of its own, `content`, which loads beside Python.

import { useLayoutEffect, useRef } from "preact/hooks";
import { entryUrl } from "../api/build";
import { PATIENCE_MS, STALLED, urlOf } from "../api/workers";
import { notLoaded, runScript } from "../common/download";
import type { Props } from "./panel";

export type Content = typeof import("../content");

let loading: Promise<Content> | undefined;
let failures = 0;

export function loadContent(): Promise<Content> {
  const url = urlOf("content");
  loading ??= new Promise<Content>((resolve, reject) => {
    const timer = setTimeout(() => reject(notLoaded(url, STALLED)), PATIENCE_MS);
    // An import cannot be cancelled, and another of the same URL would only wait for it.
    const run = (script: string) =>
      import(failures && script === url ? `${url}?${failures}` : script);
    runScript({ url, entry: entryUrl }, run)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  }).catch((error) => {
    loading = undefined;
    failures += 1;
    throw error;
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
