// Evaluator files that were opened on the page.

import type { Agent, Ludo, RuleOptions } from "../index.js";
import { byId, html, notify } from "./dom.js";
import { dropped, FILE, seatName } from "./seats.js";
import { onShelf } from "./shelf.js";
import { think } from "./thinker.js";

/** What every run calls its file. */
const USUAL_NAME = "evaluator.safetensors";
const LONGEST_NAME = 100;

const files = new Map<string, { bytes: ArrayBuffer; agent: Agent; isInWorker: boolean }>();

/** A game has a seat for a file that this browser does not hold. The game waits until it is opened. */
export class MissingFile extends Error {}

/** `wanted`, with the checksum if that is needed to tell the file from others. */
function ownName(key: string, wanted: string): string {
  const isTaken = [...dropped].some(([other, { name }]) => other !== key && name === wanted);
  return isTaken || wanted === USUAL_NAME ? `${wanted.replace(/\.safetensors$/, "")} ${key.slice(-8)}` : wanted;
}

function offer(ludo: Ludo, name: string, bytes: ArrayBuffer): string {
  const agent = ludo.evaluator(bytes);
  const key = FILE + agent.version;
  if (files.has(key)) {
    agent.free();
    return key;
  }
  const players = agent.players ?? 2;
  const knowsBoard = (rules: RuleOptions): boolean => {
    try {
      return agent.allowRules(rules).evaluate(ludo.start(players, 0, rules), { depth: 1 }).length > 0;
    } catch {
      return false;
    }
  };
  const suits = (rules: RuleOptions): boolean => agent.suits(rules);
  files.set(key, { bytes, agent, isInWorker: false });
  dropped.set(key, { name: ownName(key, name), players, rules: agent.rules, suits, knowsBoard });
  return key;
}

/** Stores the file in `seat`, if it is one. Without storage it still plays until the page is closed. */
export async function keep(seat: string): Promise<void> {
  const file = files.get(seat);
  if (!file) return;
  const name = seatName(seat);
  await onShelf((shelf) => shelf.put({ name, bytes: file.bytes }, seat)).catch(() =>
    notify(`This browser will not keep ${name}. After a reload, open its file again to go on with a game against it.`),
  );
}

/** Checks a file, offers it as a player, and keeps it. Returns its key. */
export async function addEvaluator(ludo: Ludo, name: string, bytes: ArrayBuffer): Promise<string> {
  const key = offer(ludo, name, bytes);
  await keep(key);
  return key;
}

/** Offers the kept files again. */
export async function restoreEvaluators(ludo: Ludo): Promise<void> {
  const kept = await onShelf((shelf) => shelf.getAll()).catch(() => []);
  await Promise.allSettled(kept.map(async ({ name, bytes }) => offer(ludo, String(name), bytes)));
}

/** Gives the worker the file in `seat`, if it is one and the worker lacks it. */
export async function prepare(seat: string): Promise<void> {
  if (!seat.startsWith(FILE)) return;
  const file = files.get(seat);
  if (!file) throw new MissingFile(`it needs the evaluator ${seatName(seat)}, which this browser no longer holds`);
  if (file.isInWorker) return;
  await think("add", seat, file.bytes);
  file.isInWorker = true;
}

/** Lists the files, each to rename or remove. One that `isSeated` stays. */
export function showEvaluators(ludo: Ludo, isSeated: (key: string) => boolean, onChange: () => void): void {
  const changed = (): void => {
    showEvaluators(ludo, isSeated, onChange);
    onChange();
  };
  const remove = async (key: string): Promise<void> => {
    const name = seatName(key);
    const file = files.get(key);
    if (!file) return;
    if (isSeated(key)) return notify(`${name} has a seat in your game. Start another game first.`);
    file.agent.free();
    files.delete(key);
    dropped.delete(key);
    // Before the page says so, or a quick reload would bring the file back. What cannot be deleted was never kept.
    await onShelf((shelf) => shelf.delete(key)).catch(() => {});
    changed();
    notify(`${name} was removed.`, { label: "Undo", run: () => addEvaluator(ludo, name, file.bytes).then(changed) });
    byId("remedy").focus();
  };
  const row = ([key, file]: [string, { name: string }]): HTMLElement => {
    const name = html("input", { type: "text", value: file.name, maxlength: LONGEST_NAME, "aria-label": "Its name" });
    const button = html("button", { type: "button", "aria-label": `Remove ${file.name}` }, "Remove");
    name.onchange = async (): Promise<void> => {
      file.name = ownName(key, name.value.trim() || file.name);
      name.value = file.name;
      button.ariaLabel = `Remove ${file.name}`;
      await keep(key);
      onChange();
    };
    button.onclick = (): unknown => remove(key);
    return html("li", { class: "row" }, name, button);
  };
  byId("evaluators").replaceChildren(...[...dropped].map(row));
  byId("evaluators-card").hidden = dropped.size === 0;
}
