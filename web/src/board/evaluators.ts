// Evaluator files dropped on the page. They are too large for localStorage, so IndexedDB keeps them.

import type { Agent, Ludo } from "../index.js";
import { byId, html, notify } from "./dom.js";
import { dropped } from "./seats.js";
import { think } from "./thinker.js";

/** What every run calls its file. */
const USUAL_NAME = "evaluator.safetensors";
const LONGEST_NAME = 100;

const files = new Map<string, { bytes: ArrayBuffer; agent: Agent; isInWorker: boolean }>();

function done<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = (): void => resolve(request.result);
    request.onerror = (): void => reject(request.error);
  });
}

/** Without storage a file still plays until the page is closed, so a failure only gives `undefined`. */
async function onShelf<T>(act: (shelf: IDBObjectStore) => IDBRequest<T>): Promise<T | undefined> {
  try {
    const opening = indexedDB.open("ludo-rl", 1);
    opening.onupgradeneeded = (): unknown => opening.result.createObjectStore("evaluators");
    return await done(act((await done(opening)).transaction("evaluators", "readwrite").objectStore("evaluators")));
  } catch {
    return undefined;
  }
}

/** `wanted`, with the checksum if that is needed to tell the file from others. */
function ownName(key: string, wanted: string): string {
  const isTaken = [...dropped].some(([other, { name }]) => other !== key && name === wanted);
  return isTaken || wanted === USUAL_NAME ? `${wanted.replace(/\.safetensors$/, "")} ${key.slice(-8)}` : wanted;
}

function offer(ludo: Ludo, name: string, bytes: ArrayBuffer): string {
  const agent = ludo.evaluator(bytes);
  const key = `file:${agent.version}`;
  if (files.has(key)) {
    agent.free();
    return key;
  }
  files.set(key, { bytes, agent, isInWorker: false });
  const { players, rules } = agent;
  dropped.set(key, { name: ownName(key, name), players: players ?? 2, rules, suits: (other) => agent.suits(other) });
  return key;
}

async function keep(key: string): Promise<void> {
  await onShelf((shelf) => shelf.put({ name: dropped.get(key)?.name, bytes: files.get(key)?.bytes }, key));
}

/** Checks a file, offers it as a player, and keeps it. Returns its key. */
export async function addEvaluator(ludo: Ludo, name: string, bytes: ArrayBuffer): Promise<string> {
  const key = offer(ludo, name, bytes);
  await keep(key);
  return key;
}

/** Offers the kept files again. A game that needs one that is gone says so when it is restored. */
export async function restoreEvaluators(ludo: Ludo): Promise<void> {
  const kept = (await onShelf((shelf) => shelf.getAll())) ?? [];
  await Promise.allSettled(kept.map(async ({ name, bytes }) => offer(ludo, String(name), bytes)));
}

/** Gives the worker the file in `seat`, if it is one and the worker lacks it. */
export async function prepare(seat: string): Promise<void> {
  const file = files.get(seat);
  if (!file || file.isInWorker) return;
  await think("add", seat, file.bytes);
  file.isInWorker = true;
}

/** Lists the files, each to rename or remove. One that `isSeated` stays. */
export function showEvaluators(isSeated: (key: string) => boolean, onChange: () => void): void {
  const changed = (): void => {
    showEvaluators(isSeated, onChange);
    onChange();
  };
  const row = ([key, file]: [string, { name: string }]): HTMLElement => {
    const name = html("input", { type: "text", value: file.name, maxlength: LONGEST_NAME, "aria-label": "Its name" });
    const remove = html("button", { type: "button" }, "Remove");
    name.onchange = async (): Promise<void> => {
      file.name = ownName(key, name.value.trim() || file.name);
      name.value = file.name;
      await keep(key);
      onChange();
    };
    remove.onclick = async (): Promise<void> => {
      if (isSeated(key)) return notify(`${file.name} has a seat in this game. Start another game first.`);
      files.get(key)?.agent.free();
      files.delete(key);
      dropped.delete(key);
      await onShelf((shelf) => shelf.delete(key));
      changed();
    };
    return html("li", { class: "row" }, name, remove);
  };
  byId("evaluators").replaceChildren(...[...dropped].map(row));
  byId("evaluators-card").hidden = dropped.size === 0;
}
