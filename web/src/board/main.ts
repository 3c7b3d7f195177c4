// Wires the page together.

import type { GameRecord, Review } from "../index.js";
import { byId, messageOf, notify } from "./dom.js";
import { startEngine } from "./engine.js";
import { addEvaluator, restoreEvaluators, showEvaluators } from "./evaluators.js";
import { type Game, NETWORK, PERSON } from "./game.js";
import { listenToKeys } from "./keys.js";
import { downloadRecord, linked, readGame, recordText, splitRecords } from "./records.js";
import { Replay } from "./replay.js";
import { claimSaved, isTakenOver, loadSitting, newSitting, type Sitting } from "./saved-game.js";
import { dropped } from "./seats.js";
import { openSetup, randomSeed } from "./setup.js";
import { Table } from "./table.js";
import { showTally } from "./tally.js";

const MAX_FILE_BYTES = 64 << 20;

const ludo = await startEngine();
const fast = byId<HTMLInputElement>("fast");
const gameNumber = byId<HTMLInputElement>("game-number");
let live: Sitting;
let table: Table | undefined;
let replay: Replay | undefined;
/** The games of the file that is being replayed. */
let records: string[] = [];

function leave(mode: "play" | "replay"): void {
  table?.close();
  replay?.close();
  table = undefined;
  replay = undefined;
  document.body.dataset.mode = mode;
}

function play(sitting: Sitting): void {
  leave("play");
  // A reload must now find this game, and not a replay that a link once opened.
  if (linked("record") !== undefined) history.replaceState(null, "", location.pathname);
  live = sitting;
  fast.checked = sitting.fast;
  table = new Table(sitting, {
    takenOver: giveWay,
    replay: (rolls, review) => {
      records = [];
      openReplay(sitting.game, rolls, review);
    },
  });
  table.resume();
}

function savedSitting(): Sitting {
  const usual: GameRecord = { rules: "classic", agents: [PERSON, NETWORK], seed: randomSeed(), moves: [] };
  return loadSitting(ludo) ?? newSitting(ludo, usual, fast.checked);
}

function playSaved(): void {
  play(savedSitting());
}

/** Opens the replay that a link leads to, which leaves the saved game alone, or else goes on with that game. */
function begin(): void {
  const line = linked("record");
  live = savedSitting();
  records = line === undefined ? [] : [line];
  try {
    if (line !== undefined) openReplay(readGame(ludo, records, 1), 0, undefined, linked("result"));
  } catch (error) {
    notify(`Cannot open the link's ${messageOf(error)}`);
  }
  if (replay === undefined) play(live);
}

/** Stops this tab's game, which another tab has taken over. */
function giveWay(): void {
  leave("play");
  document.body.dataset.waiting = "stuck";
  notify("This game is open in another tab.", {
    label: "Play here",
    run: () => restoreEvaluators(ludo).then(showShelf).then(playSaved),
  });
}

function openReplay(game: Game, rolls = 0, review?: Review, result?: string): void {
  leave("replay");
  notify("");
  byId("game-choice").hidden = records.length < 2;
  byId("game-count").textContent = `of ${records.length}`;
  gameNumber.max = String(records.length);
  replay = new Replay(game, rolls, review, result);
  scrollTo({ top: 0 });
}

function setUp(seats = live.game.seats, rules = live.game.rules): void {
  // Whichever tab plays it, the saved game is the one that a new game replaces.
  const isUnderWay = isTakenOver() || (live.byHand.length > 0 && live.game.winners().length === 0);
  openSetup(ludo, { seats, rules, dropsGame: isUnderWay }, (record) => {
    notify("");
    claimSaved();
    play(newSitting(ludo, record, fast.checked));
  });
}

function showShelf(): void {
  const renamed = (): void => {
    showTally();
    table?.resume();
  };
  showEvaluators((key) => live.game.seats.includes(key), renamed);
}

async function open(file: File | undefined): Promise<void> {
  if (!file) return;
  try {
    if (file.size > MAX_FILE_BYTES) throw new Error("it is larger than the limit of 64 MB");
    const bytes = await file.arrayBuffer();
    const text = recordText(bytes);
    if (text !== undefined) {
      const found = splitRecords(text);
      const first = readGame(ludo, found, 1);
      records = found;
      gameNumber.value = "1";
      return openReplay(first);
    }
    const key = await addEvaluator(ludo, file.name, bytes);
    const { players = 2, rules } = dropped.get(key) ?? {};
    showShelf();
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
  download: () => downloadRecord(ludo, replay?.game ?? live.game),
  open: () => byId("file").click(),
  earlier: () => replay?.step(-1),
  later: () => replay?.step(1),
  "leave-replay": () => {
    notify("");
    play(live);
  },
};
for (const [id, action] of Object.entries(clicks)) byId(id).onclick = action;
fast.onchange = (): void => table?.setFast(fast.checked);
byId("moment").oninput = (): void => replay?.seek(byId<HTMLInputElement>("moment").valueAsNumber);
gameNumber.onchange = (): void => {
  try {
    if (gameNumber.reportValidity()) openReplay(readGame(ludo, records, gameNumber.valueAsNumber));
  } catch (error) {
    notify(`Cannot open ${messageOf(error)}`);
  }
};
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
window.onstorage = (): void => {
  showTally();
  if (table && isTakenOver()) giveWay();
};
listenToKeys((piece) => table?.pick(piece));

await restoreEvaluators(ludo);
showTally();
showShelf();
begin();
window.onhashchange = begin;
