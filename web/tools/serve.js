// Serves web/dist on this machine only.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";

const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
};
const ROOT = new URL("../dist/", import.meta.url);

/** Resolves to the server once it listens. Port 0 takes any free one. */
export function serve(port) {
  const server = createServer(async (request, response) => {
    try {
      const { pathname } = new URL(request.url, "http://localhost");
      const file = new URL(pathname === "/" ? "index.html" : `.${pathname}`, ROOT);
      if (!file.href.startsWith(ROOT.href)) throw new Error("outside the folder");
      const body = await readFile(file);
      response
        .writeHead(200, { "content-type": TYPES[extname(file.pathname)] ?? "application/octet-stream" })
        .end(body);
    } catch {
      response.writeHead(404).end("not found");
    }
  });
  return new Promise((resolve, reject) => server.on("error", reject).listen(port, "127.0.0.1", () => resolve(server)));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const server = await serve(Number(process.env.PORT ?? 8000)).catch(() => serve(0));
  console.log(`The board is at http://127.0.0.1:${server.address().port}/ (Ctrl-C stops it)`);
}
