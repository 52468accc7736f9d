// What the browser says about the device. `Hardware` in `facts.py` describes it.

// A function that uses a vector instruction.
const SIMD_MODULE = "AGFzbQEAAAABBQFgAAF7AwIBAAoKAQgAQQD9D/1iCw==";

function hasMemory64(): boolean {
  try {
    new WebAssembly.Memory({ address: "i64", initial: 1n } as never);
    return true;
  } catch {
    return false;
  }
}

/** llama.cpp's shaders need 16-bit floats, and a GPU made of software is slower than none. */
async function hasGpu(): Promise<boolean> {
  const adapter = await navigator.gpu?.requestAdapter().catch(() => null);
  return Boolean(adapter?.features.has("shader-f16") && !adapter.info.isFallbackAdapter);
}

let gpu: Promise<boolean> | undefined;

export async function hardware() {
  gpu ??= hasGpu();
  const { deviceMemory } = navigator as { deviceMemory?: number };
  const { quota, usage = 0 } = (await navigator.storage?.estimate?.().catch(() => null)) ?? {};
  const isModern = "Suspending" in WebAssembly && hasMemory64();
  return {
    hasSimd: WebAssembly.validate(Uint8Array.from(atob(SIMD_MODULE), (c) => c.charCodeAt(0))),
    // As wllama chooses: in Firefox, that engine is too slow to use.
    needsCompatibleEngine: !isModern && !navigator.userAgent.includes("Firefox/"),
    hasGpu: await gpu,
    memoryBytes: deviceMemory ? deviceMemory * 2 ** 30 : null,
    freeBytes: quota === undefined ? null : quota - usage,
  };
}
