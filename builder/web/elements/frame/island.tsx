import { useLayoutEffect, useRef } from "preact/hooks";
import type { IslandName, Props } from "../chat/chat";

/** A place that the content bundle draws in, with its own copy of Preact. */
export function Island({ name, ...props }: Props & { name: IslandName }) {
  const place = useRef<HTMLDivElement>(null);
  const { chat } = props;
  useLayoutEffect(() => chat.content?.draw(place.current as Element, name, props));
  useLayoutEffect(() => {
    const drawn = place.current as Element;
    return () => chat.content?.erase(drawn);
  }, [chat]);
  return <div class="island" ref={place} />;
}
