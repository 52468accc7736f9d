// What a field and its surroundings say about what it holds. `tools/page/facts.py` describes them.

import type { Sight } from "./sight";

export interface Clues {
  caption: string;
  attributes: string;
  autocomplete: string;
  length: number;
  boxes: number;
  neighbours: string;
}

const TYPED_IN = "textarea, select, input:not([type=hidden], [type=checkbox], [type=radio])";
const LONGEST_BOX = 6;
const MOST_BOXES = 8;

const attributesOf = (field: Element) =>
  ["name", "id", "placeholder", "aria-label"]
    .map((name) => field.getAttribute(name) ?? "")
    .join("; ");

/** Shops write `size=1` for a narrow box that takes any quantity. */
function lengthOf(field?: Element): number {
  const size = Number(field?.getAttribute("size"));
  return Number(field?.getAttribute("maxlength") ?? (size > 1 ? size : 0)) || 0;
}

export class ClueFinder {
  readonly #sight: Sight;
  readonly #fields = new Map<Node, { all: Element[]; places: Map<Element, number> }>();

  constructor(sight: Sight) {
    this.#sight = sight;
  }

  of(field: Element, caption: string, heading?: Element): Clues {
    const length = lengthOf(field);
    const sides = [-1, 1].map((step) => this.#beside(field, step));
    const alike = sides.map((side) =>
      [...side, undefined].findIndex((each) => lengthOf(each) !== length),
    );
    const describe = (other: Element) => {
      const label = this.#sight.labelsOf(other)[0]?.textContent.slice(0, 60) ?? "";
      return `${label}; ${other.getAttribute("name") ?? ""}; ${other.getAttribute("placeholder") ?? ""}`;
    };
    return {
      caption: caption.slice(-200),
      attributes: attributesOf(field),
      autocomplete: field.getAttribute("autocomplete") ?? "",
      length,
      boxes: length && length <= LONGEST_BOX ? alike.reduce((a, b) => a + b, 1) : 1,
      neighbours: [
        heading?.textContent.slice(0, 60),
        ...sides.flatMap((side) => side.slice(0, 2).map(describe)),
      ].join("; "),
    };
  }

  /** The fields of its form before or after it, the nearest first. */
  #beside(field: Element, step: number): Element[] {
    const root = field.getRootNode() as Document;
    let fields = this.#fields.get(root);
    if (!fields) {
      const all = [...root.querySelectorAll(TYPED_IN)];
      fields = { all, places: new Map(all.map((each, at) => [each, at])) };
      this.#fields.set(root, fields);
    }
    const { all, places } = fields;
    const at = places.get(field);
    if (at === undefined) return [];
    const near =
      step > 0
        ? all.slice(at + 1, at + MOST_BOXES)
        : all.slice(Math.max(at - MOST_BOXES, 0), at).reverse();
    return near.filter(
      (each) => (each as HTMLInputElement).form === (field as HTMLInputElement).form,
    );
  }
}
