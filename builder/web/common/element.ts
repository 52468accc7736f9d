// What the three elements have in common: a styled shadow root, and a life that survives a move.

import { type ComponentChild, render } from "preact";
import base from "./base.css";

/** A variable's default. Two colours are for light and for dark. */
export type Defaults = Record<string, string | [string, string]>;

/**
 * Gives each public variable a private twin, `--_name`, for the styles to use. A default that
 * was declared under the public name would beat a value that the host set on an ancestor.
 */
export function variables(selector: string, prefix: string, defaults: Defaults, bare = false) {
  const declarations = Object.entries(defaults).map(([name, value]) => {
    const fallback = Array.isArray(value) ? `light-dark(${value})` : value;
    return `--_${name}:var(${prefix}${name}${bare ? "" : `,${fallback}`})`;
  });
  return `${selector}{${declarations.join(";")}}`;
}

/** Constructed, because a content security policy would block a style element. */
export function styleSheet(...css: string[]): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync([base, ...css].join("\n"));
  return sheet;
}

export function keepInside(event: KeyboardEvent): void {
  const target = event.target as Element;
  // A field in a slot is the page's own, and so are its keys.
  if (target.matches("input, textarea") && !document.contains(target)) event.stopPropagation();
}

/** Outside the shadow root nobody can tell that a field has focus, so shortcuts fire. */
export const PRIVATE_KEYS = { onKeyDown: keepInside, onKeyUp: keepInside, onKeyPress: keepInside };

export function define(name: string, element: CustomElementConstructor): void {
  if (!customElements.get(name)) customElements.define(name, element);
}

export abstract class ShellElement extends HTMLElement {
  readonly #root = this.attachShadow({ mode: "open" });
  readonly #languageChanges = new MutationObserver(() => this.redraw());
  #started = false;

  constructor(sheet: CSSStyleSheet) {
    super();
    this.#root.adoptedStyleSheets = [sheet];
  }

  protected abstract start(): void;
  protected abstract stop(): void;
  protected abstract view(): ComponentChild;

  /** A value that was set before the script loaded hides the accessor of the same name. */
  protected upgrade(...properties: string[]): void {
    const self = this as unknown as Record<string, unknown>;
    for (const name of properties.filter((each) => Object.hasOwn(this, each))) {
      const value = self[name];
      delete self[name];
      self[name] = value;
    }
  }

  protected redraw(): void {
    if (this.#started) render(this.view(), this.#root);
  }

  /** Out of the document it only stops, because nobody there would hear it start. */
  protected restart(): void {
    if (!this.#started) return;
    if (!this.isConnected) {
      this.#end();
      return;
    }
    this.stop();
    try {
      this.start();
    } finally {
      this.redraw();
    }
  }

  connectedCallback(): void {
    if (!this.#started) {
      this.#started = true;
      this.#languageChanges.observe(document, { attributeFilter: ["lang"], subtree: true });
      this.start();
    }
    this.redraw();
  }

  disconnectedCallback(): void {
    // Frameworks move an element by removing it and adding it again within one task.
    setTimeout(() => {
      if (this.#started && !this.isConnected) this.#end();
    });
  }

  #end(): void {
    this.#started = false;
    this.#languageChanges.disconnect();
    this.stop();
    render(null, this.#root);
  }
}
