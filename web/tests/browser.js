import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** The Chromium on the PATH, or the one that CHROMIUM names. */
export function launch() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const places = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? places.find(existsSync), args: ["--disable-quic"] });
}
