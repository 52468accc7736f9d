// Which of our languages an element should speak.

export type Language = "en" | "zh";

/** That of the nearest `lang` attribute, across shadow roots, or else the browser's. */
export function languageOf(element: Element): Language {
  let scope: Element | undefined = element;
  let tag: string | null | undefined;
  while (scope && !tag) {
    tag = scope.closest("[lang]")?.getAttribute("lang");
    scope = (scope.getRootNode() as Partial<ShadowRoot>).host;
  }
  return /^zh\b/i.test(tag || navigator.language) ? "zh" : "en";
}

/** Puts values in the place of each `{name}` of a text. */
export const fill = (text: string, values: Record<string, unknown>) =>
  text.replace(/\{(\w+)\}/g, (place, name) => String(values[name] ?? place));
