// Keeps the newest message in view, for as long as the visitor stays at the bottom.

import { useLayoutEffect, useRef } from "preact/hooks";
import { selectedIn } from "./selection";

const AT_BOTTOM_PX = 8;

/** Gives the ref for any element among the messages. It follows anew when `question` changes. */
export function useFollowing(question: unknown) {
  const inside = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const scroller = inside.current?.closest('[part="messages"]') as HTMLElement;
    const selection = () => String(selectedIn(scroller) ?? "");
    let following = true;
    let top = 0;
    let hidden = false;
    let pressed = false;
    /** A selection stops the following, unless the visitor has since gone on to the bottom. */
    let leftBehind = selection();
    const measure = () => {
      const { scrollTop, scrollHeight, clientHeight } = scroller;
      // A closed panel has no height, which would pass for being at the bottom.
      if (!clientHeight) return;
      if (scrollHeight - scrollTop - clientHeight < AT_BOTTOM_PX) {
        if (!following && scrollTop > top) leftBehind = selection();
        following = true;
      } else if (scrollTop < top) following = false;
      top = scrollTop;
    };
    const follow = () => {
      if (hidden) scroller.scrollTop = top;
      hidden = !scroller.clientHeight;
      measure();
      if (!["", leftBehind].includes(selection())) following = false;
      if (following && !pressed) scroller.scrollTo(0, scroller.scrollHeight);
      measure();
    };
    // On a change of size and not on each render, so that it never forces a layout.
    const resizes = new ResizeObserver(follow);
    resizes.observe(scroller);
    resizes.observe(scroller.firstElementChild as Element);
    const ended = new AbortController();
    const options = { signal: ended.signal, capture: true };
    const press = () => {
      pressed = true;
    };
    const release = () => {
      if (!pressed) return;
      pressed = false;
      follow();
    };
    scroller.addEventListener("scroll", measure, options);
    scroller.addEventListener("pointerdown", press, options);
    // A context menu takes the release for itself.
    for (const name of ["pointerup", "pointercancel", "contextmenu"]) {
      addEventListener(name, release, options);
    }
    return () => {
      resizes.disconnect();
      ended.abort();
    };
  }, [question]);
  return inside;
}
