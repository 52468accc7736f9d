// A page translator swaps text nodes for nodes of its own, and Preact goes on writing to the old
// ones. This puts the old ones back when they are about to change, or have changed. The translator
// then does its work again, and what does not change stays translated.

interface Swap {
  ours: Node[];
  theirs: ChildNode[];
}

/** Where Preact also adds and removes nodes, and so needs its own in place beforehand. */
const OPEN_BLOCK = "[part~=streaming-message] > :last-child";

const swapOf = new WeakMap<Node, Swap>();
const watchers = new WeakMap<Node, Watcher>();

function undo({ ours, theirs }: Swap): void {
  const place = theirs.find((node) => node.isConnected);
  if (!place) return;
  place.before(...ours);
  for (const node of theirs.splice(0)) node.remove();
}

class Watcher {
  readonly #changes = new MutationObserver((records) => this.#note(records));
  readonly #writes = new MutationObserver((records) => {
    for (const { target } of records) undo(swapOf.get(target) as Swap);
    this.#changes.takeRecords();
  });
  /** The swaps since the last drawing. */
  readonly #recent: Swap[] = [];

  constructor(root: Node) {
    this.#changes.observe(root, { childList: true, subtree: true });
  }

  around(draw: () => void): void {
    this.#note(this.#changes.takeRecords());
    for (const swap of this.#recent.splice(0)) {
      if (swap.theirs[0]?.parentElement?.closest(OPEN_BLOCK)) undo(swap);
    }
    draw();
    this.#changes.takeRecords();
  }

  #note(records: MutationRecord[]): void {
    const added = new Set<Node | null>(records.flatMap((record) => [...record.addedNodes]));
    for (const { removedNodes, addedNodes, previousSibling, nextSibling } of records) {
      const ours = [...removedNodes];
      if (!ours.some((node) => node instanceof Text && !node.isConnected)) continue;
      // It replaces in one step, or first adds its node beside ours.
      const beside = [previousSibling, nextSibling].filter((node) => added.has(node)).slice(0, 1);
      const swap = { ours, theirs: (addedNodes.length ? [...addedNodes] : beside) as ChildNode[] };
      this.#recent.push(swap);
      for (const node of ours.filter((each) => each instanceof Text)) {
        swapOf.set(node, swap);
        this.#writes.observe(node, { characterData: true });
      }
    }
  }
}

export function despiteTranslators(root: Node, draw: () => void): void {
  const watcher = watchers.get(root) ?? new Watcher(root);
  watchers.set(root, watcher);
  watcher.around(draw);
}
