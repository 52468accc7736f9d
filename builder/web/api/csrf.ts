// Makes a built-in tool's requests as the site's own scripts would, with the page's CSRF token.

import type { HttpTransport } from "./types";

const cookie = (name: string) =>
  document.cookie.match(`(?:^|; )(?:__Host-|__Secure-)?${name}=([^;]+)`)?.[1];

const field = (name: string) =>
  document.querySelector<HTMLInputElement>(`input[name=${name}]`)?.value;

/** Read for each request, since logging in changes the token. */
function csrfHeaders(): Record<string, string> {
  const meta = document.querySelector<HTMLMetaElement>(
    "meta[name=csrf-token i], meta[name=csrf_token i]",
  )?.content;
  const xsrf = cookie("XSRF-TOKEN");
  const tokens = {
    // Django and Flask-WTF. On localhost, the cookie may be that of another app.
    "X-CSRFToken":
      meta || field("csrf_token") || cookie("csrftoken") || field("csrfmiddlewaretoken"),
    // Rails and Laravel.
    "X-CSRF-Token": meta || field("authenticity_token"),
    // Laravel, Spring and whatever else follows axios.
    "X-XSRF-TOKEN": xsrf && decodeURIComponent(xsrf),
  };
  return Object.fromEntries(
    Object.entries(tokens).filter((pair): pair is [string, string] => Boolean(pair[1])),
  );
}

export const asSiteScript = (transport: HttpTransport): HttpTransport => ({
  async request(url, init) {
    const needsToken = init.mode === "same-origin" && init.method !== "GET";
    const headers = { ...init.headers, ...(needsToken && csrfHeaders()) };
    const response = await transport.request(url, { ...init, headers });
    if (!response.redirected) return response;
    // A login page answers with 200 too. `tools/openapi/response.py` reads this.
    const marked = new Headers(response.headers);
    marked.set("x-pywidget-redirected-to", new URL(response.url).pathname);
    const { status } = response;
    return new Response(status === 204 ? null : response.body, { status, headers: marked });
  },
});
