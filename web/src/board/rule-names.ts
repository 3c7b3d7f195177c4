// What a set of rules is called, and how it is summed up.

import type { Ludo, Preset, RuleChoices, RuleOptions } from "../index.js";
import { capitalised } from "./game.js";

/** Options that a table picks beside any preset. */
export const TABLE_OPTIONS = ["pieces", "teams", "play_on", "adjacent"];

/** Options as a form has them, which may clash. One that is left out is as in classic. */
export type Settings = { [name in keyof RuleOptions]?: unknown };

export type Option = RuleChoices["options"][number];

/** A preset or a setting as a menu shows it. */
export function titleOf(name: unknown): string {
  return name === "parchis" ? "Parchís" : capitalised(String(name));
}

function differences(ludo: Ludo, rules: Settings, preset: Preset): Option[] {
  const usual = ludo.rules(preset);
  const differs = ({ name, classic }: Option): boolean =>
    String(rules[name] ?? classic) !== String(usual[name] ?? classic);
  return ludo.ruleChoices().options.filter((option) => !TABLE_OPTIONS.includes(option.name) && differs(option));
}

/** The preset that `rules` are, but for what a table picks. */
export function presetOf(ludo: Ludo, rules: Settings): Preset | undefined {
  return ludo.ruleChoices().presets.find((preset) => differences(ludo, rules, preset).length === 0);
}

export function rulesName(ludo: Ludo, rules: Settings): string {
  const preset = presetOf(ludo, rules);
  return `${preset ? titleOf(preset) : "House"} rules`;
}

/** A preset's own sentence, or else how the rules differ from classic. */
export function rulesSummary(ludo: Ludo, rules: Settings): string {
  const { presets, preset_meanings } = ludo.ruleChoices();
  const preset = presetOf(ludo, rules);
  if (preset) return preset_meanings[presets.indexOf(preset)];
  const sentence = ({ name, title, meaning, values, value_meanings }: Option): string => {
    const setting = rules[name];
    if (Array.isArray(setting)) return `The squares ${setting.join(", ")} after each start square are safe.`;
    if (typeof setting === "boolean") return meaning;
    return value_meanings[values.map(String).indexOf(String(setting))] ?? `${title}: ${setting}.`;
  };
  return ["Classic, with these changes.", ...differences(ludo, rules, "classic").map(sentence)].join(" ");
}
