// The dialog for a new game.

import { type GameRecord, LEVELS, type Ludo, type RuleOptions, type Rules } from "../index.js";
import { byId, html } from "./dom.js";
import { dropped, seatName } from "./evaluators.js";
import { COLOURS, capitalised, cornerOf, NETWORK, PERSON } from "./game.js";

const PRESETS = ["classic", "stars", "casual"] as const;

export function randomSeed(): number {
  return Math.floor(Math.random() * 2 ** 32);
}

function field(name: string): HTMLInputElement {
  return byId<HTMLFormElement>("setup-form").elements.namedItem(name) as HTMLInputElement;
}

function writeRules(rules: RuleOptions): void {
  for (const [key, value] of Object.entries(rules)) {
    if (typeof value === "boolean") field(key).checked = value;
    else field(key).value = String(value);
  }
}

function readRules(ludo: Ludo): RuleOptions {
  const read = ([key, usual]: [string, unknown]): [string, unknown] => {
    if (typeof usual === "boolean") return [key, field(key).checked];
    return [key, typeof usual === "number" ? Number(field(key).value) : field(key).value];
  };
  return ludo.rules(Object.fromEntries(Object.entries(ludo.rules()).map(read)));
}

function readSeats(): string[] {
  return [...byId("seats").querySelectorAll("select")].map((select) => select.value);
}

function writeSeats(players: number, wanted: string[]): void {
  const choices = [
    PERSON,
    ...LEVELS,
    NETWORK,
    ...[...dropped].filter(([, file]) => file.players === players).map(([key]) => key),
  ];
  const seat = (_: unknown, index: number): HTMLElement => {
    const select = html(
      "select",
      { name: `seat${index}` },
      ...choices.map((value) => html("option", { value }, seatName(value))),
    );
    select.value = choices.includes(wanted[index]) ? wanted[index] : NETWORK;
    return html("label", {}, capitalised(COLOURS[cornerOf(players, index)]), select);
  };
  field("players").value = String(players);
  byId("seats").replaceChildren(...Array.from({ length: players }, seat));
}

/** Opens the dialog on these choices; `onStart` gets the game if one is started. */
export function openSetup(ludo: Ludo, seats: string[], rules: RuleOptions, onStart: (game: GameRecord) => void): void {
  const [dialog, form] = [byId<HTMLDialogElement>("setup"), byId<HTMLFormElement>("setup-form")];
  // The length of the game is a choice apart from the preset.
  const withLength = (preset: Rules): RuleOptions => ({
    ...ludo.rules(preset),
    pieces: Number(field("pieces").value),
    play_on: field("play_on").checked,
  });
  const namePreset = (): void => {
    field("preset").value =
      PRESETS.find((preset) => JSON.stringify(withLength(preset)) === JSON.stringify(readRules(ludo))) ?? "custom";
  };
  writeSeats(seats.length, seats);
  writeRules(rules);
  namePreset();
  form.onchange = ({ target }): void => {
    if (target === field("players")) writeSeats(Number(field("players").value), readSeats());
    else if (target === field("preset")) writeRules(withLength(field("preset").value as Rules));
    else namePreset();
  };
  form.onsubmit = (): void => {
    const seed = field("seed").value === "" ? randomSeed() : Number(field("seed").value);
    onStart({ rules: readRules(ludo), agents: readSeats(), seed, moves: [] });
  };
  byId("cancel").onclick = (): void => dialog.close();
  dialog.showModal();
}
