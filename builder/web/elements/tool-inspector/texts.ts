// Every text of the tool inspector, in each language.

import type { Language } from "../../common/language";

const en = {
  title: "Tools",
  meta: (count: number, revision: number) =>
    `${count} ${count === 1 ? "tool" : "tools"} · revision ${revision}`,
  "current-registry": "registry",
  "current-execution": "this run",
  filter: "Filter tools",
  schema: "Input schema",
  asks: "needs approval",
  failed: "The tools could not be refreshed.",
  unbound: "Not connected to an agent.",
  empty: "The agent has no tools.",
  noMatch: "No tool matches the filter.",
  sources: {
    PYTHON: "Python",
    FRONTEND_LOCAL: "Page",
    PAGE: "Page tools",
    WEBMCP: "WebMCP",
    LOCAL: "Server",
    MCP: "MCP",
    OPENAPI: "OpenAPI",
  },
};

export type Texts = typeof en;

const zh: Texts = {
  title: "工具",
  meta: (count, revision) => `${count} 个工具 · 版本 ${revision}`,
  "current-registry": "注册表",
  "current-execution": "本轮运行",
  filter: "筛选工具",
  schema: "参数结构",
  asks: "需要确认",
  failed: "工具列表未能刷新。",
  unbound: "尚未连接到助手。",
  empty: "助手没有可用的工具。",
  noMatch: "没有符合条件的工具。",
  sources: { ...en.sources, FRONTEND_LOCAL: "页面", PAGE: "页面操作", LOCAL: "服务端" },
};

export const TEXTS: Record<Language, Texts> = { en, zh };
