// Counting down the time that a player has left.

import { html } from "../board/dom.js";

const TICK_MS = 250;

/** Such as "1:05". */
function minutesAndSeconds(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

function tick(clock: HTMLElement): HTMLElement {
  const seconds = Math.ceil((Number(clock.dataset.deadline) - Date.now()) / 1000);
  clock.textContent = minutesAndSeconds(Math.max(0, seconds));
  return clock;
}

/** An element that shows the time until `deadline`, a moment on this device's clock. */
export function countdown(deadline: number): HTMLElement {
  return tick(html("span", { role: "timer", "data-deadline": deadline }));
}

setInterval(() => document.querySelectorAll<HTMLElement>("[data-deadline]").forEach(tick), TICK_MS);
