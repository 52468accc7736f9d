// Opens the chat again, as a reload would, when the visitor is back from logging in.

import type { Chat } from "../chat/chat";

export function resumeAfterLogin(chat: Chat, signal: AbortSignal): void {
  const { controller } = chat;
  const { login } = controller;
  const resume = async () => {
    const loggedOut = controller.getState().error?.code === "AUTH_REQUIRED";
    if (!loggedOut || login.doubt.value || signal.aborted) return;
    // A server that names no user can only be tried, so "Log in" stays until it has answered.
    chat.setPanel({ tryingLogin: true });
    if (login.tag) chat.drafts.takeBackUnsaved();
    else chat.drafts.restore();
    await chat.resume().finally(() => chat.setPanel({ tryingLogin: false }));
  };
  // One after another, since a try that is under way may have begun before the login.
  let tries = Promise.resolve();
  const tryAgain = () => {
    tries = tries.then(resume, resume);
  };
  for (const name of ["pageshow", "visibilitychange", "focus"]) {
    addEventListener(name, () => document.hidden || login.afterCheck(tryAgain), { signal });
  }
}
