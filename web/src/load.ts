// Getting the WebAssembly module, from wherever a bundler or a server has put it.

import { LudoError } from "./types.js";

const MAGIC = [0, 0x61, 0x73, 0x6d];

export function defaultAddress(): URL {
  // Vite's dev server moves a package's code into its cache, and leaves the package's other files behind.
  const cache = import.meta.url.indexOf("/node_modules/.vite/");
  if (cache >= 0) return new URL(`${import.meta.url.slice(0, cache)}/node_modules/ludo-rl/dist/ludo.wasm`);
  return new URL("./ludo.wasm", import.meta.url);
}

async function read(address: URL | string): Promise<Uint8Array<ArrayBuffer>> {
  const isPath = typeof address === "string" && !("location" in globalThis) && !/^\w\w+:/.test(address);
  if (isPath || String(address).startsWith("file:")) {
    // Through a variable, so that bundlers for the browser leave it alone.
    const files = "node:fs/promises";
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ files)).readFile(
      isPath ? address : new URL(address),
    );
  }
  const response = await fetch(address);
  if (!response.ok) throw new Error(`status ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

async function download(address: URL | string): Promise<BufferSource> {
  try {
    const bytes = await read(address);
    if (MAGIC.every((byte, index) => bytes[index] === byte)) return bytes;
    throw new Error("what came is no WebAssembly module; give Ludo.load the address of ludo.wasm");
  } catch (cause) {
    throw new LudoError(`cannot load ${address}: ${(cause as Error).message}`, { code: "download", cause });
  }
}

export async function instantiate(wasm: URL | string | BufferSource): Promise<WebAssembly.Instance> {
  const bytes = wasm instanceof URL || typeof wasm === "string" ? await download(wasm) : wasm;
  if (!ArrayBuffer.isView(bytes) && !(bytes instanceof ArrayBuffer)) {
    throw new LudoError("the engine is loaded from the address of ludo.wasm, or from its bytes");
  }
  try {
    return (await WebAssembly.instantiate(bytes, { clock: { milliseconds: (): number => performance.now() } }))
      .instance;
  } catch (cause) {
    const message = `cannot start the engine; it needs a whole ludo.wasm, and WebAssembly with SIMD: ${cause}`;
    throw new LudoError(message, { code: "unsupported", cause });
  }
}
