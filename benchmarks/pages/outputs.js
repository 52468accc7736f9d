// A tool's tables and charts, used through their controls.

import { ask } from "./element.js";
import { timed, until } from "./kit.js";

export { ask, newConversation, start } from "./element.js";

const root = () => document.querySelector("patchbridge-agent").shadowRoot;
const firstRow = () => root().querySelector(".sortable tbody tr").textContent;

/** Ends when other rows have been painted. Gives the first of them. */
export async function press(name) {
  const buttons = [...root().querySelectorAll("[part=tool-output] button")];
  const button = buttons.find((each) => (each.ariaLabel ?? each.textContent) === name);
  const before = firstRow();
  const ms = await timed(() => {
    button.click();
    return until(() => firstRow() !== before);
  });
  return { ms, row: firstRow() };
}

export const askForChart = () =>
  timed(async () => {
    await ask();
    root().querySelector("canvas").scrollIntoView();
    await until(() => root().querySelector("canvas").ariaBusy === "false");
  });
