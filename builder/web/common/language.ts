// Which of our languages an element should speak.

/** The two that the tools for developers speak. */
export type Language = "en" | "zh";

/** That of the nearest `lang` attribute, across shadow roots, or else the browser's. */
export function anyLanguageOf(element: Element): string {
  let scope: Element | undefined = element;
  let tag: string | null | undefined;
  while (scope && !tag) {
    tag = scope.closest("[lang]")?.getAttribute("lang");
    scope = (scope.getRootNode() as Partial<ShadowRoot>).host;
  }
  return (tag || navigator.language).toLowerCase().replace(/[-_].*/, "");
}

export const languageOf = (element: Element): Language =>
  anyLanguageOf(element) === "zh" ? "zh" : "en";

/** Puts values in the place of each `{name}` of a text. */
export const fill = (text: string, values: Record<string, unknown>) =>
  text.replace(/\{(\w+)\}/g, (place, name) => String(values[name] ?? place));
