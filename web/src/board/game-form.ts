// The form that chooses a game's rules and seats, for a game on this page or at an online table.

import type { Preset, RuleOptions } from "../index.js";
import { byId, html, messageOf } from "./dom.js";
import type { Engine } from "./engine.js";
import { readRulesFile } from "./files.js";
import { COLOURS, capitalised, cornersOf, NETWORK, TEAM_PLAYERS } from "./game.js";
import {
  explainSettings,
  field,
  isSwitch,
  optionField,
  readSettings,
  safeListField,
  settingInWords,
  writeSettings,
} from "./rule-fields.js";
import { type Option, presetOf, rulesSummary, type Settings, TABLE_OPTIONS, titleOf } from "./rule-names.js";
import { seatName } from "./seats.js";

const PLAYER_COUNTS = [2, 3, 4, 5, 6];
/** The setting of the menu of presets for any other rules. */
const CUSTOM = "custom";

function menu(title: string, name: string, choices: [value: string | number, text: string][]): HTMLElement {
  const options = choices.map(([value, text]) => html("option", { value }, text));
  return html("label", {}, title, html("select", { name }, ...options));
}

/** Makes a field for each option and preset that the engine lists. */
function addFields({ ludo }: Engine): void {
  const { options, presets } = ludo.ruleChoices();
  const isInFront = ({ name }: Option): boolean => TABLE_OPTIONS.includes(name) && name !== "adjacent";
  const inFront = options.filter(isInFront);
  const folded = options.filter((option) => !isInFront(option));
  const menus = (list: Option[]): HTMLElement[] => list.filter((option) => !isSwitch(option)).map(optionField);
  const switches = (list: Option[]): HTMLElement[] => list.filter(isSwitch).map(optionField);
  const fields = (...content: HTMLElement[]): HTMLElement => html("div", { class: "fields" }, ...content);
  const presetChoices = presets.map((preset): [string, string] => [preset, titleOf(preset)]);
  const playerChoices = PLAYER_COUNTS.map((count): [number, string] => [count, String(count)]);
  byId("game-fields").replaceChildren(
    html(
      "div",
      { class: "fields" },
      menu("Rules", "preset", [...presetChoices, [CUSTOM, "House rules"]]),
      html("button", { type: "button", id: "open-rules" }, "Open a rules file"),
      html("input", { type: "file", id: "rules-file", hidden: "" }),
    ),
    html("p", { id: "rules-meaning", "aria-live": "polite" }),
    fields(menu("Players", "players", playerChoices), ...menus(inFront), ...switches(inFront)),
    html("div", { class: "fields", id: "seats" }),
    html(
      "details",
      { id: "options" },
      html("summary", {}, "Change the rules"),
      fields(...menus(folded)),
      safeListField(),
      fields(...switches(folded)),
    ),
  );
}

/** Call it only while the options do not clash. */
export function readRules({ ludo }: Engine): RuleOptions {
  return ludo.rules(readSettings(ludo) as RuleOptions);
}

export function readSeats(): string[] {
  return [...byId("seats").querySelectorAll("select")].map((select) => select.value);
}

/** The options of a menu of seats. */
export function seatOptions(choices: string[]): HTMLElement[] {
  const option = (value: string): HTMLElement => html("option", { value }, seatName(value));
  const networks = choices.filter((seat) => seat.startsWith(NETWORK));
  return [
    ...choices.filter((seat) => !networks.includes(seat)).map(option),
    html("optgroup", { label: "The network, weakest first" }, ...networks.map(option)),
  ];
}

function writeSeats(wanted: string[], choices: string[]): void {
  const corners = cornersOf(Number(field("players").value), field("adjacent").checked);
  const hasTeams = field("teams").checked && corners.length === TEAM_PLAYERS;
  const seat = (corner: number, index: number): HTMLElement => {
    const select = html("select", { name: `seat${index}` }, ...seatOptions(choices));
    // A new seat gets what the one before it has, which suits the game if that does.
    const [last = NETWORK] = wanted.slice(-1).filter((other) => other !== choices[0]);
    select.value = [wanted[index], last, NETWORK].find((other) => choices.includes(other)) ?? NETWORK;
    const team = hasTeams ? `, in a team with ${COLOURS[corner ^ 2]}` : "";
    return html("label", {}, capitalised(COLOURS[corner]) + team, select);
  };
  byId("seats").replaceChildren(...corners.map(seat));
}

/** Why the options cannot be played, in the form's own words. It also marks the two fields. */
function clashInWords({ ludo, teller }: Engine, settings: Settings): string {
  const clash = teller.clash(settings, Number(field("players").value));
  for (const marked of byId("game-fields").querySelectorAll("[aria-invalid]")) marked.removeAttribute("aria-invalid");
  if (clash === null) return "";
  for (const name of clash.options) field(name).setAttribute("aria-invalid", "true");
  const [first, second] = clash.options.map((name) => settingInWords(ludo, name));
  return `${first} does not go with ${second}: ${clash.reason}. Change one of the two.`;
}

export interface GameForm {
  seats: string[];
  rules: RuleOptions;
  /** What can sit in a seat, a person first. */
  choices: string[];
  /** Called after each change, with the rules or else why they cannot be played. */
  onChange: (rules: RuleOptions | undefined, clash: string) => void;
}

/** Fills the form, and keeps its fields in step with each other. Returns a function that checks it again. */
export function bindGameForm(engine: Engine, { seats, rules, choices, onChange }: GameForm): () => void {
  const { ludo } = engine;
  const check = (): void => {
    explainSettings(ludo);
    const settings = readSettings(ludo);
    field("preset").value = presetOf(ludo, settings) ?? CUSTOM;
    byId("rules-meaning").textContent = rulesSummary(ludo, settings);
    const clash = clashInWords(engine, settings);
    if (clash) {
      onChange(undefined, clash);
      return;
    }
    const chosen = readRules(engine);
    const lacksNetwork = ludo.nearestNetwork(Number(field("players").value), chosen) === null;
    const isWanted = readSeats().some((seat) => seat.startsWith(NETWORK));
    const advice = "The network has not learnt this board. Give its seats to people, or to a level such as Expert.";
    onChange(chosen, lacksNetwork && isWanted ? advice : "");
  };
  const followUp = (hasNewTeams: boolean): void => {
    if (hasNewTeams && field("teams").checked) field("players").value = String(TEAM_PLAYERS);
    writeSeats(readSeats(), choices);
    check();
  };
  const takePreset = (): void => {
    const kept = Object.entries(readSettings(ludo)).filter(([name]) => TABLE_OPTIONS.includes(name));
    writeSettings(ludo, { ...ludo.rules(field("preset").value as Preset), ...(Object.fromEntries(kept) as Settings) });
  };
  const takeFile = async (input: HTMLInputElement): Promise<void> => {
    const [file] = input.files ?? [];
    input.value = "";
    if (!file) return;
    try {
      writeSettings(ludo, await readRulesFile(engine, file));
      followUp(true);
    } catch (error) {
      check();
      showError(`Cannot open ${file.name}: ${messageOf(error)}`);
    }
  };
  addFields(engine);
  writeSettings(ludo, rules);
  field("players").value = String(seats.length);
  writeSeats(seats, choices);
  check();
  byId("open-rules").onclick = (): void => byId("rules-file").click();
  byId("setup-form").onchange = ({ target }): unknown => {
    if (target === byId("rules-file")) return takeFile(target as HTMLInputElement);
    if (target === field("preset") && field("preset").value === CUSTOM) byId("options").setAttribute("open", "");
    else if (target === field("preset")) takePreset();
    return byId("seats").contains(target as Node) ? check() : followUp(target === field("teams"));
  };
  return check;
}

function showError(text: string): void {
  byId("setup-error").textContent = text;
  byId("setup-error").hidden = text === "";
}

/** Shows why the form cannot be sent. With no text, it can. */
export function showClash(clash: string): void {
  showError(clash);
  byId<HTMLButtonElement>("start").disabled = clash !== "";
}
