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

/** A way out that a notice offers. */
export interface Remedy {
  label: string;
  run: () => void;
}

/** Shows a message over the board until it is dismissed or replaced. No text hides it. */
export function notify(text: string, remedy?: Remedy): void {
  byId("notice-text").textContent = text;
  byId("notice").hidden = text === "";
  byId("remedy").hidden = remedy === undefined;
  byId("remedy").textContent = remedy?.label ?? "";
  // Dismissing would lose the only way on.
  byId("dismiss").hidden = remedy !== undefined && document.body.dataset.waiting === "stuck";
  byId("remedy").onclick = (): void => {
    notify("");
    remedy?.run();
  };
  byId("dismiss").onclick = (): void => notify("");
}

/** Hides a notice that only informed, once the person has gone on. */
export function clearOldNews(): void {
  if (byId("remedy").hidden) notify("");
}

export function percent(chance: number, digits = 0): string {
  return `${(100 * chance).toFixed(digits)}%`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
