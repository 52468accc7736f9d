// The page as it is drawn: through open shadow roots, slots and frames of the same origin.

export const windowOf = (node: Node) =>
  (node.ownerDocument ?? (node as Document)).defaultView as Window & typeof globalThis;

/** A form's field that is named "matches" hides the form's own method. */
export const is = (element: Element, selector: string) =>
  Element.prototype.matches.call(element, selector);

export function parentOf(element: Element): Element | null {
  const parent = element.assignedSlot ?? element.parentElement;
  if (parent) return parent;
  const { host } = element.getRootNode() as Partial<ShadowRoot>;
  return host ?? (element.ownerDocument === document ? null : windowOf(element).frameElement);
}

export function contains(outer: Element, inner: Element | null): boolean {
  return inner !== null && (inner === outer || contains(outer, parentOf(inner)));
}

/** A copy, because the page may change between two steps of a walk. */
export function childrenOf(element: Element): Node[] {
  const assigned = element.localName === "slot" ? (element as HTMLSlotElement).assignedNodes() : [];
  if (assigned.length) return assigned;
  const children: Node[] = [];
  const parent = element.shadowRoot ?? element;
  for (let child = parent.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** Whether anything that is drawn inside the element passes the test. */
export function someInside(element: Element, test: (inner: Element) => boolean): boolean {
  return childrenOf(element).some(
    (child) =>
      child.nodeType === Node.ELEMENT_NODE &&
      (test(child as Element) || someInside(child as Element, test)),
  );
}

/** The document, and every shadow root and frame inside it that `admit` lets through. */
export function* rootsIn(
  root: Document | ShadowRoot,
  admit: (host: Element) => boolean,
): Generator<Document | ShadowRoot> {
  yield root;
  for (const element of root.querySelectorAll("*")) {
    const inner = element.shadowRoot ?? (element as HTMLIFrameElement).contentDocument;
    if (inner && admit(element)) yield* rootsIn(inner, admit);
  }
}
