// Keeps the newest message in view, for as long as the visitor stays at the bottom.

import { useLayoutEffect, useRef } from "preact/hooks";

const AT_BOTTOM_PX = 8;

/** Gives the ref for any element among the messages. It follows anew when `question` changes. */
export function useFollowing(question: unknown) {
  const inside = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const scroller = inside.current?.closest('[part="messages"]') as Element;
    let following = true;
    let top = 0;
    const measure = () => {
      const { scrollTop, scrollHeight, clientHeight } = scroller;
      if (scrollHeight - scrollTop - clientHeight < AT_BOTTOM_PX) following = true;
      else if (scrollTop < top) following = false;
      top = scrollTop;
    };
    // On a change of size and not on each render, so that it never forces a layout.
    const resizes = new ResizeObserver(() => {
      measure();
      if (following) scroller.scrollTo(0, scroller.scrollHeight);
      measure();
    });
    resizes.observe(scroller);
    resizes.observe(scroller.firstElementChild as Element);
    scroller.addEventListener("scroll", measure);
    return () => {
      resizes.disconnect();
      scroller.removeEventListener("scroll", measure);
    };
  }, [question]);
  return inside;
}
