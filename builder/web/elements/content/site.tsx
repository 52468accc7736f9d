// Links to the site's own pages, and the list of search results.

import { type ComponentChildren, toChildArray } from "preact";
import { useEffect, useRef } from "preact/hooks";

/**
 * A site's router looks for a link in the event's target, which from outside is the widget. So the
 * click is made again, on a link in the page.
 */
function follow(event: MouseEvent): void {
  if (event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  event.stopPropagation();
  const link = event.currentTarget as HTMLAnchorElement;
  const { host } = link.getRootNode() as ShadowRoot;
  if (host.clientWidth >= document.documentElement.clientWidth) host.removeAttribute("open");
  const twin = Object.assign(document.createElement("a"), { href: link.href, hidden: true });
  document.body.append(twin);
  twin.click();
  twin.remove();
}

export const SiteLink = ({ href, children }: { href: string; children: ComponentChildren }) => (
  <a href={href} onClick={follow}>
    {children}
  </a>
);

export function SearchResults({ children }: { children: ComponentChildren }) {
  const own = useRef<HTMLDivElement>(null);
  const hasCome = toChildArray(children).length > 1;
  // The messages follow their end, which would hide the best result of a list that does not fit.
  useEffect(() => {
    const list = own.current as Element;
    const scroller = list.closest('[part="messages"]');
    if (!(hasCome && scroller && list.matches(".page:last-child > :last-child > *"))) return;
    const top = (element: Element) => element.getBoundingClientRect().top;
    // It is called once the list is laid out, and after the observer that follows the end.
    const shown = new ResizeObserver(() => {
      if (!scroller.clientHeight) return;
      shown.disconnect();
      requestAnimationFrame(() => scroller.scrollBy(0, Math.min(0, top(list) - top(scroller) - 8)));
    });
    shown.observe(list);
    return () => shown.disconnect();
  }, [hasCome]);
  return (
    <div class="sections" part="search-results" ref={own}>
      {children}
    </div>
  );
}
