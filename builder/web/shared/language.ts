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
