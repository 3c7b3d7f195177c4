// The dialog for a new game.

import { type GameRecord, LEVELS, type Ludo, type RuleChoices, type RuleOptions, type Rules } from "../index.js";
import { byId, html, messageOf } from "./dom.js";
import { dropped, seatName } from "./evaluators.js";
import { COLOURS, capitalised, cornersOf, NETWORK, PERSON } from "./game.js";

/** These have a field of their own, outside the list of options. */
const LENGTH_OPTIONS = ["pieces", "play_on"];

export function randomSeed(): number {
  return Math.floor(Math.random() * 2 ** 32);
}

function field(name: string): HTMLInputElement {
  return byId<HTMLFormElement>("setup-form").elements.namedItem(name) as HTMLInputElement;
}

/** Makes a field for each option and preset that the engine lists. */
function addFields(ludo: Ludo): void {
  const { options, presets } = ludo.ruleChoices();
  const choice = (value: unknown): HTMLElement => html("option", { value: String(value) }, capitalised(String(value)));
  const labels = options
    .filter(({ name }) => !LENGTH_OPTIONS.includes(name))
    .map(({ name, meaning, values }) => {
      if (typeof values[0] === "boolean") {
        return html("label", { class: "check" }, html("input", { type: "checkbox", name }), ` ${meaning}`);
      }
      const title = capitalised(name.replaceAll("_", " "));
      return html("label", { title: meaning }, title, html("select", { name }, ...values.map(choice)));
    });
  // Menus first, so that they line up.
  byId("options").replaceChildren(...labels.sort((a, b) => a.classList.length - b.classList.length));
  field("preset").replaceChildren(...presets.map(choice), html("option", { value: "custom", disabled: "" }, "Custom"));
}

function writeRules(ludo: Ludo, rules: RuleOptions): void {
  for (const { name, values } of ludo.ruleChoices().options) {
    const value = rules[name] ?? values[0];
    if (typeof value === "boolean") field(name).checked = value;
    else field(name).value = String(value);
  }
}

/** Throws if the options clash with each other or with the player count. */
function readRules(ludo: Ludo): RuleOptions {
  const read = ({ name, values }: RuleChoices["options"][number]): [string, unknown] => {
    if (typeof values[0] === "boolean") return [name, field(name).checked];
    return [name, values.find((value) => String(value) === field(name).value)];
  };
  const rules = ludo.rules(Object.fromEntries(ludo.ruleChoices().options.map(read)));
  ludo.start(Number(field("players").value), 0, rules);
  return rules;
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
    return html("label", {}, capitalised(COLOURS[cornersOf(players, field("adjacent").checked)[index]]), select);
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
  const check = (): void => {
    let clash = "";
    try {
      const chosen = JSON.stringify(readRules(ludo));
      const isChosen = (preset: Rules): boolean => JSON.stringify(ludo.rules(withLength(preset))) === chosen;
      field("preset").value = ludo.ruleChoices().presets.find(isChosen) ?? "custom";
    } catch (error) {
      clash = messageOf(error);
      field("preset").value = "custom";
    }
    byId("setup-error").textContent = clash;
    byId("setup-error").hidden = clash === "";
    byId<HTMLButtonElement>("start").disabled = clash !== "";
  };
  addFields(ludo);
  writeRules(ludo, rules);
  writeSeats(seats.length, seats);
  check();
  form.onchange = ({ target }): void => {
    if (target === field("preset")) writeRules(ludo, withLength(field("preset").value as Rules));
    if (target === field("teams") && field("teams").checked) field("players").value = "4";
    if (!byId("seats").contains(target as Node)) writeSeats(Number(field("players").value), readSeats());
    check();
  };
  form.onsubmit = (): void => {
    const seed = field("seed").value === "" ? randomSeed() : Number(field("seed").value);
    onStart({ rules: readRules(ludo), agents: readSeats(), seed, moves: [] });
  };
  byId("cancel").onclick = (): void => dialog.close();
  dialog.showModal();
}
