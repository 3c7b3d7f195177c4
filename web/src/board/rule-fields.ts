// The fields of a form for the rule options, made from the engine's own list of them.

import type { Ludo } from "../index.js";
import { byId, html } from "./dom.js";
import { type Option, type Settings, titleOf } from "./rule-names.js";

/** The setting of the safe squares at which they are ticked one by one. */
const OWN_LIST = "list";

export function field(name: string): HTMLInputElement {
  return byId<HTMLFormElement>("setup-form").elements.namedItem(name) as HTMLInputElement;
}

export function isSwitch({ values }: Option): boolean {
  return typeof values[0] === "boolean";
}

export function optionField(option: Option): HTMLElement {
  const { name, title, meaning, values } = option;
  if (isSwitch(option)) {
    const words = html("span", {}, title, html("small", {}, meaning));
    return html("label", { class: "check" }, html("input", { type: "checkbox", name }), words);
  }
  const choice = (value: unknown): HTMLElement => html("option", { value: String(value) }, titleOf(value));
  const select = html("select", { name }, ...values.map(choice));
  if (name === ("safe_squares" as string)) select.append(html("option", { value: OWN_LIST }, "My own list"));
  return html("label", {}, title, select, html("small", { id: `meaning-${name}` }));
}

export function safeListField(): HTMLElement {
  const legend = html("legend", {}, "Safe squares, counted from each start square, which is 0");
  return html("fieldset", { id: "safe-list" }, legend, html("div", { class: "row" }));
}

function tickedSteps(): number[] {
  return [...byId("safe-list").querySelectorAll<HTMLInputElement>(":checked")].map(({ value }) => Number(value));
}

/** A box for each square of an arm, whose length the form has. */
function writeSafeList(ludo: Ludo, ticked: number[]): void {
  const { ring, paths } = ludo.layout({ arm_length: Number(field("arm_length").value) } as object);
  const list = byId("safe-list").lastElementChild as HTMLElement;
  const box = (_: unknown, step: number): HTMLElement =>
    html("label", { class: "check" }, html("input", { type: "checkbox", value: step }), String(step));
  // Making them anew would take the focus from the one just ticked.
  if (list.childElementCount !== ring / paths.length) {
    list.replaceChildren(...Array.from({ length: ring / paths.length }, box));
  }
  for (const input of list.querySelectorAll("input")) input.checked = ticked.includes(Number(input.value));
}

export function writeSettings(ludo: Ludo, rules: Settings): void {
  let safeSteps: number[] = [];
  for (const { name, classic } of ludo.ruleChoices().options) {
    const value = rules[name] ?? classic;
    if (Array.isArray(value)) safeSteps = value;
    if (typeof value === "boolean") field(name).checked = value;
    else field(name).value = Array.isArray(value) ? OWN_LIST : String(value);
  }
  writeSafeList(ludo, safeSteps);
}

export function readSettings(ludo: Ludo): Settings {
  const read = (option: Option): [string, unknown] => {
    const { checked, value } = field(option.name);
    if (isSwitch(option)) return [option.name, checked];
    return [option.name, option.values.find((known) => String(known) === value) ?? tickedSteps()];
  };
  return Object.fromEntries(ludo.ruleChoices().options.map(read));
}

/** Says what each menu's setting means, and shows the list of safe squares if it is in use. */
export function explainSettings(ludo: Ludo): void {
  for (const option of ludo.ruleChoices().options.filter((option) => !isSwitch(option))) {
    const { name, title, meaning, values, value_meanings } = option;
    const words = value_meanings[values.map(String).indexOf(field(name).value)] ?? meaning;
    byId(`meaning-${name}`).textContent = words === `${title}.` ? "" : words;
  }
  writeSafeList(ludo, tickedSteps());
  byId("safe-list").hidden = field("safe_squares").value !== OWN_LIST;
}

/** A setting as the form shows it, such as “Board: German”. */
export function settingInWords(ludo: Ludo, name: string): string {
  const option = ludo.ruleChoices().options.find((known) => known.name === name);
  if (!option) return `${field(name).value} players`;
  const chosen = field(name).querySelector(":checked")?.textContent;
  return isSwitch(option) ? `“${option.title}”` : `“${option.title}: ${chosen}”`;
}
