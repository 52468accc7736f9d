// The tools that read and operate the page. Their code is fetched when they are first listed.

import { checking } from "./arguments";
import { lazily } from "./bundles";
import "./load-dialogs";
import type { BrowserToolProvider } from "./types";
import { agentWorker } from "./workers";

const loadBundle = lazily<typeof import("../page-tools")>("page");

export class PageToolProvider implements BrowserToolProvider {
  readonly id = "page";

  async load() {
    return (await (await loadBundle()).loadTools(() => agentWorker().bridge)).map(checking);
  }
}
