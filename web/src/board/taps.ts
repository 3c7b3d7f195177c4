// A double tap does one thing.

export const DOUBLE_TAP_MILLISECONDS = 400;
const DOUBLE_TAP_PIXELS = 24;

/** Drops the second tap of a double tap, if the first has put something else under the finger. */
export function ignoreSecondTaps(): void {
  let first: { event: MouseEvent; control: Element | null } | undefined;
  const onClick = (event: MouseEvent): void => {
    // A key's click has no count.
    if (event.detail === 0) return;
    const target = event.target as Element;
    const control = target.closest("label") ?? target.closest("button, a, input, select, summary");
    const isSoon = first !== undefined && event.timeStamp - first.event.timeStamp < DOUBLE_TAP_MILLISECONDS;
    const gap = first && Math.hypot(event.clientX - first.event.clientX, event.clientY - first.event.clientY);
    // The board is no control, and changes at every tap.
    const isSameControl = control !== null && control === first?.control;
    if (isSoon && Number(gap) < DOUBLE_TAP_PIXELS && !isSameControl) {
      event.stopPropagation();
      event.preventDefault();
    } else {
      first = { event, control };
    }
  };
  document.addEventListener("click", onClick, { capture: true });
}
