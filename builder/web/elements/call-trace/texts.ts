// Every text of the call trace, in each language.

import type { Language } from "../../common/language";

const counted = (noun: string) => (count: number) => `${count} ${noun}${count === 1 ? "" : "s"}`;

const en = {
  title: "Call trace",
  runs: counted("run"),
  run: (number: number) => `Run ${number}`,
  modelCalls: counted("model call"),
  toolCalls: counted("tool call"),
  images: counted("image"),
  tokens: (input: number, output: number) => `${input} in, ${output} out`,
  totalTokens: (input: number, output: number) => `${input} tokens in, ${output} out`,
  within: (name: string) => `called by ${name}`,
  firstToken: (time: string) => `first token ${time}`,
  cached: (tokens: number) => `${tokens} cached`,
  speed: (tokens: string) => `${tokens} tokens/s`,
  running: "Running",
  completed: "Completed",
  "max-tokens": "Truncated",
  cancelled: "Cancelled",
  failed: "Failed",
  "user-input": "User",
  "model-call": "Model",
  "tool-call": "Tool",
  confirmation: "Approval",
  asked: "No answer",
  approved: "Approved",
  rejected: "Rejected",
  text: "Text",
  reasoning: "Reasoning",
  stopReason: "Stop reason",
  arguments: "Arguments",
  result: "Result",
  unfinished: "Not finished",
  export: "Export",
  clear: "Clear",
  confirmClear: "Clear the traces of this conversation?",
  close: "Close",
  about: "Where traces are kept",
  storage:
    "Traces stay in this browser and are never uploaded. In memory mode they last until the page " +
    "closes. In persistent mode the newest 30 runs of each conversation are kept in localStorage, " +
    "with their messages, tool arguments and results, until you clear them or delete the " +
    "conversation.",
  notStored: "Trace storage failed.",
  unbound: "Not connected to an agent.",
  empty: "No traces in this conversation. With tracing on, each run appears here.",
};

export type Texts = typeof en;

const zh: Texts = {
  title: "调用轨迹",
  runs: (count) => `${count} 轮`,
  run: (number) => `第 ${number} 轮`,
  modelCalls: (count) => `${count} 次模型调用`,
  toolCalls: (count) => `${count} 次工具调用`,
  images: (count) => `${count} 张图片`,
  tokens: (input, output) => `输入 ${input}，输出 ${output}`,
  totalTokens: (input, output) => `共输入 ${input} token，输出 ${output}`,
  within: (name) => `由 ${name} 调用`,
  firstToken: (time) => `首个 token ${time}`,
  cached: (tokens) => `缓存命中 ${tokens}`,
  speed: (tokens) => `${tokens} token/秒`,
  running: "运行中",
  completed: "已完成",
  "max-tokens": "已截断",
  cancelled: "已取消",
  failed: "失败",
  "user-input": "用户",
  "model-call": "模型",
  "tool-call": "工具",
  confirmation: "确认",
  asked: "未答复",
  approved: "已允许",
  rejected: "已拒绝",
  text: "正文",
  reasoning: "思考过程",
  stopReason: "停止原因",
  arguments: "参数",
  result: "结果",
  unfinished: "未结束",
  export: "导出",
  clear: "清空",
  confirmClear: "要清空这个会话的调用轨迹吗？",
  close: "关闭",
  about: "轨迹保存在哪里",
  storage:
    "轨迹只保留在当前浏览器中，不会上传。内存模式下，页面关闭后即消失。持久模式下，每个会话最近 30 轮的" +
    "消息、工具参数和结果会写入 localStorage，直到你清空轨迹或删除会话。",
  notStored: "轨迹存储出错。",
  unbound: "尚未连接到助手。",
  empty: "这个会话还没有轨迹。开启采集后，每轮运行都会显示在这里。",
};

export const TEXTS: Record<Language, Texts> = { en, zh };
