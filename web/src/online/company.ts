// The list of who is at the table, with what can be done about each seat.

import { byId, html } from "../board/dom.js";
import { capitalised, type Game, PERSON } from "../board/game.js";
import { seatOptions } from "../board/game-form.js";
import { sideIcon } from "../board/panel.js";
import { BOT, COMPUTERS } from "../board/seats.js";
import { countdown } from "./clock.js";
import { taggedName } from "./names.js";
import { copyable } from "./own.js";
import type { Company, Seat } from "./protocol.js";

export type Stage = "waiting" | "playing" | "over";

export interface Viewer {
  name: string;
  stage: Stage;
  link: string;
  hasPassword: boolean;
  send: (action: object) => void;
}

export function seatOf(name: string, { seats }: Company): number {
  return seats.findIndex((seat) => seat.kind !== "agent" && seat.name === name);
}

function whereabouts({ kind, connected, awaited, away, resigned }: Seat, stage: Stage): string {
  if (kind === "agent") return "computer";
  if (resigned) return "has left";
  if (awaited) return "has not come yet";
  if (away) return stage === "waiting" ? "gone" : "out of time";
  return connected ? "here" : "not connected";
}

function presence(seat: Seat, stage: Stage, heardAt: number): HTMLElement[] {
  if (seat.name === null) return [];
  const isMissed = seat.away || !seat.connected;
  const words = html("span", { class: isMissed ? "presence away" : "presence" }, whereabouts(seat, stage));
  if (stage === "waiting" && seat.time_left_ms !== null) {
    words.append(", seat kept for ", countdown(heardAt + seat.time_left_ms));
  }
  return [words];
}

function sitButton(seat: Seat, index: number, { name, send }: Viewer): HTMLElement[] {
  if (seat.kind !== "person" || (seat.name !== null && seat.name !== name)) return [];
  const button = html("button", { type: "button" }, seat.name === null ? "Sit here" : "Just watch");
  button.onclick = (): void => send({ type: "sit", seat: seat.name === null ? index : null });
  return [button];
}

/** The menu only chooses. An arrow key changes a closed menu, and must not give a seat away. */
function handOverForm(index: number, colour: string, { send }: Viewer): HTMLElement {
  const label = `Who else takes the ${colour} seat`;
  const id = `successor-${index}`;
  const menu = html("select", { id, "aria-label": label }, ...seatOptions([PERSON, BOT, ...COMPUTERS]));
  menu.value = byId<HTMLSelectElement>(id)?.value ?? "medium";
  const button = html("button", { type: "button", class: "hand-over" }, "Change seat");
  button.onclick = (): void => send({ type: "hand_over", seat: index, agent: menu.value });
  return html("div", { class: "controls" }, menu, button);
}

function botHelp({ name }: Seat, { link, hasPassword }: Viewer): HTMLElement[] {
  // The example's key follows from its name, so a seat that is kept needs the same one. Shells read other signs differently.
  const isPlain = name !== null && /^[\p{L}\p{N}][\p{L}\p{N} _.-]*$/u.test(name);
  const words = [`python python/examples/online_bot.py ${link} expert`, `--name "${isPlain ? name : "Mine"}"`];
  const botCommand = [...words, ...(hasPassword ? ["--password PASSWORD"] : [])].join(" ");
  return [
    html(
      "small",
      {},
      "To connect a bot, run this in a copy of Ludo RL, with its Python package and websockets installed.",
    ),
    html("div", { class: "controls" }, ...copyable(botCommand, { "aria-label": "The command that seats a bot" })),
  ];
}

/** `heardAt` is when `company` came. */
export function showCompany(game: Game, company: Company, heardAt: number, viewer: Viewer): void {
  const row = (seat: Seat, index: number): HTMLElement => {
    const colour = game.colour(index);
    const isMember = (name: string | null): boolean => name !== null && seatOf(name, company) === index;
    const roles = [...(isMember(viewer.name) ? ["you"] : []), ...(isMember(company.host) ? ["host"] : [])];
    const name = seat.name === null ? [`open to a ${seat.kind}`] : taggedName(seat);
    const who = html("span", { class: "who" }, `${capitalised(colour)}: `, ...name);
    if (roles.length > 0) who.append(` (${roles.join(", ")})`);
    const item = html("li", { class: colour }, sideIcon(game, index), who, ...presence(seat, viewer.stage, heardAt));
    if (viewer.stage !== "waiting") return item;
    item.append(...sitButton(seat, index, viewer));
    if (seat.kind === "bot" && !seat.connected) item.append(...botHelp(seat, viewer));
    if (company.host === viewer.name && seat.away) item.append(handOverForm(index, colour, viewer));
    return item;
  };
  byId("company").replaceChildren(...company.seats.map(row));
  const watchers = company.watchers.map((name) => (name === viewer.name ? `${name} (you)` : name));
  byId("watchers").textContent = watchers.length > 0 ? `Watching: ${watchers.join(", ")}` : "";
}

/** Apart from the list, since drawing that anew at each roll would close an open menu. */
export function markTurn(seat: number | undefined): void {
  for (const [index, row] of [...byId("company").children].entries()) {
    row.setAttribute("aria-current", String(index === seat));
  }
}
