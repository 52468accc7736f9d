// The popup of `pywidget embed` with no model, and Pagefind. Each search gives five results.

import { timed, until } from "./kit.js";

const RESULTS = 5;

const agent = () => document.querySelector("patchbridge-agent");
const one = (selector) => agent().shadowRoot.querySelector(selector);
const paths = (urls) => urls.map((url) => new URL(url, location.href).pathname);

export async function start() {
  agent().open = true;
  await until(() => one("[part=conversation-items]") && !one("[part=status]").checkVisibility());
}

/** From the key to the paint. */
export async function ours(question) {
  agent().controller.startNewConversation();
  await until(() => !one("[part=search-results]"));
  const field = one("[part=input]");
  field.value = question;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  await until(() => !one("[part=send-button]").disabled);
  const ms = await timed(() => {
    field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
    return until(() => /results|found nothing/.test(one("[part=search-results] p")?.textContent));
  });
  const links = [...one("[part=search-results]").querySelectorAll("a")];
  return { ms, paths: paths(links.map(({ href }) => href)) };
}

/** From the call to the data, with nothing drawn. */
export async function pagefind(question) {
  let found;
  const ms = await timed(async () => {
    const { search } = await import(new URL("pagefind/pagefind.js", location.href));
    const { results } = await search(question);
    found = await Promise.all(results.slice(0, RESULTS).map((each) => each.data()));
  });
  return { ms, paths: paths(found.map(({ url }) => url)) };
}
