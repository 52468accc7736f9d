// Walks the page, and lists what a person can see on it. `tools/page/facts.py` describes the lines.

import { scrollsDown } from "./boxes";
import { ClueFinder } from "./clues";
import { AREA_ROLES, CONTROL_ROLES, type Control, describe, FIELDS, roleOf } from "./controls";
import { layersOf } from "./layers";
import { type Look, mayFadeIn } from "./looks";
import { isRaisedAfter, nameOf } from "./names";
import { isField, isMarkedPrivate } from "./privacy";
import { refOf } from "./refs";
import type { Sight } from "./sight";
import { childrenOf, contains, is, someInside } from "./tree";

type Part = string | Control | null;
export type Line = [kind: string, group: number, ...parts: Part[]];
type Lines = Generator<Line, void, undefined>;

/** What an element passes on to its children. */
const TOP = {
  kind: "",
  group: 0,
  /** The text here is already some control's name. */
  named: false,
  /** Blocks begin no new lines, as in a table's row. */
  inOneLine: false,
  /** Blocks lie side by side. */
  across: false,
  pointing: false,
  keepsBreaks: false,
};
type Place = typeof TOP;

const INTERACTIVE = `${FIELDS}, a[href], button, [role=option], [role=treeitem], [role=menuitem], [role=slider]`;
/** These draw all that their casing does. */
const CASED = "[role=combobox], [role=slider]";
/** It takes the focus, and so a click or Enter may open an editor in it. */
const ACTIVE_CELL = "[role=gridcell][tabindex]:not([aria-readonly=true])";
const NO_TEXT_INSIDE = /^(audio|canvas|defs|desc|embed|metadata|noscript|object|video)$/;
const CELL = /^(cell|gridcell|columnheader|rowheader)$/;
const INLINE = /^(inline|contents|ruby)/;
/** A clickable box with more text than this is read like any other part of the page. */
const LONGEST_CLICKABLE_NAME = 200;

export class Survey {
  readonly #sight: Sight;
  readonly #clues: ClueFinder;
  /** These are read before the page, and not again in their place. */
  readonly #layers = new Set<Element>();
  /** Inside a control, only its text is wanted. */
  readonly #textOnly: boolean;
  #line: Line | undefined;
  #groups = 0;
  /** The last words so far, which may be the caption of a field that has no label. */
  #words = "";
  #heading: Element | undefined;
  #hinted = false;
  #part: Element | undefined;
  #partEnded = false;

  constructor(sight: Sight, textOnly = false) {
    this.#sight = sight;
    this.#clues = new ClueFinder(sight);
    this.#textOnly = textOnly;
  }

  *lines(root: Element): Lines {
    if (root.localName === "body") {
      for (const layer of layersOf(this.#sight)) {
        if ([...this.#layers].some((earlier) => contains(earlier, layer))) continue;
        yield* this.#element(layer, TOP);
        yield* this.#end();
        this.#layers.add(layer);
      }
      if (this.#layers.size) yield ["behind", 0];
      this.#words = "";
    }
    yield* root.localName === "body" ? this.#children(root, TOP) : this.#element(root, TOP);
    yield* this.#end();
  }

  /** The page up to the end of that part, whose label may stand before it. */
  *linesUpTo(part: Element): Lines {
    this.#part = part;
    for (const line of this.lines(document.body)) {
      yield line;
      if (this.#partEnded && !this.#line) return;
    }
  }

  textOf = (element: Element): string => {
    const inner = new Survey(this.#sight, true);
    const lines = [...inner.#children(element, TOP), ...inner.#end()];
    return lines.map((line) => line.slice(2).join("")).join(" ");
  };

  #add(part: Part, { kind, group }: Place): void {
    this.#line ??= [kind, group];
    const last = this.#line.length - 1;
    if (typeof part === "string" && typeof this.#line[last] === "string") this.#line[last] += part;
    else this.#line.push(part);
  }

  #lastText(): string {
    const last = this.#line?.at(-1);
    return typeof last === "string" ? last : "";
  }

  #end(): Line[] {
    const line = this.#line;
    this.#line = undefined;
    return line ? [line] : [];
  }

  *#children(element: Element, place: Place): Lines {
    const folded = element.localName === "details" && !element.hasAttribute("open");
    for (const child of childrenOf(element)) {
      if (folded && (child as Element).localName !== "summary") continue;
      if (child.nodeType === Node.ELEMENT_NODE) yield* this.#element(child as Element, place);
      if (child.nodeType !== Node.TEXT_NODE) continue;
      // Of what shows only under the pointer, the buttons' names are all that is read.
      if (!this.#textOnly && this.#sight.lookOf(element).awaitsHover) continue;
      const data = this.#sight.textOf(child as Text, element);
      if (/\p{L}/u.test(data)) this.#words = data;
      if (place.named) continue;
      const [first = "", ...further] = place.keepsBreaks ? data.split("\n") : [data];
      if (this.#line || first.trim()) this.#add(first, place);
      for (const text of further) {
        yield* this.#end();
        if (text.trim()) this.#add(text, place);
      }
    }
  }

  *#element(element: Element, outer: Place): Lines {
    const tag = element.localName;
    if (NO_TEXT_INSIDE.test(tag) || isMarkedPrivate(element) || this.#layers.has(element)) return;
    const look = this.#sight.lookOf(element);
    const { style, display } = look;
    if (look.gone && !(is(element, FIELDS) && this.#sight.surfaceOf(element))) {
      // Element Plus hides the wrapper of a list's input, inside the box that is clicked.
      const input = outer.pointing && !this.#textOnly ? element.firstElementChild : null;
      if (input?.role === "combobox") yield* this.#element(input, outer);
      if (this.#hinted || this.#textOnly || outer.inOneLine || !mayFadeIn(look)) return;
      this.#hinted = true;
      yield* this.#end();
      yield ["", 0, "(More may appear from here on when the page is scrolled down.)"];
      return;
    }
    if (style.contentVisibility === "hidden") return;

    const role = roleOf(element) ?? "";
    const place = placeIn(look, outer);
    if (!outer.inOneLine) this.#shape(element, role, place);
    const ownLine = tag === "br" || place.kind !== outer.kind || place.group !== outer.group;
    const breaks = !outer.inOneLine && (ownLine || !(outer.across || INLINE.test(display)));
    const apart = display !== "inline" || tag === "br";

    if (breaks) yield* this.#end();
    else if (outer.inOneLine && CELL.test(role)) this.#add(null, outer);
    else if (apart && this.#line) this.#add(" ", outer);
    else if (isRaisedAfter(this.#lastText(), element)) this.#add("^", outer);
    if (element === this.#part) yield ["part", 0];

    if (this.#textOnly) {
      // Select2 shows its choice in a text box that nobody can type in.
      const shown = element.localName === "span" && element.ariaReadOnly === "true";
      if (shown || !isField(element)) yield* this.#children(element, place);
    } else if (tag === "iframe") yield* this.#frame(element as HTMLIFrameElement, place);
    else if (!this.#control(element, role, place, outer)) {
      yield* this.#area(element, role, style, place);
      yield* this.#children(element, place);
      if (role === "gridcell") this.#cell(element, place);
    }

    if (element === this.#part) {
      this.#partEnded = true;
      if (!this.#line) yield ["", 0];
    }
    if (breaks) yield* this.#end();
    else if (apart && this.#line) this.#add(" ", outer);
  }

  /** After its text, which stays text like that of any other table. */
  #cell(element: Element, place: Place): void {
    if (!is(element, ACTIVE_CELL) || !this.#sight.sees(element)) return;
    if (someInside(element, (inner) => is(inner, INTERACTIVE))) return;
    this.#add(" ", place);
    this.#add({ ref: refOf(element), role: "cell", name: "", states: [] }, place);
  }

  #shape(element: Element, role: string, place: Place): void {
    if (role === "heading" || element.localName === "legend") this.#heading = element;
    if (role === "heading") {
      place.kind = `h${element.ariaLevel ?? /\d/.exec(element.localName) ?? 2}`;
    }
    if (role === "listitem" || role === "article" || role === "row") place.group = ++this.#groups;
    // A table that lays out a page holds other tables or headings, and is read as plain blocks.
    if (role === "row" && !element.querySelector("table, h1, h2, h3")) {
      place.kind = element.querySelector("td, [role=cell], [role=gridcell]") ? "row" : "head";
      place.inOneLine = true;
      place.keepsBreaks = false;
    }
  }

  /** Adds the element if it is a control or a picture, and says whether that was all of it. */
  #control(element: Element, role: string, place: Place, outer: Place): boolean {
    if (role === "img") {
      if (!place.named && this.#sight.sees(element))
        this.#add(` ${nameOf(element, this.#sight)} `, place);
      return true;
    }
    if (element.localName === "label") {
      place.named ||= namesItsControl(element as HTMLLabelElement, this.#sight);
      return false;
    }
    const known = CONTROL_ROLES.has(role) || element.localName === "input";
    const looksClickable = (place.pointing && !outer.pointing) || element.hasAttribute("onclick");
    if (!(known || (looksClickable && !place.named))) return false;
    // What is inside it may still show, but never what is inside a field.
    if (!this.#sight.surfaceOf(element)) return isField(element);
    const wraps =
      role !== "textbox" &&
      element.localName !== "select" &&
      someInside(element, (inner) => is(inner, INTERACTIVE));
    // It is only the casing of the control inside.
    if (wraps && !known && (element.shadowRoot || !element.textContent.trim())) return false;
    if (wraps && !known && isShort(element) && element.querySelector(CASED)) return false;
    const whole = !wraps && (known || (role !== "row" && isShort(element)));
    const textOf = whole ? this.textOf : () => "";
    const cluesOf = (field: Element) => this.#clues.of(field, this.#words, this.#heading);
    const control = describe(element, known ? role : "clickable", this.#sight, textOf, cluesOf);
    this.#add(control, place);
    place.named ||= known && control.name !== "";
    return whole;
  }

  *#area(element: Element, role: string, style: CSSStyleDeclaration, place: Place): Lines {
    if (place.inOneLine) return;
    const scrolls = scrollsDown(element, style);
    if (!(scrolls || AREA_ROLES.has(role)) || !this.#sight.sees(element)) return;
    const labelled = is(element, "[aria-label], [aria-labelledby]");
    // A form with no name says nothing that its fields do not.
    if (role === "form" && !labelled && !scrolls) return;
    const states = scrolls ? ["scrolls"] : [];
    if (role === "table" && "rows" in element) {
      states.push(`${(element as HTMLTableElement).rows.length} rows`);
    }
    yield* this.#announce(
      element,
      role || "area",
      labelled ? nameOf(element, this.#sight) : "",
      states,
    );
  }

  *#frame(frame: HTMLIFrameElement, place: Place): Lines {
    if (!this.#sight.sees(frame)) return;
    const body = frame.contentDocument?.body;
    yield* this.#announce(
      frame,
      "frame",
      nameOf(frame, this.#sight),
      body ? [] : ["cannot be read"],
    );
    if (body) yield* this.#children(body, { ...TOP, group: place.group });
    yield* this.#end();
  }

  *#announce(element: Element, role: string, name: string, states: string[]): Lines {
    yield* this.#end();
    yield ["area", 0, { ref: refOf(element), role, name, states }];
  }
}

function placeIn({ element, style, display }: Look, outer: Place): Place {
  return {
    ...outer,
    across: display.endsWith("flex")
      ? style.flexDirection.startsWith("row")
      : outer.across && display === "contents",
    pointing: style.cursor === "pointer",
    keepsBreaks: outer.keepsBreaks || (element.localName === "pre" && !outer.inOneLine),
  };
}

const isShort = ({ textContent }: Element) =>
  textContent.replace(/\s+/g, " ").length <= LONGEST_CLICKABLE_NAME;

const namesItsControl = ({ control }: HTMLLabelElement, sight: Sight) =>
  control !== null &&
  !control.matches("[aria-label], [aria-labelledby], meter, output") &&
  sight.surfaceOf(control) !== undefined;
