// What tells a control from its twins: the group that it is in, and the record that it acts on.

import { FIELDS } from "./controls";
import { nameOf } from "./names";
import { isField, isPrivate } from "./privacy";
import { refOf } from "./refs";
import type { Sight } from "./sight";
import { Survey } from "./survey";
import { childrenOf, is, parentOf } from "./tree";

export const ROW = "tr, li, article, [role=row], [role=listitem], [role=article]";
const GROUP = "fieldset, dialog, [role=group], [role=radiogroup], [role$=dialog]";
const HEADING = "h1, h2, h3, h4, h5, h6, [role=heading]";
/** These change by themselves, or with what is typed, while the record stays the same. */
const NOT_ITS_WORDS = "button, label, time, [role=button], [role=combobox], [role=timer]";
/** A box with more text than this is a part of the page, and no one record. */
const LONGEST_RECORD = 1000;
const SECONDS = /\d+(?::\d\d:\d\d| ?(?:s\b|se[ck]|秒)\w*)/g;
const MINUTES = /\d+:\d\d/g;
const MOST_GROUPS = 2;

function* ancestorsOf(element: Element): Generator<Element> {
  for (let outer = parentOf(element); outer; outer = parentOf(outer)) yield outer;
}

/** The names of the groups around it, the outer first, or else the heading that it comes under. */
export function groupOf(element: Element, sight: Sight): string {
  const names: string[] = [];
  let inner = element;
  for (const outer of ancestorsOf(element)) {
    const heading = names.length ? undefined : headingBefore(inner, sight);
    const name = heading ? new Survey(sight).textOf(heading) : "";
    names.unshift(...[is(outer, GROUP) ? nameOf(outer, sight) : "", name].filter(Boolean));
    if (names.length >= MOST_GROUPS || is(outer, "dialog, [role$=dialog]")) break;
    inner = outer;
  }
  return [...new Set(names.map((name) => name.trim()))].join(" › ");
}

/** Among its earlier siblings. One that comes with controls of its own heads only those. */
function headingBefore(element: Element, sight: Sight): Element | undefined {
  for (let other = element.previousElementSibling; other; other = other.previousElementSibling) {
    const heading = is(other, HEADING) ? other : other.querySelector(HEADING);
    if (!heading || isPrivate(heading) || !sight.sees(heading)) continue;
    const isPeer = other.localName === element.localName && other.className === element.className;
    const ownControls = isPeer ? `a, button, ${FIELDS}` : FIELDS;
    if (heading === other || !other.querySelector(ownControls)) return heading;
  }
  return undefined;
}

/**
 * Its row, or else the largest box that holds no twin of it. A button that has no twin belongs to
 * the nearest box with a heading, or failing that to the largest that is short.
 */
function recordOf(element: Element, sight: Sight): [record?: Element, hasTwins?: boolean] {
  const name = nameOf(element, sight);
  const isTwin = (other: Element) => other !== element && nameOf(other, sight) === name;
  const isButton = !isField(element) || is(element, "[type=submit], [type=button], [type=image]");
  const setsValue = !isButton || is(element, "[role=combobox], [role=slider], [aria-checked]");
  let record: Element | undefined;
  for (const outer of ancestorsOf(element)) {
    if (is(outer, ROW) && wordsOf(outer, element, sight)) return [outer, true];
    if (outer.localName === "body") break;
    const alike = [...outer.getElementsByTagName(element.localName)];
    if (alike.slice(0, 50).some(isTwin)) return [record, true];
    if (outer.textContent.replace(/\s+/g, " ").length > LONGEST_RECORD) break;
    record = outer;
    const ends = is(outer, "dialog, [role$=dialog], [role=menu]") || outer.querySelector(HEADING);
    if (ends && !setsValue) break;
  }
  return setsValue && name ? [] : [record];
}

/** What a person reads in a record, apart from the control itself. */
function wordsOf(record: Element, control: Element, sight: Sight): string {
  const words = (holder: Element): string[] =>
    childrenOf(holder).flatMap((child) => {
      if (child.nodeType === Node.TEXT_NODE) return sight.textOf(child as Text, holder);
      if (child.nodeType !== Node.ELEMENT_NODE || child === control) return [];
      const inner = child as Element;
      if (isField(inner) || is(inner, NOT_ITS_WORDS) || isPrivate(inner)) return [];
      const { gone, display } = sight.lookOf(inner);
      return gone ? [] : display === "inline" ? words(inner) : [" ", ...words(inner), " "];
    });
  return words(record).join("").replace(/\s+/g, " ").trim();
}

/** `tools/page/targets.py` describes these. */
export function recordFacts(control: Element, sight: Sight) {
  const [record, hasTwins] = recordOf(control, sight);
  const words = record ? wordsOf(record, control, sight).slice(0, LONGEST_RECORD) : "";
  // Or the button beside a countdown could never be clicked. Twins may differ in just such a time.
  const steady = words.replace(SECONDS, "").replace(hasTwins ? "" : MINUTES, "");
  return {
    record: record ? refOf(record) : null,
    recordWords: words,
    recordKey: keyOf(record, control, steady),
  };
}

/** With what names the record to the page's own code, of which only this digest leaves the page. */
function keyOf(record: Element | undefined, control: Element, words: string): number {
  const { form, value } = control as HTMLButtonElement;
  const hidden = is(control, "button, [type=submit]") ? (form ?? record) : undefined;
  const ids = [...(hidden?.querySelectorAll<HTMLInputElement>("input[type=hidden]") ?? [])];
  const marks = [control, record ?? control].flatMap((each) => [...each.attributes]);
  const text = JSON.stringify([
    words,
    hidden && value,
    ids.filter(({ name }) => /(^|[^a-z])(id|pk)\]?$|Id$/.test(name)).map((each) => each.value),
    marks.filter(({ name }) => /^data-(.+-)?(id|key|pk)$/.test(name)).map((each) => each.value),
  ]);
  return [...text].reduce((sum, each) => (sum * 31 + each.charCodeAt(0)) | 0, 0);
}
