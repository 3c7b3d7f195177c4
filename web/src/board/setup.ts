// The dialog for a new game.

import type { GameRecord, Ludo, RuleChoices, RuleOptions, Rules } from "../index.js";
import { byId, html, messageOf } from "./dom.js";
import { COLOURS, capitalised, cornersOf, NETWORK, PERSON } from "./game.js";
import { COMPUTERS, dropped, seatName } from "./seats.js";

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
      const select = html("select", { name }, ...values.map(choice));
      return html("label", {}, title, select, html("small", { id: `meaning-${name}` }));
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

function menuName(seat: string): string {
  return seat === NETWORK ? "Skill 10" : seatName(seat);
}

/** Says what each menu's setting means, and how the rules differ from classic. */
function explainRules(ludo: Ludo): void {
  const differences = [];
  const classic = ludo.rules();
  for (const { name, meaning, values, value_meanings } of ludo.ruleChoices().options) {
    if (LENGTH_OPTIONS.includes(name)) continue;
    const isSwitch = typeof values[0] === "boolean";
    const setting = isSwitch ? String(field(name).checked) : field(name).value;
    const own = value_meanings[values.map(String).indexOf(setting)];
    if (!isSwitch) byId(`meaning-${name}`).textContent = own ?? meaning;
    if (setting !== String(classic[name] ?? values[0]))
      differences.push(own ?? (isSwitch ? meaning : `${setting}: ${meaning}`));
  }
  byId("rules-meaning").textContent = differences.join(" ") || "No square is safe, and two pieces make a wall.";
}

function seatWarnings(rules: RuleOptions): string[] {
  const files = [...new Set(readSeats())].flatMap((seat) => dropped.get(seat) ?? []);
  return files
    .filter((file) => !file.suits(rules))
    .map(({ name }) => `${name} was trained under other rules, and will play less well.`);
}

function writeSeats(players: number, wanted: string[]): void {
  const choices = [
    PERSON,
    ...COMPUTERS,
    ...[...dropped].filter(([, file]) => file.players === players).map(([key]) => key),
  ];
  const option = (value: string): HTMLElement => html("option", { value }, menuName(value));
  const seat = (_: unknown, index: number): HTMLElement => {
    const select = html(
      "select",
      { name: `seat${index}` },
      ...choices.filter((seat) => !seat.startsWith(NETWORK)).map(option),
      html("optgroup", { label: "Network" }, ...choices.filter((seat) => seat.startsWith(NETWORK)).map(option)),
    );
    select.value = choices.includes(wanted[index]) ? wanted[index] : NETWORK;
    return html("label", {}, capitalised(COLOURS[cornersOf(players, field("adjacent").checked)[index]]), select);
  };
  field("players").value = String(players);
  byId("seats").replaceChildren(...Array.from({ length: players }, seat));
}

export interface Proposal {
  seats: string[];
  rules: RuleOptions;
  /** Whether starting would end a game that is under way. */
  dropsGame: boolean;
}

/** Opens the dialog on these choices; `onStart` gets the game if one is started. */
export function openSetup(
  ludo: Ludo,
  { seats, rules, dropsGame }: Proposal,
  onStart: (game: GameRecord) => void,
): void {
  const [dialog, form] = [byId<HTMLDialogElement>("setup"), byId<HTMLFormElement>("setup-form")];
  // The length of the game is a choice apart from the preset.
  const withLength = (preset: Rules): RuleOptions => ({
    ...ludo.rules(preset),
    pieces: Number(field("pieces").value),
    play_on: field("play_on").checked,
  });
  const check = (): void => {
    const warnings = dropsGame ? ["A game is under way, and starting another drops it. Cancel to keep it."] : [];
    let clash = field("seed").validity.valid ? "" : "A seed is a whole number from 0 to 9007199254740991, or empty.";
    try {
      warnings.push(...seatWarnings(readRules(ludo)));
      const chosen = JSON.stringify(readRules(ludo));
      const isChosen = (preset: Rules): boolean => JSON.stringify(ludo.rules(withLength(preset))) === chosen;
      field("preset").value = ludo.ruleChoices().presets.find(isChosen) ?? "custom";
    } catch (error) {
      clash = messageOf(error);
      field("preset").value = "custom";
    }
    explainRules(ludo);
    byId("setup-warning").textContent = warnings.join(" ");
    byId("setup-warning").hidden = warnings.length === 0;
    byId("setup-error").textContent = clash;
    byId("setup-error").hidden = clash === "";
    byId<HTMLButtonElement>("start").disabled = clash !== "";
  };
  addFields(ludo);
  field("seed").value = "";
  field("seed").oninput = check;
  byId("start").textContent = dropsGame ? "Drop it and start" : "Start";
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
