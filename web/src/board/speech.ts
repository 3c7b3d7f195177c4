// What a screen reader is told as the game goes on.

import { byId, html } from "./dom.js";

const LINES_KEPT = 20;

/** Has each line read out, after those that are still waiting. */
export function say(...lines: string[]): void {
  const log = byId("speech");
  log.append(...lines.filter((line) => line !== "").map((line) => html("p", {}, line)));
  while (log.childElementCount > LINES_KEPT) log.firstChild?.remove();
}
