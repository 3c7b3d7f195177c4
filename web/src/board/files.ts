// Telling what a person's file holds, and reading it.

import type { RuleOptions } from "../index.js";
import type { Engine } from "./engine.js";
import { splitRecords } from "./records.js";

const MAX_FILE_MB = 64;
const MAX_RULES_MB = 1;
/** So much of a file tells its kind. */
const START_BYTES = 4096;

export type Contents =
  | { kind: "evaluator"; bytes: ArrayBuffer }
  | { kind: "records"; records: string[] }
  | { kind: "rules"; rules: RuleOptions };

/** Unlike `Blob.text`, a reader follows the byte order mark of UTF-16. */
function textOf(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = (): void => resolve(reader.result as string);
    reader.onerror = (): void => reject(reader.error);
    reader.readAsText(blob);
  });
}

async function kindOf(file: File): Promise<Contents["kind"]> {
  if (file.size === 0) throw new Error("it is empty.");
  if (file.size > MAX_FILE_MB << 20) throw new Error(`it is larger than the limit of ${MAX_FILE_MB} MB.`);
  // A safetensors file has eight bytes for the length of its header, and then that header's JSON.
  const afterLength = await file.slice(4, 9).text();
  if (afterLength === "\0\0\0\0{") return "evaluator";
  const start = await textOf(file.slice(0, START_BYTES));
  if (/^\s*\[?\s*\{\s*"/.test(start)) return "records";
  const isText = !start.includes("\0") && !/^\s*</.test(start);
  if (isText && /\.jsonl$/i.test(file.name)) return "records";
  if (isText && (/^\s*[\w-]+\s*=/m.test(start) || /\.toml$/i.test(file.name))) return "rules";
  throw new Error("it is not a record of games (.jsonl), an evaluator (.safetensors) or a file of rules (.toml).");
}

export async function readRulesFile({ teller }: Engine, file: File): Promise<RuleOptions> {
  if ((await kindOf(file)) !== "rules") throw new Error("it is not a file of rules (.toml).");
  if (file.size > MAX_RULES_MB << 20) throw new Error(`a file of rules is at most ${MAX_RULES_MB} MB.`);
  return teller.readRules(await textOf(file));
}

export async function readFile(engine: Engine, file: File): Promise<Contents> {
  const kind = await kindOf(file);
  if (kind === "evaluator") return { kind, bytes: await file.arrayBuffer() };
  if (kind === "rules") return { kind, rules: await readRulesFile(engine, file) };
  return { kind, records: splitRecords(await textOf(file)) };
}
