// The controller behind a call, for a Python tool that asks something of its page.

import type { HttpTransport, ToolCallContext } from "./types";

/** For a call's card. Python makes and reads both, and the page only passes them on. */
export type Shown = [progress: unknown, attachments: unknown];

export interface Caller {
  readonly transport?: HttpTransport | undefined;
  readonly endpoint?: string | undefined;
  /** Missing if the call has no card, as when a host invokes a tool itself. */
  show?(callId: string, ...shown: Shown): void;
}

/** Controllers can share a registry, so a tool cannot tell by itself who is calling. */
export const callers = new WeakMap<ToolCallContext, Caller>();

export function calledBy(caller: Caller | undefined, context: ToolCallContext): ToolCallContext {
  if (caller) callers.set(context, caller);
  return context;
}
