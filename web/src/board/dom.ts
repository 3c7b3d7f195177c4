// Building elements. Text only ever goes in as text nodes, so names from files cannot become markup.

type Attributes = Record<string, string | number>;

function fill<T extends Element>(element: T, attributes: Attributes, children: (Node | string)[]): T {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

export function html<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<K extends keyof SVGElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: (Node | string)[]
): SVGElementTagNameMap[K] {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function byId<T extends Element = HTMLElement>(id: string): T {
  return document.querySelector(`#${id}`) as T;
}

/** Text for a screen reader alone. */
export function unseen(text: string): HTMLElement {
  return html("span", { class: "unseen" }, text);
}

/** A way out that a notice offers. */
export interface Remedy {
  label: string;
  run: () => void;
}

/** The text of the notice that is up. */
let standing = "";

/** An open dialog covers all that is outside it, so the notice goes in, and comes out again when that closes. */
export function raiseNotice(): void {
  const dialog = document.querySelector<HTMLDialogElement>("dialog[open]");
  const notice = byId("notice");
  if (dialog?.contains(notice) || (!dialog && notice.parentNode === document.body)) return;
  if (dialog) dialog.prepend(notice);
  else document.querySelector("header")?.after(notice);
  dialog?.addEventListener("close", raiseNotice, { once: true });
}

/** Shows a message over the board until it is dismissed or replaced. No text hides it. */
export function notify(text: string, remedy?: Remedy): void {
  raiseNotice();
  // While the game is stuck, the only way on stays with whatever else is said.
  if (text !== "" && !remedy && byId("dismiss").hidden) {
    byId("notice-text").textContent = `${standing}\n${text}`;
    return;
  }
  standing = text;
  byId("notice-text").textContent = text;
  byId("notice").hidden = text === "";
  byId("remedy").hidden = remedy === undefined;
  byId("remedy").textContent = remedy?.label ?? "";
  // Dismissing would lose the only way on.
  byId("dismiss").hidden = remedy !== undefined && document.body.dataset.waiting === "stuck";
  if (byId("dismiss").hidden) byId("remedy").focus({ preventScroll: true });
  const close = (): void => {
    clearNotice();
    // The button that had the focus is gone.
    byId("status").focus({ preventScroll: true });
  };
  byId("remedy").onclick = (): void => {
    close();
    remedy?.run();
  };
  byId("dismiss").onclick = close;
}

export function clearNotice(): void {
  notify("");
}

/** Hides a notice that only informed, once the person has gone on. */
export function clearOldNews(): void {
  if (byId("remedy").hidden) clearNotice();
}

/** How far a download has come. It has no `bytes` once it has ended, well or badly. */
export interface Progress {
  what: string;
  bytes?: number;
}

export function showProgress({ what, bytes }: Progress): void {
  const list = byId("downloads");
  const shown = [...list.children].find((line) => line.getAttribute("data-what") === what);
  if (bytes === undefined) {
    shown?.remove();
    return;
  }
  // A screen reader would read out every new figure.
  const figure = html("span", { "aria-hidden": "true" });
  const line = shown ?? list.appendChild(html("p", { "data-what": what }, `Downloading ${what}… `, figure));
  line.lastElementChild?.replaceChildren(`${Math.round(bytes / 1000)} KB`);
}

/** Hands the person a file. */
export function saveAs(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function percent(chance: number, digits = 0): string {
  return `${(100 * chance).toFixed(digits)}%`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
