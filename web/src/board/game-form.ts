// The fields that choose a game's rules and seats, for a game on this page or at an online table.

import type { Ludo, RuleChoices, RuleOptions, Rules } from "../index.js";
import { byId, html, messageOf } from "./dom.js";
import { COLOURS, capitalised, cornersOf, NETWORK } from "./game.js";
import { seatName } from "./seats.js";

/** These have a field of their own, outside the list of options. */
const LENGTH_OPTIONS = ["pieces", "play_on"];

/** Options as a form has them, which may clash. */
type Settings = { [name in keyof RuleOptions]?: unknown };

export function field(name: string): HTMLInputElement {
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
      const select = html("select", { name }, ...values.map(choice));
      return html("label", {}, title, select, html("small", { id: `meaning-${name}` }));
    });
  // Menus first, so that they line up.
  byId("options").replaceChildren(...labels.sort((a, b) => a.classList.length - b.classList.length));
  field("preset").replaceChildren(...presets.map(choice), html("option", { value: "custom", disabled: "" }, "Custom"));
}

function writeRules(ludo: Ludo, rules: RuleOptions): void {
  for (const { name, classic } of ludo.ruleChoices().options) {
    const value: unknown = rules[name] ?? classic;
    // A list of steps is not in the menu, until rules bring one.
    if (Array.isArray(value)) field(name).append(html("option", { value: String(value) }, `Steps ${value.join(", ")}`));
    if (typeof value === "boolean") field(name).checked = value;
    else field(name).value = String(value);
  }
}

/** Throws if the options clash with each other or with the player count. */
export function readRules(ludo: Ludo): RuleOptions {
  const read = ({ name, values }: RuleChoices["options"][number]): [string, unknown] => {
    if (typeof values[0] === "boolean") return [name, field(name).checked];
    return [name, values.find((value) => String(value) === field(name).value) ?? field(name).value];
  };
  const rules = ludo.rules(Object.fromEntries(ludo.ruleChoices().options.map(read)));
  ludo.start(Number(field("players").value), 0, rules);
  return rules;
}

export function readSeats(): string[] {
  return [...byId("seats").querySelectorAll("select")].map((select) => select.value);
}

function menuName(seat: string): string {
  return seat === NETWORK ? "Skill 10" : seatName(seat);
}

/** How `rules` differ from classic, but for the length of the game. An option that is left out is as in classic. */
export function rulesInWords(ludo: Ludo, rules: Settings): string {
  const differences = ludo.ruleChoices().options.flatMap(({ name, meaning, values, value_meanings, classic }) => {
    const setting = String(rules[name] ?? classic);
    if (LENGTH_OPTIONS.includes(name) || setting === String(classic)) return [];
    const own = value_meanings[values.map(String).indexOf(setting)];
    return own ?? (typeof values[0] === "boolean" ? meaning : `${meaning.replace(/\.$/, "")}: ${setting}.`);
  });
  return differences.join(" ") || "No square is safe, and two pieces make a wall.";
}

/** Says what each menu's setting means, and how the rules differ from classic. */
function explainRules(ludo: Ludo): void {
  const settings: Settings = {};
  for (const { name, meaning, values, value_meanings } of ludo.ruleChoices().options) {
    const isSwitch = typeof values[0] === "boolean";
    settings[name] = isSwitch ? field(name).checked : field(name).value;
    if (isSwitch || LENGTH_OPTIONS.includes(name)) continue;
    byId(`meaning-${name}`).textContent = value_meanings[values.map(String).indexOf(field(name).value)] ?? meaning;
  }
  byId("rules-meaning").textContent = rulesInWords(ludo, settings);
}

/** The options of a menu of seats. */
export function seatOptions(choices: string[]): HTMLElement[] {
  const option = (value: string): HTMLElement => html("option", { value }, menuName(value));
  return [
    ...choices.filter((seat) => !seat.startsWith(NETWORK)).map(option),
    html("optgroup", { label: "Network" }, ...choices.filter((seat) => seat.startsWith(NETWORK)).map(option)),
  ];
}

function writeSeats(players: number, wanted: string[], choices: string[]): void {
  const seat = (_: unknown, index: number): HTMLElement => {
    const select = html("select", { name: `seat${index}` }, ...seatOptions(choices));
    select.value = choices.includes(wanted[index]) ? wanted[index] : NETWORK;
    return html("label", {}, capitalised(COLOURS[cornersOf(players, field("adjacent").checked)[index]]), select);
  };
  field("players").value = String(players);
  byId("seats").replaceChildren(...Array.from({ length: players }, seat));
}

export interface GameForm {
  seats: string[];
  rules: RuleOptions;
  /** What can sit in a seat. */
  choicesFor: (players: number) => string[];
  /** Called after each change, with the rules or else why they cannot be played. */
  onChange: (rules: RuleOptions | undefined, clash: string) => void;
}

/** Fills the form, and keeps its fields in step with each other. Returns a function that checks it again. */
export function bindGameForm(ludo: Ludo, { seats, rules, choicesFor, onChange }: GameForm): () => void {
  // The length of the game is a choice apart from the preset.
  const withLength = (preset: Rules): RuleOptions => ({
    ...ludo.rules(preset),
    pieces: Number(field("pieces").value),
    play_on: field("play_on").checked,
  });
  const check = (): void => {
    explainRules(ludo);
    try {
      const chosen = readRules(ludo);
      const isChosen = (preset: Rules): boolean =>
        JSON.stringify(ludo.rules(withLength(preset))) === JSON.stringify(chosen);
      field("preset").value = ludo.ruleChoices().presets.find(isChosen) ?? "custom";
      const lacksNetwork = ludo.nearestNetwork(Number(field("players").value), chosen) === null;
      const isWanted = readSeats().some((seat) => seat.startsWith(NETWORK));
      onChange(
        chosen,
        lacksNetwork && isWanted ? "The network does not know this board. Give its seats to others." : "",
      );
    } catch (error) {
      field("preset").value = "custom";
      onChange(undefined, messageOf(error));
    }
  };
  addFields(ludo);
  writeRules(ludo, rules);
  writeSeats(seats.length, seats, choicesFor(seats.length));
  check();
  byId("setup-form").onchange = ({ target }): void => {
    if (target === field("preset")) writeRules(ludo, withLength(field("preset").value as Rules));
    if (target === field("teams") && field("teams").checked) field("players").value = "4";
    const players = Number(field("players").value);
    if (!byId("seats").contains(target as Node)) writeSeats(players, readSeats(), choicesFor(players));
    check();
  };
  return check;
}

/** Shows why the form cannot be sent. With no text, it can. */
export function showClash(clash: string): void {
  byId("setup-error").textContent = clash;
  byId("setup-error").hidden = clash === "";
  byId<HTMLButtonElement>("start").disabled = clash !== "";
}
