import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));
export const BUILT = join(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), "release");
const LUDO = join(BUILT, "ludo");

export const shipped = (name) => readFileSync(join(ROOT, "checkpoints", `${name}.safetensors`));

/** Runs the native command. */
export function ludo(words, input = "") {
  return execFileSync(LUDO, words, { input, encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" });
}

/** The native engine's answer to each request. */
export function engine(requests) {
  const lines = ludo(["engine"], requests.map((request) => JSON.stringify(request)).join("\n"));
  return lines.trim().split("\n").map(JSON.parse);
}

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "ludo-web-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A project with the packed package installed in it. */
export function projectWithPackage() {
  const folder = scratchFolder();
  const npm = (words, cwd) => execFileSync("npm", words, { cwd, encoding: "utf8", stdio: "pipe" });
  const packed = npm(["pack", "--pack-destination", folder], join(ROOT, "web")).trim();
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  npm(["install", "--offline", "--no-audit", "--no-fund", `./${packed}`], folder);
  return folder;
}
