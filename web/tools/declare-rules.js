// Adds the engine's rule options, presets and state to the package's types, so that a new rule needs no change here.

import { appendFile, readFile } from "node:fs/promises";
import { Ludo } from "../dist/index.js";
import { Runtime } from "../dist/runtime.js";

const types = new URL("../dist/types.d.ts", import.meta.url);
const wasm = await readFile(new URL("../dist/ludo.wasm", import.meta.url));
const ludo = await Ludo.load(wasm);
const { instance } = await WebAssembly.instantiate(wasm, { clock: { milliseconds: () => 0 } });
const { options, presets } = ludo.ruleChoices();
const alwaysWritten = ludo.rules("classic");

function option({ name, meaning, values }) {
  const type = typeof values[0] === "string" ? values.map((value) => `"${value}"`).join(" | ") : typeof values[0];
  const orList = name === "safe_squares" ? " | number[]" : "";
  return `/** ${meaning} */\n  ${name}${name in alwaysWritten ? "" : "?"}: ${type}${orList};`;
}

function state({ name, holds, is_per_seat, lowest }) {
  const type = holds === "mark" ? "boolean" : `number${lowest < 0 ? " | null" : ""}`;
  return `${name}?: ${is_per_seat ? `(${type})[]` : type};`;
}

function declared(name, members) {
  return `export interface ${name} {\n  ${members.join("\n  ")}\n}\n`;
}

await appendFile(types, declared("RuleOptions", options.map(option)));
await appendFile(types, declared("Position", new Runtime(instance.exports).allFields.map(state)));
await appendFile(
  types,
  declared(
    "Presets",
    presets.map((name) => `${name}: true;`),
  ),
);
