// Wires the page together.

import type { GameRecord, Review, RuleOptions } from "../index.js";
import { byId, clearNotice, clearOldNews, messageOf, notify } from "./dom.js";
import { startEngine } from "./engine.js";
import { addEvaluator, keep, restoreEvaluators, showEvaluators } from "./evaluators.js";
import { readFile } from "./files.js";
import { type Game, NETWORK, PERSON, TEAM_PLAYERS } from "./game.js";
import { listenToKeys } from "./keys.js";
import { downloadRecord, firstReadable, readGame } from "./records.js";
import { Replay } from "./replay.js";
import { noteGame, noteReplay, recallMoment, recallReplay, type Visit } from "./replay-history.js";
import { claimSaved, isTakenOver, loadSitting, newSitting, peekGame, type Sitting } from "./saved-game.js";
import { dropped } from "./seats.js";
import { openSetup, randomSeed } from "./setup.js";
import { Table } from "./table.js";
import { showTally } from "./tally.js";

const engine = await startEngine();
const { ludo } = engine;
const fast = byId<HTMLInputElement>("fast");
const gameNumber = byId<HTMLInputElement>("game-number");
let live: Sitting;
let table: Table | undefined;
let replay: Replay | undefined;
/** What is being replayed, if anything is. */
let visit: Visit = { records: [], number: 1 };

function leave(mode: "play" | "replay"): void {
  table?.close();
  replay?.close();
  table = undefined;
  replay = undefined;
  const isChange = document.body.dataset.mode !== mode;
  document.body.dataset.mode = mode;
  // The controls of the other mode are gone, and one of them may have had the focus.
  if (isChange) byId("status").focus({ preventScroll: true });
}

function play(sitting: Sitting): void {
  leave("play");
  noteGame();
  live = sitting;
  fast.checked = sitting.fast;
  table = new Table(sitting, {
    takenOver: giveWay,
    openFile: () => byId("file").click(),
    replay: (rolls, review) => {
      const records = [ludo.writeRecord(sitting.game.played.record)];
      noteReplay({ records, number: 1 }, "pushState");
      showReplay({ records, number: 1 }, sitting.game, rolls, review);
    },
  });
  table.resume();
}

function savedSitting(): Sitting {
  const usual: GameRecord = { rules: "classic", agents: [PERSON, NETWORK], seed: randomSeed(), moves: [] };
  return loadSitting(engine) ?? newSitting(engine, usual, fast.checked);
}

/** The person's game, wherever it is being played. */
function latestGame(): Game {
  return (isTakenOver() && peekGame(engine)) || live.game;
}

/** Shows what this entry of the tab's history holds: a replay, which leaves the saved game alone, or else that game. */
function begin(): void {
  const recalled = recallReplay();
  try {
    if (recalled) showReplay(recalled, readGame(engine, recalled.records, recalled.number), recallMoment());
    else play(live);
  } catch (error) {
    notify(`Cannot open the link's ${messageOf(error)}`);
    history.replaceState(null, "", location.pathname);
    play(live);
  }
}

/** Stops this tab's game, which another tab has taken over. */
function giveWay(): void {
  leave("play");
  document.body.dataset.waiting = "stuck";
  const run = async (): Promise<void> => {
    await restoreEvaluators(ludo);
    showShelf();
    play(savedSitting());
  };
  notify("This game is open in another tab.", { label: "Play here", run });
}

function showReplay(shown: Visit, game: Game, rolls = 0, review?: Review): void {
  leave("replay");
  clearNotice();
  visit = shown;
  byId("game-choice").hidden = visit.records.length < 2;
  byId("game-count").textContent = `of ${visit.records.length}`;
  gameNumber.max = String(visit.records.length);
  gameNumber.value = String(visit.number);
  replay = new Replay(game, rolls, review, visit.result);
  scrollTo({ top: 0 });
}

function pickGame(number: number): void {
  try {
    const game = readGame(engine, visit.records, number);
    noteReplay({ ...visit, number }, "replaceState");
    showReplay({ ...visit, number }, game);
  } catch (error) {
    gameNumber.value = String(visit.number);
    const next = number + Math.sign(number - visit.number);
    const skip = { label: `Open game ${next}`, run: (): void => pickGame(next) };
    notify(`Cannot open ${messageOf(error)}`, next >= 1 && next <= visit.records.length ? skip : undefined);
  }
}

function setUp(seats = live.game.seats, rules = live.game.rules): void {
  // Whichever tab plays it, the saved game is the one that a new game replaces.
  const isUnderWay = isTakenOver() || (live.byHand.length > 0 && live.game.winners().length === 0);
  openSetup(engine, { seats, rules, dropsGame: isUnderWay }, (record) => {
    clearNotice();
    claimSaved();
    // Another tab may have removed a file that this one still offers.
    new Set(record.agents).forEach(keep);
    play(newSitting(engine, record, fast.checked));
  });
}

function showShelf(): void {
  const isSeated = (key: string): boolean => latestGame().seats.includes(key);
  showEvaluators(ludo, isSeated, () => {
    showTally();
    table?.resume();
  });
}

/** Proposes a game against the evaluators of these `keys`, or under `rules`, or both. */
function propose(keys: string[], rules?: RuleOptions): void {
  const first = dropped.get(keys[0]);
  const { seats } = live.game;
  const players = first?.players ?? (rules?.teams ? TEAM_PLAYERS : seats.length);
  const fitting = keys.filter((key) => dropped.get(key)?.players === players);
  const seat = (_: unknown, index: number): string => {
    if (!first) return seats[index] ?? NETWORK;
    return index === 0 ? PERSON : fitting[(index - 1) % fitting.length];
  };
  setUp(Array.from({ length: players }, seat), rules ?? first?.rules);
}

/** Replays the games of all the records among `files`, and proposes a game for the evaluators and the rules. */
async function open(files: File[]): Promise<void> {
  const faults: string[] = [];
  const keys: string[] = [];
  let records: string[] = [];
  let first: { number: number; game: Game } | undefined;
  let rules: RuleOptions | undefined;
  const awaited = live.game.seats.filter((seat) => !dropped.has(seat));
  if (files.length > 0) clearOldNews();
  for (const file of files) {
    try {
      const contents = await readFile(engine, file);
      if (contents.kind === "evaluator") keys.push(await addEvaluator(ludo, file.name, contents.bytes));
      if (contents.kind === "rules" && rules) throw new Error("a game takes one file of rules, and it has the first.");
      if (contents.kind === "rules") rules = contents.rules;
      if (contents.kind !== "records") continue;
      const { number, game, fault } = firstReadable(engine, contents.records);
      if (fault) faults.push(`${file.name} begins with an unreadable ${fault}`);
      first ??= { number: records.length + number, game };
      records = records.concat(contents.records);
    } catch (error) {
      faults.push(`Cannot open ${file.name}: ${messageOf(error)}`);
    }
  }
  if (first) {
    byId<HTMLDialogElement>("setup").close();
    noteReplay({ records, number: first.number }, "pushState");
    showReplay({ records, number: first.number }, first.game);
  }
  showShelf();
  const newcomers = keys.filter((key) => !awaited.includes(key));
  if (newcomers.length < keys.length && table) {
    clearNotice();
    play(live);
  }
  if (newcomers.length > 0 || rules) propose(newcomers, rules);
  if (faults.length > 0) notify(faults.join("\n"));
}

const clicks: Record<string, () => unknown> = {
  roll: () => table?.roll(),
  hint: () => table?.askHint(),
  undo: () => table?.undo(),
  new: () => setUp(),
  download: () => downloadRecord(ludo, replay?.game ?? latestGame()),
  open: () => byId("file").click(),
  earlier: () => replay?.step(-1),
  later: () => replay?.step(1),
  "next-mistake": () => replay?.nextMistake(),
  "leave-replay": () => {
    clearNotice();
    play(live);
  },
};
for (const [id, action] of Object.entries(clicks)) byId(id).onclick = action;
fast.onchange = (): void => table?.setFast(fast.checked);
byId("moment").oninput = (): void => replay?.seek(byId<HTMLInputElement>("moment").valueAsNumber);
gameNumber.onchange = (): void => {
  if (gameNumber.reportValidity()) pickGame(gameNumber.valueAsNumber);
};
gameNumber.onblur = (): void => {
  gameNumber.value = String(visit.number);
};
byId("file").onchange = ({ target }): unknown => {
  const input = target as HTMLInputElement;
  const files = [...(input.files ?? [])];
  input.value = "";
  return open(files);
};
document.ondragover = (event): void => event.preventDefault();
document.ondrop = (event): unknown => {
  event.preventDefault();
  return open([...(event.dataTransfer?.files ?? [])]);
};
window.onstorage = (): void => {
  showTally();
  if (table && isTakenOver()) giveWay();
};
listenToKeys((piece) => table?.view.pick(piece));

await restoreEvaluators(ludo);
live = savedSitting();
showTally();
showShelf();
begin();
window.onpopstate = begin;
