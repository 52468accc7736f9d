// A message of the bridge as it travels. `bridge.py` describes the format.

export type Bytes = Uint8Array<ArrayBuffer>;
export type Packet = string | [text: string, marker: string, ...buffers: Bytes[]];

/** Much cheaper than a replacer, which takes `JSON.stringify` off its fast path. */
function holdsBytes(value: unknown): boolean {
  if (!value || typeof value !== "object" || "toJSON" in value) return false;
  return value instanceof Uint8Array || Object.values(value).some(holdsBytes);
}

export function pack(message: unknown): Packet {
  if (!holdsBytes(message)) return JSON.stringify(message);
  const marker = crypto.getRandomValues(new Uint32Array(4)).join();
  const buffers: Bytes[] = [];
  const text = JSON.stringify(message, (_, value) =>
    value instanceof Uint8Array ? { [marker]: buffers.push(value as Bytes) - 1 } : value,
  );
  return [text, marker, ...buffers];
}

export function unpack(packet: Packet): unknown {
  if (typeof packet === "string") return JSON.parse(packet);
  const [text, marker, ...buffers] = packet;
  return JSON.parse(text, (_, value) => buffers[value?.[marker]] ?? value);
}

/** What `postMessage` is to transfer. The sender cannot use these buffers afterwards. */
export const buffersOf = (message: unknown) =>
  Array.isArray(message) ? [...new Set(message.slice(2).map((bytes: Bytes) => bytes.buffer))] : [];
