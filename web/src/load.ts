// Getting the WebAssembly module, from wherever a bundler or a server has put it.

import { LudoError, type WasmSource } from "./types.js";

const MAGIC = [0, 0x61, 0x73, 0x6d];

async function defaultAddress(): Promise<URL | string> {
  // Vite's dev server moves a package's code into its cache, and leaves the package's other files behind. Only the
  // server knows where those are, which in a workspace may be above its root.
  const [server, inCache] = import.meta.url.split(/(?:\/@fs\/.*)?\/node_modules\/\.vite\//);
  if (inCache === undefined) return new URL("./ludo.wasm", import.meta.url);
  const asset = `${server}/@id/ludo-rl/ludo.wasm?import&url`;
  return (await import(/* webpackIgnore: true */ /* @vite-ignore */ asset)).default;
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

export async function instantiate(source?: WasmSource): Promise<WebAssembly.Instance> {
  const wasm = source === undefined ? await defaultAddress() : source;
  const bytes = wasm instanceof URL || typeof wasm === "string" ? await download(wasm) : wasm;
  if (!ArrayBuffer.isView(bytes) && !(bytes instanceof ArrayBuffer)) {
    throw new LudoError("the engine is loaded from the address of ludo.wasm, or from its bytes");
  }
  try {
    return (
      await WebAssembly.instantiate(bytes as BufferSource, { clock: { milliseconds: (): number => performance.now() } })
    ).instance;
  } catch (cause) {
    const message = `cannot start the engine; it needs a whole ludo.wasm, and WebAssembly with SIMD: ${cause}`;
    throw new LudoError(message, { code: "unsupported", cause });
  }
}
