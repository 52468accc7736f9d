// The texts that can show before Python runs.
// A name in capitals explains that error code.

import type { ContentTexts } from "./content";

export const ENGLISH = {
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
  details: "Details",
  failed: "Something went wrong.",
  RUNTIME_UNAVAILABLE: "The assistant could not be loaded. Check your connection.",
};

/** The content's texts arrive with the code that shows them. */
export type Texts = typeof ENGLISH & ContentTexts;
