// The keyboard.

import { byId } from "./dom.js";

const BUTTONS: Record<string, string> = {
  r: "roll",
  " ": "roll",
  h: "hint",
  u: "undo",
  f: "fast",
  n: "new",
  arrowleft: "earlier",
  arrowright: "later",
};

/** Each key presses its button, if that is shown. The digits pick a piece. */
export function listenToKeys(onPick: (piece: number) => void): void {
  // Space belongs to a control that was reached with Tab, and not to one that was last clicked.
  let isTabbing = false;
  document.addEventListener("pointerdown", () => {
    isTabbing = false;
  });
  document.onkeydown = (event): void => {
    const key = event.key.toLowerCase();
    const target = event.target as HTMLElement;
    isTabbing ||= key === "tab";
    const isControlsOwn =
      (key === " " && isTabbing && target !== document.body) || target.matches("dialog *, input:not([type=checkbox])");
    if (event.ctrlKey || event.metaKey || event.altKey || isControlsOwn) return;
    const button = Object.hasOwn(BUTTONS, key) ? byId(BUTTONS[key]) : null;
    if (/^[1-4]$/.test(key)) onPick(Number(key) - 1);
    else if (button?.offsetParent) button.click();
    else return;
    if (key === " ") target.blur();
    event.preventDefault();
  };
}
