// Passes Python's calls on to the relays that the page has connected, one for each widget.

import { Bridge, ROOT, type Service } from "../common/bridge";

const relays = new Map<string, Bridge>();
const GONE = "the page has been left.";

/** Without a port, the page has let go of that relay. */
export function connectRelay(name: string, port: MessagePort | undefined): void {
  relays.get(name)?.close(new Error(GONE));
  relays.delete(name);
  if (!port) return;
  const bridge = new Bridge((packet) => port.postMessage(packet), {});
  port.onmessage = ({ data }) => bridge.receive(data);
  relays.set(name, bridge);
}

function forwarding(kind: "call" | "stream") {
  return (name: string, method: string, ...args: unknown[]) => {
    const signal = args.pop() as AbortSignal;
    const bridge = relays.get(name);
    if (!bridge) throw new Error(GONE);
    return bridge[kind](ROOT, method, args, signal);
  };
}

export const relayService: Service = {
  hasRelay: (name: string) => relays.has(name),
  callRelay: forwarding("call"),
  readRelay: forwarding("stream"),
};
