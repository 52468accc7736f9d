// The texts that can show before Python runs, in each language.
// A name in capitals explains that error code.

import type { Language } from "../../common/language";
import type { ContentTexts } from "./content";

const en = {
  title: "AI assistant",
  newConversation: "New chat",
  conversations: "Conversations",
  messages: "Messages",
  welcome: "How can I help?",
  scripted: "This is a script, not an AI. The tools really run.",
  starting: "Starting…",
  outdated: "This site has been updated. Reload the page to go on.",
  reload: "Reload",
  retry: "Try again",
  loginNeeded: "Log in to continue.",
  login: "Log in",
  placeholder: "Type a message",
  send: "Send",
  stop: "Stop",
  attach: "Attach images",
  openChat: "Open {title}",
  close: "Close",
  queued: "Starting… Your message will be sent in a moment.",
  failed: "Something went wrong.",
  RUNTIME_UNAVAILABLE: "The assistant could not be loaded.",
};

/** The content's texts arrive with the code that shows them. */
export type Texts = typeof en & ContentTexts;

const zh: typeof en = {
  title: "AI 助手",
  newConversation: "新会话",
  conversations: "会话列表",
  messages: "消息",
  welcome: "有什么可以帮你？",
  scripted: "这是预设脚本，不是 AI。工具会真正运行。",
  starting: "正在启动…",
  outdated: "网站已更新，请刷新页面后继续。",
  reload: "刷新",
  retry: "重试",
  loginNeeded: "请先登录再继续。",
  login: "去登录",
  placeholder: "输入消息",
  send: "发送",
  stop: "停止",
  attach: "添加图片",
  openChat: "打开{title}",
  close: "关闭",
  queued: "正在启动…消息稍后自动发送。",
  failed: "出了点问题。",
  RUNTIME_UNAVAILABLE: "助手加载失败。",
};

export const TEXTS: Record<Language, typeof en> = { en, zh };
