// Finds the transparent elements that a `:hover` or `:focus` rule makes visible.

import { is } from "./tree";

/** Only these are offered before they are hovered. Anchor links beside headings would be noise. */
export const ROW_ACTION = "button, [role=button], :is(tr, li, [role=row]) a[href]";
const POINTED_AT = /(?<!\\):(hover|focus(-within|-visible)?)(?![\w-])/g;

export class HoverRules {
  readonly #selectors = new Map<Node, string[]>();

  reveal = (element: Element): boolean => {
    if (!is(element, ROW_ACTION) && !element.querySelector(ROW_ACTION)) return false;
    const root = element.getRootNode() as Document;
    let selectors = this.#selectors.get(root);
    if (!selectors) {
      const sheets = [...root.styleSheets, ...root.adoptedStyleSheets];
      selectors = sheets.flatMap((sheet) => revealing(rulesOf(sheet), ""));
      this.#selectors.set(root, selectors);
    }
    // An inline opacity overrides every rule.
    const own = (element as HTMLElement).style.opacity;
    return !own && selectors.some((selector) => is(element, `:is(${selector})`));
  };
}

function rulesOf(sheet: CSSStyleSheet): Iterable<CSSRule> {
  try {
    return sheet.disabled ? [] : sheet.cssRules;
  } catch {
    // The browser keeps the rules of another origin's sheet to itself.
    return [];
  }
}

/** The selectors of what the rules show, as if everything had the pointer and the focus. */
function revealing(rules: Iterable<CSSRule>, outer: string): string[] {
  return [...rules].flatMap((rule) => {
    const { selectorText, style, cssRules, media } = rule as Partial<CSSStyleRule & CSSMediaRule>;
    if (media && !matchMedia(media.mediaText).matches) return [];
    const selector = selectorText?.replaceAll("&", `:is(${outer})`) ?? outer;
    const inner = cssRules?.length ? revealing(cssRules, selector) : [];
    if (!style?.opacity || selector.search(POINTED_AT) < 0) return inner;
    const shows = Number.parseFloat(style.opacity) !== 0;
    const resting = selector.replace(/:not\(:(hover|focus[\w-]*)\)/g, ":is(*)");
    if (shows) return [selector.replace(POINTED_AT, ":is(*)"), ...inner];
    return resting === selector ? inner : [resting, ...inner];
  });
}
