// Wires the page together.

import { type GameRecord, LEVELS, Ludo } from "../index.js";
import { byId, messageOf, notify } from "./dom.js";
import { addEvaluator, dropped, restoreEvaluators } from "./evaluators.js";
import { Game, NETWORK, PERSON } from "./game.js";
import { downloadRecord, firstRecord, recordText } from "./records.js";
import { openSetup, randomSeed } from "./setup.js";
import { restore, store } from "./storage.js";
import { type Progress, Table } from "./table.js";
import { showTally } from "./tally.js";

const GAME_KEY = "ludo-rl.game";
const MAX_FILE_BYTES = 64 << 20;

const ludo = await Ludo.load().catch((error) => {
  notify(`This browser cannot start the engine, which needs WebAssembly with SIMD: ${messageOf(error)}`);
  throw error;
});
const [fast, moment] = [byId<HTMLInputElement>("fast"), byId<HTMLInputElement>("moment")];
let live: [Game, Progress];
let table: Table | undefined;

function fresh(record: GameRecord): [Game, Progress] {
  return [new Game(ludo, record), { rolled: false, hints: 0, counted: false }];
}

function parseSaved(saved: Record<string, unknown>): [Game, Progress] {
  const game = new Game(ludo, saved.game as GameRecord);
  const missing = game.seats.find((seat) => ![PERSON, NETWORK, ...LEVELS, ...dropped.keys()].includes(seat));
  if (missing !== undefined) throw new Error(`its player ${missing} is not here`);
  fast.checked = saved.fast === true;
  return [
    game,
    {
      rolled: saved.rolled === true,
      hints: Number.isInteger(saved.hints) ? Number(saved.hints) : 0,
      counted: saved.counted === true,
    },
  ];
}

function play([game, progress]: [Game, Progress]): void {
  table?.close();
  live = [game, progress];
  document.body.dataset.mode = "play";
  table = new Table(game, progress, () =>
    store(GAME_KEY, { game: game.record, ...progress, fast: fast.checked }),
  );
  table.resume();
}

function replay(record: GameRecord): void {
  table?.close();
  document.body.dataset.mode = "replay";
  table = new Table(...fresh(record));
  moment.max = String(record.moves.length);
  seek(0);
}

function seek(rolls: number): void {
  if (document.body.dataset.mode !== "replay") return;
  moment.valueAsNumber = rolls;
  byId("moment-text").textContent = `${moment.value} of ${moment.max} rolls`;
  table?.show(moment.valueAsNumber);
}

function setUp(seats = live[0].seats, rules = live[0].rules): void {
  openSetup(ludo, seats, rules, (record) => play(fresh(record)));
}

async function open(file: File | undefined): Promise<void> {
  if (!file) return;
  try {
    if (file.size > MAX_FILE_BYTES) throw new Error("it is larger than the limit of 64 MB");
    const bytes = await file.arrayBuffer();
    const text = recordText(bytes);
    if (text !== undefined) {
      const [record, games] = firstRecord(ludo, text);
      replay(record);
      notify(games > 1 ? `This is the first of ${games} games in ${file.name}.` : "");
      return;
    }
    const key = await addEvaluator(ludo, file.name, bytes);
    const { players = 2, rules } = dropped.get(key) ?? {};
    notify(`${file.name} is ready to take a seat in games of ${players} players.`);
    setUp([PERSON, ...Array(players - 1).fill(key)], rules);
  } catch (error) {
    notify(`Cannot open ${file.name}: ${messageOf(error)}`);
  }
}

const clicks: Record<string, () => unknown> = {
  roll: () => table?.roll(),
  hint: () => table?.askHint(),
  undo: () => table?.undo(),
  new: () => setUp(),
  download: () => table && downloadRecord(ludo, table.game),
  open: () => byId("file").click(),
  earlier: () => seek(moment.valueAsNumber - 1),
  later: () => seek(moment.valueAsNumber + 1),
  "leave-replay": () => play(live),
  dismiss: () => notify(""),
};
const KEYS: Record<string, string> = {
  r: "roll",
  " ": "roll",
  h: "hint",
  u: "undo",
  n: "new",
  arrowleft: "earlier",
  arrowright: "later",
};

for (const [id, action] of Object.entries(clicks)) byId(id).onclick = action;
fast.onchange = (): unknown => document.body.dataset.mode === "play" && table?.resume();
moment.oninput = (): void => seek(moment.valueAsNumber);
byId("file").onchange = async ({ target }): Promise<void> => {
  const input = target as HTMLInputElement;
  await open(input.files?.[0]);
  input.value = "";
};
document.ondragover = (event): void => event.preventDefault();
document.ondrop = (event): unknown => {
  event.preventDefault();
  return open(event.dataTransfer?.files[0]);
};
document.onkeydown = (event): void => {
  const key = event.key.toLowerCase();
  const isControlsOwn = (key === " " && event.target !== document.body) || event.target === moment;
  if (event.ctrlKey || event.metaKey || event.altKey || isControlsOwn || byId<HTMLDialogElement>("setup").open) return;
  if (/^[1-4]$/.test(key)) table?.pick(Number(key) - 1);
  else if (key === "f") fast.click();
  else if (Object.hasOwn(KEYS, key)) clicks[KEYS[key]]();
  else return;
  event.preventDefault();
};

await restoreEvaluators(ludo);
showTally();
play(
  restore(GAME_KEY, "game", parseSaved) ??
    fresh({ rules: "classic", agents: [PERSON, NETWORK], seed: randomSeed(), moves: [] }),
);
