// What a person can see, now or by scrolling. It is measured: where a thing is drawn, how large and
// how clearly, and what lies over it.

import { type Box, breadthOf, encloses, isLifted, NOWHERE, overlap } from "./boxes";
import {
  addedCovers,
  boxCover,
  type Cover,
  hides,
  inTheMiddle,
  isInside,
  isPicture,
  isPlacedInGrid,
  liesOver,
  screensOf,
} from "./covers";
import { HoverRules, ROW_ACTION } from "./hovering";
import { isDecorated, isLegible, isOnBar } from "./ink";
import { type Look, lookAt } from "./looks";
import { holdsAllOver, maskOf } from "./pictures";
import { isMasked } from "./privacy";
import { childrenOf, is, parentOf } from "./tree";

/** In pixels. Text in a lower line than this is too small to read. */
const LOWEST_LINE = 5;
/** Covers are looked for among this many children. More are a list, whose items lie side by side. */
const MOST_STACKED = 30;
/** Letters under a fainter part of a mask cannot be made out. */
const FAINTEST_MASK = 0.05;
/** With the space after it. In a script that has no spaces, each character is one. */
const WORD = /(?:[\u3000-\u9fff]|[^\s\u3000-\u9fff]+)\s*/g;
const WRAPPED_PICTURE = ":scope > :is(img, video, canvas, svg), :scope > :is(a, picture) > img";
const ONLY_WORDS = /^(a|b|button|code|div|em|p|small|span|strong)$/;
/** Libraries draw these themselves, and hide the real one. */
const RESTYLED =
  "input:is([type=checkbox], [type=radio], [type=range], [type=file], [role=combobox]), select:has(option)";

const BEHIND_A_DRAWN_LIST = "[role=combobox] select, select:has(+ * [role=combobox])";

/** Caches its measurements, which hold only until the page changes or scrolls. */
export class Sight {
  readonly #looks = new Map<Element, Look>();
  readonly #labels = new Map<Node, Map<Element | null, HTMLLabelElement[]>>();
  readonly #range = new Range();
  readonly #hover = new HoverRules();
  readonly #middles = new Map<Document, Element[]>();
  readonly #screens = new Map<Document, Cover[]>();

  /** Drops the measurements. Call it whenever the page may have changed or scrolled. */
  forget(): void {
    this.#looks.clear();
    this.#screens.clear();
  }

  lookOf(element: Element): Look {
    let look = this.#looks.get(element);
    if (!look) {
      const outer = parentOf(element);
      const inPage = outer?.ownerDocument === element.ownerDocument;
      look = lookAt(element, inPage ? this.lookOf(outer) : null, this.#hover.reveal);
      if (outer && !inPage) look.gone ||= !this.sees(outer);
      this.#looks.set(element, look);
    }
    return look;
  }

  /** The DOM's own `labels` searches the whole document for each control. */
  labelsOf(element: Element): HTMLLabelElement[] {
    const root = element.getRootNode() as Document;
    let byControl = this.#labels.get(root);
    if (!byControl) {
      byControl = Map.groupBy(root.querySelectorAll("label"), (label) => label.control);
      this.#labels.set(root, byControl);
    }
    return byControl.get(element) ?? [];
  }

  /** Found once, since that takes long on a large page. */
  inTheMiddle(page: Document): Element[] {
    const middle = this.#middles.get(page) ?? inTheMiddle(page);
    this.#middles.set(page, middle);
    return middle;
  }

  /** Whether the element's own box shows. */
  sees(element: Element): boolean {
    const look = this.lookOf(element);
    if (look.gone || look.inside === NOWHERE) return false;
    if (look.awaitsHover && !is(element, ROW_ACTION)) return false;
    if (this.#isScreened(look, true)) return false;
    if (look.display === "contents") return look.parent !== null && this.sees(look.parent.element);
    if (!element.checkVisibility({ visibilityProperty: true })) return false;
    const box = element.getBoundingClientRect();
    const shown = breadthOf(overlap(box, look.reach));
    if (shown > 1) return !isBlurred(look) && !this.#isCovered(look, box, look.parent);
    // A box with no size of its own may be drawn by what it holds, unless it has been shrunk.
    const { offsetWidth = 0, offsetHeight = 0 } = element as HTMLElement;
    return shown >= 0 && Math.min(offsetWidth, offsetHeight) <= 1 && !isShrunk(look);
  }

  /** Whether the letters directly inside an element can be made out. */
  reads(element: Element): boolean {
    const look = this.lookOf(element);
    look.legible ??=
      look.style.visibility === "visible" && !isMasked(look.style) && isLegible(look);
    return look.legible && !look.gone;
  }

  /** Whether any of its letters are blurred, blacked out or covered, as a spoiler's are. */
  isObscured(element: Element): boolean {
    const look = this.lookOf(element);
    if (this.reads(element)) {
      const box = () => this.#boxAround(element);
      // Words that are moved out of the way name an icon, which may be drawn with a mask.
      if (look.masked && breadthOf(overlap(box(), look.inside)) > 1) return true;
      return this.#coversOver(look, box, look).length > 0;
    }
    if (look.blur > 0 || look.style.textShadow !== "none") return true;
    return !look.gone && look.style.visibility === "visible" && isOnBar(look);
  }

  /** As much of a text as shows. `holder` is the element that it is drawn in. */
  textOf(text: Text, holder: Element): string {
    const { data } = text;
    if (!/\S/.test(data)) return data;
    if (!this.reads(holder)) return "";
    const look = this.lookOf(holder);
    const box = this.#boxAround(text);
    if (box.height < LOWEST_LINE || breadthOf(overlap(box, look.inside)) <= 1) return "";
    if (this.#isScreened(look, false)) return "";
    // Many tiny lines make a tall box.
    if (data.length > 40 && (this.#range.getClientRects()[0]?.height ?? 0) < LOWEST_LINE) return "";
    const fits = encloses(look.inside, box, LOWEST_LINE) || endsInEllipsis(look);
    const shown = fits ? data : this.#beforeTheEdge(text, look.inside);
    const covers = this.#coversOver(look, () => box, look);
    if (covers.some((each) => hides(each, box))) return "";
    return covers.length || look.masked ? this.#wordsThatShow(text, shown, look, covers) : shown;
  }

  /** What a person aims at. A styled checkbox is an invisible one with a visible label or box. */
  surfaceOf(element: Element): Element | undefined {
    if (this.sees(element)) return this.#isBlank(element) ? undefined : element;
    // One that is hidden from screen readers too only mirrors another control, for its form.
    if (!is(element, RESTYLED) || element.ariaHidden === "true") return undefined;
    // Setting the list behind one that a library draws would leave that showing the old choice.
    if (is(element, BEHIND_A_DRAWN_LIST)) return undefined;
    const drawn = element.checkVisibility({ visibilityProperty: true });
    if (!drawn && is(element, "select, [role=combobox]")) return undefined;
    const label = this.labelsOf(element).find((each) => this.sees(each));
    const casing = drawn && !is(element, "[type=file]") ? element.parentElement : null;
    if (!casing || !this.sees(casing)) return label ?? this.#listAround(casing, element);
    if (is(element, "[role=combobox]")) return casing;
    const near = overlap(casing.getBoundingClientRect(), element.getBoundingClientRect());
    return label ?? (breadthOf(near) >= -LOWEST_LINE ? casing : undefined);
  }

  #listAround(wrapper: Element | null, input: Element): Element | undefined {
    const box = input.role === "combobox" ? wrapper?.parentElement : null;
    return box && this.lookOf(box).style.cursor === "pointer" && this.sees(box) ? box : undefined;
  }

  /** A link or a button that is only words is as hidden as they are. */
  #isBlank(element: Element): boolean {
    if (!/^(a|button)$/.test(element.localName) || this.#draws(element)) return false;
    return element.textContent.trim() !== "";
  }

  #draws(element: Element): boolean {
    const look = this.lookOf(element);
    // Text for screen readers names a clear link that is laid over a picture.
    if (look.gone) return look.lifted;
    if (!ONLY_WORDS.test(element.localName) || element.shadowRoot) return true;
    const legible = () =>
      this.reads(element) && Number.parseFloat(look.style.fontSize) >= LOWEST_LINE;
    const shows = (child: Node) =>
      child.nodeType === Node.ELEMENT_NODE
        ? this.#draws(child as Element)
        : child.nodeType === Node.TEXT_NODE && /\S/.test((child as Text).data) && legible();
    return childrenOf(element).some(shows) || isDecorated(look);
  }

  #boxAround(content: Node): DOMRect {
    this.#range.selectNodeContents(content);
    return this.#range.getBoundingClientRect();
  }

  #beforeTheEdge(text: Text, reach: Box): string {
    let [shown, hidden] = [0, text.length];
    while (shown < hidden) {
      const middle = (shown + hidden) >> 1;
      this.#range.setStart(text, middle);
      const rest = [...this.#range.getClientRects()];
      if (rest.some((line) => breadthOf(overlap(line, reach)) > 1)) shown = middle + 1;
      else hidden = middle;
    }
    return text.data.slice(shown).trim()
      ? `${text.data.slice(0, shown).toWellFormed()}…`
      : text.data;
  }

  /** By an opaque box that fills the window. A box that holds that one shows through it. */
  #isScreened(look: Look, asBox: boolean): boolean {
    const page = look.element.ownerDocument;
    let screens = this.#screens.get(page);
    if (!screens) {
      screens = this.inTheMiddle(page).flatMap((each) => screensOf(this.lookOf(each)));
      this.#screens.set(page, screens);
    }
    return screens.some((each) => !(asBox && isInside(each.look, look)) && liesOver(each, look));
  }

  /** By a mask, or by covers. `from` is the innermost box whose children may cover it. */
  #isCovered(look: Look, box: Box, from: Look | null): boolean {
    const covers = this.#coversOver(look, () => box, from);
    return isMaskedOut(from, box) || covers.some((each) => hides(each, box));
  }

  /** Those that overlap the box and move with it, so that no scrolling uncovers it. */
  #coversOver(look: Look, box: () => Box, from: Look | null): Cover[] {
    const found: Cover[] = [];
    for (let outer = from; outer; outer = outer.parent) {
      outer.covers ??= this.#coversIn(outer);
      for (const cover of outer.covers) {
        const overlaps = breadthOf(overlap(cover.area, box())) > 1;
        if (overlaps && movesWith(look, outer) && liesOver(cover, look)) found.push(cover);
      }
      // Scrolling moves it out from under whatever is further out.
      if (scrolls(outer)) break;
    }
    return found;
  }

  #coversIn(outer: Look): Cover[] {
    const covers = outer.positioned ? addedCovers(outer, "absolute") : [];
    const isGrid = outer.display.endsWith("grid");
    let child = outer.element.firstElementChild;
    for (let count = 0; child && count < MOST_STACKED; child = child.nextElementSibling, count++) {
      // Nearly all children lie in the flow, and one property tells so. A whole look takes ten.
      const mayCover = isGrid || isPicture(child) || child.localName === "picture";
      if (!(mayCover || (this.#looks.get(child)?.lifted ?? isLifted(getComputedStyle(child)))))
        continue;
      const look = this.lookOf(child);
      if (look.gone || (look.lifted && look.style.position === "fixed")) continue;
      const laid = look.lifted || isPlacedInGrid(look);
      // What a menu or a dialog covers comes back when that is closed.
      if (laid && is(child, POPUP)) continue;
      if (laid || isPicture(child)) covers.push(...boxCover(look));
      if (!(laid || child.localName === "picture")) continue;
      for (const inner of [...child.querySelectorAll(WRAPPED_PICTURE)].slice(0, MOST_STACKED)) {
        covers.push(...boxCover(this.lookOf(inner)));
      }
    }
    return covers;
  }

  /** With a mark for each run of words that masks or covers hide. */
  #wordsThatShow(text: Text, shown: string, look: Look, covers: Cover[]): string {
    let hiding = false;
    const words = shown.replace(WORD, (word: string, start: number) => {
      this.#range.setStart(text, start);
      this.#range.setEnd(text, Math.min(start + word.trimEnd().length, text.length));
      const hidden = [...this.#range.getClientRects()]
        .map(middleOf)
        .some((box) => isMaskedOut(look, box) || covers.some((each) => hides(each, box)));
      const mark = hiding ? "" : "… ";
      hiding = hidden;
      return hidden ? mark : word;
    });
    return words.trim() === "…" ? "" : words;
  }
}

export const POPUP =
  "dialog, [popover], [aria-modal=true], [role=dialog], [role=alertdialog], [role=menu], [role=listbox]";

const movesWith = (look: Look | null, outer: Look): boolean =>
  look === null ||
  look === outer ||
  (!/fixed|sticky/.test(look.style.position) && movesWith(look.parent, outer));

const scrolls = (look: Look) =>
  look.inside !== look.reach && /auto|scroll/.test(look.style.overflow);

/** A word of which only the edges show cannot be read. */
const middleOf = ({ x, y, width, height }: DOMRect) =>
  new DOMRect(x + width / 4, y + height / 4, width / 2, height / 2);

function isMaskedOut(from: Look | null, box: Box): boolean {
  let area = box;
  for (let outer = from; outer?.masked; outer = outer.parent) {
    // Scrolling brings it to any part of this box, and so out of a faded edge.
    if (scrolls(outer)) area = outer.element.getBoundingClientRect();
    if (outer.masked !== outer) continue;
    outer.mask ??= maskOf(outer.element, outer.style);
    const { mask } = outer;
    if (holdsAllOver(area, (x, y) => mask(x, y) < FAINTEST_MASK)) return true;
  }
  return false;
}

const isBlurred = ({ blur }: Look) => blur > LOWEST_LINE / 2;

function isShrunk(look: Look | null): boolean {
  if (!look) return false;
  const { offsetWidth = 0, offsetHeight = 0 } = look.element as HTMLElement;
  if (Math.min(offsetWidth, offsetHeight) <= 1) return isShrunk(look.parent);
  return breadthOf(look.element.getBoundingClientRect()) <= 1;
}

/** One line that is shortened to fit its column is known to go on, and is given whole. */
const endsInEllipsis = (look: Look | null): boolean =>
  look !== null &&
  (look.inside === look.reach
    ? endsInEllipsis(look.parent)
    : look.style.textOverflow === "ellipsis" &&
      look.element.scrollHeight <= look.element.clientHeight + 1);
