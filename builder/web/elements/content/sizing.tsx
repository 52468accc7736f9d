// The sizes that a visitor chooses: the sidebar's width, and a larger popup.

import { useLayoutEffect, useState } from "preact/hooks";
import { Glyph } from "../../common/icon";
import { setItem, unlessBlocked } from "../../common/storage";
import type { Props } from "../chat/chat";

const LEAST_WIDTH_PX = 320;
/** What stays in view of the page, however far the sidebar is pulled. */
const LEAST_PAGE_PX = 120;
/** A narrower page is covered instead of pushed. */
const LEAST_PUSHED_PAGE_PX = 320;
const STEP_PX = 20;

const ENLARGE = "M14 4h6v6M20 4l-6.5 6.5M10 20H4v-6M4 20l6.5-6.5";
const SHRINK = "M14 4v6h6M14 10l6.5-6.5M10 20v-6H4M10 14l-6.5 6.5";
const ENLARGED = ":host([open]){--_popup-width:max(960px,70%);--_popup-height:100%}";

/** In a sheet of its own, so that no attribute of the page's elements has to be put back. */
function useRules(root: DocumentOrShadowRoot, rules: string): void {
  useLayoutEffect(() => {
    if (!rules) return;
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(rules);
    root.adoptedStyleSheets.push(sheet);
    return () => {
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((each) => each !== sheet);
    };
  }, [rules]);
}

export function EnlargeButton({ chat, texts, root }: Props & { root: ShadowRoot }) {
  const stored = chat.controller.scope.tabItem("enlarged");
  const [enlarged, setEnlarged] = useState(() => Boolean(stored.get()));
  useRules(root, enlarged ? ENLARGED : "");
  const toggle = () => {
    stored.set(enlarged ? null : "enlarged");
    setEnlarged(!enlarged);
  };
  const label = enlarged ? texts.shrink : texts.enlarge;
  return (
    <button type="button" part="enlarge-button" title={label} aria-label={label} onClick={toggle}>
      <Glyph path={enlarged ? SHRINK : ENLARGE} />
    </button>
  );
}

/** Zero while it is not drawn. */
function useWidthOf(element: HTMLElement): number {
  const [width, setWidth] = useState(element.offsetWidth);
  useLayoutEffect(() => {
    const resizes = new ResizeObserver(() => setWidth(element.offsetWidth));
    resizes.observe(element);
    return () => resizes.disconnect();
  }, []);
  return width;
}

const pushing = (side: string, width: number) => `
  @media screen and (width >= ${width + LEAST_PUSHED_PAGE_PX}px) {
    :root {
      --patchbridge-agent-pushed-width: ${width}px;
      width: auto !important;
      margin-${side}: ${width}px !important;
    }
  }`;

/** The open sidebar's inner edge: it resizes the sidebar, and with `push-page` moves the page. */
export function SidebarEdge({ chat, texts, root }: Props & { root: ShadowRoot }) {
  const host = root.host as HTMLElement;
  const key = `${chat.controller.scope.name}:sidebar-width-v1`;
  const [chosen, setChosen] = useState(() =>
    Number(unlessBlocked(() => localStorage.getItem(key))),
  );
  const width = useWidthOf(host);
  const onLeft = getComputedStyle(host).direction === "rtl";
  const most = () => Math.max(LEAST_WIDTH_PX, innerWidth - LEAST_PAGE_PX);
  const limited = `clamp(${LEAST_WIDTH_PX}px,${chosen}px,100% - ${LEAST_PAGE_PX}px)`;
  useRules(root, chosen > 0 ? `:host([open]){--_sidebar-width:${limited}}` : "");
  const pushes = width && host.hasAttribute("push-page");
  useRules(document, pushes ? pushing(onLeft ? "left" : "right", width) : "");

  /** Null goes back to the page's own width. */
  const choose = (wanted: number | null) => {
    const next = wanted === null ? 0 : Math.min(Math.max(wanted, LEAST_WIDTH_PX), most());
    setChosen(next);
    unlessBlocked(() => setItem(localStorage, key, next ? String(next) : null));
  };
  const onPointerDown = (event: PointerEvent) => {
    if (event.button === 0) (event.target as Element).setPointerCapture(event.pointerId);
  };
  const onPointerMove = ({ target, pointerId, clientX }: PointerEvent) => {
    if (!(target as Element).hasPointerCapture(pointerId)) return;
    const { left, right } = host.getBoundingClientRect();
    choose(Math.round(onLeft ? clientX - left : right - clientX));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = onLeft ? STEP_PX : -STEP_PX;
    const now = host.offsetWidth;
    const wanted = {
      ArrowLeft: now - step,
      ArrowRight: now + step,
      Home: LEAST_WIDTH_PX,
      End: most(),
      Enter: null,
    }[event.key];
    if (wanted === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    // A documentation site may turn its pages with the arrows.
    event.stopPropagation();
    choose(wanted);
  };
  return (
    <hr
      part="resize-handle"
      tabindex={0}
      aria-orientation="vertical"
      aria-label={texts.resize}
      aria-valuenow={width}
      aria-valuemin={Math.min(width, LEAST_WIDTH_PX)}
      aria-valuemax={Math.max(width, most())}
      onPointerDown={onPointerDown}
      onPointerMove={onPointerMove}
      onDblClick={() => choose(null)}
      onKeyDown={onKeyDown}
    />
  );
}
