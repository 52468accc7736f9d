// Keeps the visitor's selection on the same words while the answer under it is drawn again.

type Point = [node: Node, offset: number];

const WRITING = "[part~=streaming-message], [part~=reasoning]";

export function selected(root: ShadowRoot): Range | undefined {
  const selection = getSelection();
  const own = (root as { getSelection?(): Selection | null }).getSelection?.() ?? selection;
  const [ends] = selection?.getComposedRanges?.({ shadowRoots: [root] }) ?? [];
  if (!ends) return own?.rangeCount ? own.getRangeAt(0).cloneRange() : undefined;
  const range = new Range();
  range.setStart(ends.startContainer, ends.startOffset);
  range.setEnd(ends.endContainer, ends.endOffset);
  return range;
}

/** The selection or the caret, if all of it is inside `area`. */
export function selectedIn(area: Element): Range | undefined {
  const range = selected(area.getRootNode() as ShadowRoot);
  return range && area.contains(range.commonAncestorContainer) ? range : undefined;
}

function charactersBefore(area: Node, ...point: Point): number {
  const before = new Range();
  before.setStart(area, 0);
  before.setEnd(...point);
  return String(before).length;
}

/** Between two nodes, a selection's start belongs to the second and its end to the first. */
function pointAfter(area: Node, characters: number, isStart: boolean): Point {
  const texts = document.createTreeWalker(area, NodeFilter.SHOW_TEXT);
  let left = characters;
  let last: Point = [area, 0];
  while (texts.nextNode()) {
    const text = texts.currentNode as Text;
    if (left < text.length + Number(!isStart)) return [text, left];
    left -= text.length;
    last = [text, text.length];
  }
  return last;
}

/** Marks such as ** vanish once they are closed, which moves the words after them. */
function nearest(text: string, words: string, start: number): number {
  const places = [text.lastIndexOf(words, start), text.indexOf(words, start)];
  const found = places.filter((place) => place >= 0);
  return found.sort((a, b) => Math.abs(a - start) - Math.abs(b - start))[0] ?? start;
}

/** A browser drops a selection from a text node that changes, even one that only grows. */
export function keepingSelection(island: Element, draw: () => void): void {
  // This runs for each frame, which must not cost more in a long conversation.
  const lastPage = island.querySelector(".history")?.lastElementChild;
  const turn = lastPage?.querySelector(WRITING)?.closest(".turn");
  const range = turn && selectedIn(island);
  if (!(turn && range?.intersectsNode(turn))) {
    draw();
    return;
  }
  const area = turn.contains(range.commonAncestorContainer) ? turn : island;
  const words = String(range);
  const start = charactersBefore(area, range.startContainer, range.startOffset);
  const backward = getSelection()?.direction === "backward";
  draw();
  if (!area.isConnected) return;
  const at = nearest(area.textContent, words, start);
  const now = selectedIn(area);
  const unmoved = now && charactersBefore(area, now.startContainer, now.startOffset) === at;
  if (unmoved && String(now) === words) return;
  const from = pointAfter(area, at, true);
  const to = words ? pointAfter(area, at + words.length, false) : from;
  getSelection()?.setBaseAndExtent(...(backward ? to : from), ...(backward ? from : to));
}
