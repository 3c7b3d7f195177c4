// Players in words.

import { html } from "../board/dom.js";
import { seatName } from "../board/seats.js";
import type { Player } from "./protocol.js";

/** As records name it. */
export function recordLabel({ kind, name }: Player): string {
  return kind === "agent" ? String(name) : `${kind}:${name ?? "open seat"}`;
}

export function playerName({ kind, name }: Player): string {
  if (name === null) return `a ${kind}`;
  if (kind === "agent") return seatName(name);
  return kind === "bot" ? `the bot ${name}` : name;
}

/** With the tag that tells two players of one name apart. */
export function taggedName(player: Player): (HTMLElement | string)[] {
  const name = html("bdi", {}, playerName(player));
  return player.tag === null ? [name] : [name, " ", html("span", { class: "tag" }, `#${player.tag}`)];
}

export function listed(items: string[]): string {
  return new Intl.ListFormat("en-GB").format(items);
}

/** Such as "Medium and 2 people". */
export function opponentsInWords(opponents: Player[]): string {
  const people = opponents.filter(({ kind }) => kind === "person").length;
  const others = opponents.filter(({ kind }) => kind !== "person");
  const names = others.map((other) => playerName(other) + (other.tag === null ? "" : ` #${other.tag}`));
  return listed([...names, ...(people === 0 ? [] : [people === 1 ? "a person" : `${people} people`])]);
}
