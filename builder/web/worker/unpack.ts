// Undoes the compression of a pack: gzip, which a browser has, or Zstandard, which it lacks.

import type { Bytes } from "../common/packet";

/** The part of Zstandard's C interface that zstddec exports. */
interface Zstandard {
  memory: WebAssembly.Memory;
  malloc(size: number): number;
  ZSTD_findDecompressedSize(source: number, size: number): bigint;
  ZSTD_decompress(target: number, capacity: number, source: number, size: number): number;
}

export const isGzip = (pack: Bytes) => pack[0] === 0x1f && pack[1] === 0x8b;

export const bytesOf = async (file: Response): Promise<Bytes> =>
  new Uint8Array(await file.arrayBuffer());

export const gunzip = (pack: Bytes) =>
  bytesOf(new Response(new Response(pack).body?.pipeThrough(new DecompressionStream("gzip"))));

export function unzstd(pack: Bytes, decoder: WebAssembly.Module): Bytes {
  // An instance for each pack, because WebAssembly gives memory back in no other way.
  const imports = { env: { emscripten_notify_memory_growth() {} } };
  const zstd = new WebAssembly.Instance(decoder, imports).exports as unknown as Zstandard;
  const source = zstd.malloc(pack.length);
  new Uint8Array(zstd.memory.buffer).set(pack, source);
  const size = Number(zstd.ZSTD_findDecompressedSize(source, pack.length));
  // Both calls give a negative number for a damaged pack.
  const target = size > 0 && zstd.malloc(size);
  if (!target || zstd.ZSTD_decompress(target, size, source, pack.length) !== size) {
    throw new Error("It cannot be unpacked.");
  }
  return new Uint8Array(zstd.memory.buffer, target, size).slice();
}
