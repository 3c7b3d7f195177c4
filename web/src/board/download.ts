// Fetching the engine and the networks, so that a failure says what went wrong and nothing waits for ever.

import { messageOf, type Progress } from "./dom.js";

const STALL_SECONDS = 10;

type OnProgress = (progress: Progress) => void;

/** The bytes at `address`. It may take any time, as long as they keep coming. */
export async function download(address: URL, what: string, onProgress: OnProgress): Promise<ArrayBuffer> {
  const stalling = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let bytes = 0;
  const expectMore = (): void => {
    onProgress({ what, bytes });
    clearTimeout(timer);
    timer = setTimeout(() => stalling.abort(), 1000 * STALL_SECONDS);
  };
  try {
    expectMore();
    const response = await fetch(address, { signal: stalling.signal });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    if (response.headers.get("content-type")?.includes("html")) throw new Error("the server sent a page instead");
    const watch = new TransformStream({
      transform(chunk, stream): void {
        bytes += chunk.length;
        expectMore();
        stream.enqueue(chunk);
      },
    });
    return await new Response(response.body?.pipeThrough(watch)).arrayBuffer();
  } catch (error) {
    const cause = stalling.signal.aborted ? `nothing came for ${STALL_SECONDS} seconds` : messageOf(error);
    throw new Error(`${what} could not be downloaded from ${address.pathname} (${cause})`);
  } finally {
    clearTimeout(timer);
    onProgress({ what });
  }
}

export function downloadEngine(onProgress: OnProgress): Promise<ArrayBuffer> {
  return download(new URL("../ludo.wasm", import.meta.url), "the engine", onProgress);
}
