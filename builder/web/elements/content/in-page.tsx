// How the panel gets along with the page around it. It draws among the header's buttons.

import { useLayoutEffect } from "preact/hooks";
import { fill } from "../../common/language";
import type { Chat, Props } from "../chat/chat";
import { catchDroppedFocus, keepTabInside } from "./focus";
import { resumeAfterLogin } from "./login-return";
import { passageOf } from "./passage";
import { EnlargeButton, SidebarEdge } from "./sizing";

/** An effect whose listeners end with a signal. */
function useListeners(listen: (signal: AbortSignal) => void, inputs: unknown[]): void {
  useLayoutEffect(() => {
    const ended = new AbortController();
    listen(ended.signal);
    return () => ended.abort();
  }, inputs);
}

/** A smooth-scrolling library, or a scroll lock, would cancel these and move the page instead. */
function keepScrolling(panel: Element, signal: AbortSignal): void {
  for (const name of ["wheel", "touchmove"]) {
    panel.addEventListener(name, (event) => event.stopPropagation(), { passive: true, signal });
  }
}

/** The frame takes a drag of files by cancelling it, and this has the overlay say so. */
function showDrags(panel: Element, chat: Chat, signal: AbortSignal): void {
  const show = ({ type, defaultPrevented }: Event) =>
    chat.setPanel({ dropping: type === "dragover" && defaultPrevented });
  for (const name of ["dragover", "dragleave", "drop"]) {
    panel.addEventListener(name, show, { signal });
  }
}

/** The launcher gets a dot, and says why, while the agent waits for the visitor. */
function useLauncherMark(root: ShadowRoot, { chat, texts }: Props): void {
  const { getState, login } = chat.controller;
  const pending = getState().pendingConfirmation ?? getState().pendingQuestion;
  const asking = Boolean(pending) && !login.doubt.value;
  // A query would pass over the whole conversation, for each frame.
  const launcher = [...root.children].find((child) => child.part.contains("launcher"));
  const name = fill(texts.openChat, { title: root.host.getAttribute("title") ?? texts.title });
  const label = asking ? `${name}. ${texts["waiting-confirmation"]}` : name;
  useLayoutEffect(() => {
    launcher?.classList.toggle("asking", asking);
    launcher?.setAttribute("aria-label", label);
  }, [launcher, label]);
}

export function InPage({ place, ...props }: Props & { place: Element }) {
  const root = place.getRootNode() as ShadowRoot;
  const panel = place.closest('[part="panel"]') as HTMLElement;
  const mode = root.host.getAttribute("mode");
  const floatsOpen = panel.role === "dialog" && !panel.hidden;
  useListeners((signal) => {
    keepScrolling(panel, signal);
    showDrags(panel, props.chat, signal);
    catchDroppedFocus(root, signal);
    resumeAfterLogin(props.chat, signal);
    passageOf(props.chat).begin(signal);
  }, []);
  useLayoutEffect(() => passageOf(props.chat).warm());
  useListeners((signal) => floatsOpen && keepTabInside(panel, signal), [floatsOpen]);
  useLauncherMark(root, props);
  if (mode === "popup") return <EnlargeButton {...props} root={root} />;
  return mode === "sidebar" && floatsOpen ? <SidebarEdge {...props} root={root} /> : null;
}
