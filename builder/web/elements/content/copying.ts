// A browser copies a formula as its symbols, one to a line. This has it copy the TeX.

import { selected } from "./selection";

/** The TeX stands in until the next frame, so the browser still formats the tables and lists. */
export function copyFormulasAsTex(event: Event) {
  const root = event.currentTarget as ShadowRoot;
  const range = selected(root);
  if (!range || range.collapsed) return;
  const all = root.querySelectorAll<MathMLElement>("math[data-tex]:not([hidden])");
  const formulas = [...all].filter((math) => range.intersectsNode(math));
  if (!formulas.length) return;
  const standIns = formulas.map((math) => {
    const tex = document.createElement("span");
    tex.className = "verbatim";
    tex.textContent = math.dataset.tex ?? "";
    math.after(tex);
    math.setAttribute("hidden", "");
    if (math.contains(range.startContainer)) range.setStartBefore(math);
    if (range.comparePoint(tex, 1) > 0) range.setEndAfter(tex);
    return tex;
  });
  const select = () =>
    getSelection()?.setBaseAndExtent(
      range.startContainer,
      range.startOffset,
      range.endContainer,
      range.endOffset,
    );
  select();
  requestAnimationFrame(() => {
    for (const tex of standIns) tex.remove();
    for (const math of formulas) math.removeAttribute("hidden");
    select();
  });
}
