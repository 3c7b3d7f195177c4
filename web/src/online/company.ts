// The list of who is at the table, with what can be done about each seat.

import { byId, html } from "../board/dom.js";
import { capitalised, type Game } from "../board/game.js";
import { seatOptions } from "../board/game-form.js";
import { sideIcon } from "../board/panel.js";
import { COMPUTERS, seatName } from "../board/seats.js";
import type { Company, Seat } from "./protocol.js";

export interface Viewer {
  name: string;
  stage: "waiting" | "playing" | "over";
  send: (action: object) => void;
}

/** As records name it. */
export function seatLabel({ kind, name }: Seat): string {
  return kind === "agent" ? String(name) : `${kind}:${name ?? "open seat"}`;
}

export function seatOf(name: string, { seats }: Company): number {
  return seats.findIndex((seat) => seat.kind !== "agent" && seat.name === name);
}

function presence({ kind, name, connected, away }: Seat): HTMLElement[] {
  if (name === null) return [];
  const words = kind === "agent" ? "computer" : connected ? (away ? "idle" : "here") : "not connected";
  return [html("span", { class: away ? "presence away" : "presence" }, words)];
}

function controls(seat: Seat, index: number, company: Company, { name, stage, send }: Viewer): HTMLElement[] {
  const found: HTMLElement[] = [];
  if (stage === "waiting" && seat.kind === "person" && (seat.name === null || seat.name === name)) {
    const button = html("button", { type: "button" }, seat.name === null ? "Sit here" : "Just watch");
    button.onclick = (): void => send({ type: "sit", seat: seat.name === null ? index : null });
    found.push(button);
  }
  if (stage !== "over" && company.host === name && seat.away) {
    const label = stage === "waiting" ? "Seat a computer…" : "Hand over; it will not count…";
    const menu = html("select", { "aria-label": label }, html("option", {}, label), ...seatOptions(COMPUTERS));
    menu.onchange = (): void => send({ type: "hand_over", seat: index, agent: menu.value });
    found.push(menu);
  }
  return found;
}

export function showCompany(game: Game, company: Company, viewer: Viewer): void {
  const row = (seat: Seat, index: number): HTMLElement => {
    const isMember = (name: string | null): boolean => name !== null && seatOf(name, company) === index;
    const roles = [...(isMember(viewer.name) ? ["you"] : []), ...(isMember(company.host) ? ["host"] : [])];
    const name = html("bdi", {}, seatName(seatLabel(seat)));
    const who = html("span", { class: "who" }, `${capitalised(game.colour(index))}: `, name);
    if (roles.length > 0) who.append(` (${roles.join(", ")})`);
    const parts = [sideIcon(game, index), who, ...presence(seat), ...controls(seat, index, company, viewer)];
    return html("li", { class: game.colour(index) }, ...parts);
  };
  byId("company").replaceChildren(...company.seats.map(row));
  byId("watchers").textContent = company.watchers.length > 0 ? `Watching: ${company.watchers.join(", ")}` : "";
}

/** Apart from the list, since drawing that anew at each roll would close an open menu. */
export function markTurn(seat: number | undefined): void {
  for (const [index, row] of [...byId("company").children].entries()) {
    row.setAttribute("aria-current", String(index === seat));
  }
}
