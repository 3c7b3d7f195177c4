// The keyboard.

import { byId } from "./dom.js";
import { restingPlace } from "./focus.js";
import { say } from "./speech.js";

const BUTTONS: Record<string, string> = {
  r: "roll",
  " ": "roll",
  h: "hint",
  u: "undo",
  f: "fast",
  n: "new",
  m: "next-mistake",
  arrowleft: "earlier",
  arrowright: "later",
};

function buttonFor(key: string): HTMLElement | null {
  // A game that has just ended lists its mistakes in place of moves.
  const worstMistake = key === "m" ? document.querySelector<HTMLElement>("#moves .mistake") : null;
  return worstMistake ?? (Object.hasOwn(BUTTONS, key) ? byId(BUTTONS[key]) : null);
}

/** Each key presses its button, if that is shown. The digits pick a piece, and P reads out the position. */
export function listenToKeys(onPick: (piece: number) => void): void {
  // Space belongs to a control that was reached with Tab, and not to one that was last clicked.
  let isTabbing = false;
  let hasTakenSpace = false;
  document.addEventListener("pointerdown", () => {
    isTabbing = false;
  });
  document.onkeydown = (event): void => {
    const key = event.key.toLowerCase();
    const target = event.target as HTMLElement;
    isTabbing ||= key === "tab";
    hasTakenSpace = false;
    // The focus goes from Roll to the first move, which a key that is held down would play.
    if (event.repeat && /^(enter| |[1-4])$/.test(key) && !target.matches("input")) {
      event.preventDefault();
      return;
    }
    const isControlsOwn =
      (key === " " && isTabbing && target !== document.body) || target.matches("select, input:not([type=checkbox])");
    if (event.ctrlKey || event.metaKey || event.altKey || isControlsOwn || document.querySelector("dialog[open]"))
      return;
    const button = buttonFor(key);
    const isShortcut = button !== null || /^[1-4]$/.test(key);
    if (isShortcut && target === document.body) restingPlace().focus({ preventScroll: true });
    if (/^[1-4]$/.test(key)) onPick(Number(key) - 1);
    else if (key === "p") say(...[...byId("whereabouts").children].map((line) => line.textContent));
    else if (button?.offsetParent) button.click();
    else return;
    hasTakenSpace = key === " ";
    event.preventDefault();
  };
  // Space presses the focused control when it is let go.
  document.onkeyup = (event): void => {
    if (hasTakenSpace && event.key === " ") event.preventDefault();
  };
}
