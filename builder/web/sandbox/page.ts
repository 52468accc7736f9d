// Makes a sandbox's frame. It has no `src`, so no header or MIME type of the host can weaken it.

interface Policy {
  createHTML(html: string): string;
}

// A frame's message can arrive after its `load` event.
const GRACE_MS = 2000;

function frameWith(script: string, nonce: string, policy: Policy): HTMLIFrameElement {
  // A nonce and not the script's address, to which a worker could add a query and request it.
  const allowed = `default-src 'none'; script-src 'nonce-${nonce}' 'wasm-unsafe-eval'; worker-src blob:`;
  const frame = document.createElement("iframe");
  frame.setAttribute("sandbox", "allow-scripts");
  frame.style.setProperty("display", "none", "important");
  // The script comes first. Once WebKit has met a second policy, it no longer takes the page's
  // 'self' to mean the page's origin.
  frame.srcdoc = policy.createHTML(
    `<script nonce="${nonce}"${script}</script><meta http-equiv="Content-Security-Policy" content="${allowed}">`,
  );
  return frame;
}

/** Whether its script runs. */
function starts(frame: HTMLIFrameElement): Promise<boolean> {
  const done = new AbortController();
  return new Promise<boolean>((resolve) => {
    const hear = ({ source }: MessageEvent) => source === frame.contentWindow && resolve(true);
    addEventListener("message", hear, { signal: done.signal });
    frame.onload = () => setTimeout(resolve, GRACE_MS, false);
    // Not in the body, which some sites replace for each page.
    document.documentElement.append(frame);
  }).finally(() => done.abort());
}

/** A message on the first port removes the frame. One from it says why there is none. */
export async function openFrame(
  [control, ...ports]: [MessagePort, ...MessagePort[]],
  url: string,
  policy: Policy,
  closed: AbortSignal,
): Promise<void> {
  let frame: HTMLIFrameElement | undefined;
  let ended = closed.aborted;
  const end = () => {
    ended = true;
    frame?.remove();
    control.close();
    closed.removeEventListener("abort", end);
  };
  control.onmessage = end;
  closed.addEventListener("abort", end);
  // The frame also has the page's policy, which may want its own nonce.
  const own = document.querySelector<HTMLElement>("script[nonce]")?.nonce ?? "";
  const nonce = /^[\w+/=-]+$/.test(own) ? own : crypto.getRandomValues(new Uint32Array(4)).join("");
  // A frame without an origin sends no cookies, so behind a login the page fetches for it.
  const scripts = [
    async () => ` src="${url.replaceAll("&", "&amp;")}">`,
    async () => `>${await (await fetch(url)).text()}`,
  ];
  try {
    for (const script of scripts) {
      frame = frameWith(await script(), nonce, policy);
      if (ended) return;
      if (await starts(frame)) return frame.contentWindow?.postMessage(null, "*", ports);
      frame.remove();
    }
    control.postMessage(
      `${url} did not run in a sandboxed frame. Check the file, and that script-src allows it.`,
    );
  } catch (cause) {
    control.postMessage(`its frame cannot be made. (${cause})`);
  }
}
