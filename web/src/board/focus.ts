// Keeping the keyboard's focus in the game while the moves come and go.

import { byId } from "./dom.js";

/** Where the focus waits between moves. An online table has no Roll. */
export function restingPlace(): HTMLElement {
  return byId("roll")?.offsetParent ? byId("roll") : byId("status");
}

/** Replaces the moves' buttons. If the focus was with the game, it goes to what the person does next. */
export function replaceMoves(buttons: HTMLElement[], isChoice: boolean): void {
  const moves = byId("moves");
  const rest = restingPlace();
  const focused = document.activeElement as HTMLElement;
  const wasOnAMove = moves.contains(focused);
  moves.replaceChildren(...buttons);
  if (isChoice && (wasOnAMove || focused === rest || focused === byId("status"))) {
    const same = buttons.find(({ dataset }) => wasOnAMove && dataset.piece === focused.dataset.piece);
    (same ?? buttons[0]).focus({ preventScroll: true });
  } else if (wasOnAMove) {
    rest.focus({ preventScroll: true });
  }
}

/** A button that is `disabled` would drop the focus. Whatever it does must check for itself that it may. */
export function setAvailable(id: string, isAvailable: boolean): void {
  byId(id).setAttribute("aria-disabled", String(!isAvailable));
}
