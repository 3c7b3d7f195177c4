// The dialog for a new game.

import type { GameRecord, RuleOptions } from "../index.js";
import { byId, raiseNotice } from "./dom.js";
import type { Engine } from "./engine.js";
import { PERSON } from "./game.js";
import { bindGameForm, readRules, readSeats, showClash } from "./game-form.js";
import { field } from "./rule-fields.js";
import { rulesName, rulesSummary } from "./rule-names.js";
import { COMPUTERS, type Dropped, dropped } from "./seats.js";

export function randomSeed(): number {
  return Math.floor(Math.random() * 2 ** 32);
}

function seatedFiles(): Dropped[] {
  return [...new Set(readSeats())].flatMap((seat) => dropped.get(seat) ?? []);
}

function seatWarnings(rules: RuleOptions): string[] {
  const strangers = seatedFiles().filter((file) => !file.suits(rules));
  return strangers.map(({ name }) => `${name} was trained under other rules, and will play less well.`);
}

/** Why a seated file cannot play this game, if one cannot. */
function seatClash({ ludo }: Engine, rules: RuleOptions): string {
  const otherCount = seatedFiles().find(({ players }) => players !== readSeats().length);
  const otherBoard = seatedFiles().find((file) => !file.knowsBoard(rules));
  const otherwise = "or give its seats to others.";
  if (otherCount)
    return `${otherCount.name} plays only games of ${otherCount.players}. Choose so many players, ${otherwise}`;
  if (!otherBoard) return "";
  const own = `${rulesName(ludo, otherBoard.rules)}. ${rulesSummary(ludo, otherBoard.rules)}`;
  return `${otherBoard.name} has not learnt this board. Choose its own, ${otherwise} It plays by ${own}`;
}

export interface Proposal {
  seats: string[];
  rules: RuleOptions;
  /** Whether starting would end a game that is under way. */
  dropsGame: boolean;
}

/** Opens the dialog on these choices; `onStart` gets the game if one is started. */
export function openSetup(
  engine: Engine,
  { seats, rules, dropsGame }: Proposal,
  onStart: (game: GameRecord) => void,
): void {
  const dialog = byId<HTMLDialogElement>("setup");
  const onChange = (chosen: RuleOptions | undefined, clash: string): void => {
    const warnings = dropsGame ? ["A game is under way, and starting another drops it. Cancel to keep it."] : [];
    const refusal = clash || (chosen && seatClash(engine, chosen));
    if (chosen && !refusal) warnings.push(...seatWarnings(chosen));
    byId("setup-warning").textContent = warnings.join(" ");
    byId("setup-warning").hidden = warnings.length === 0;
    const badSeed = field("seed").validity.valid
      ? ""
      : "A seed is a whole number from 0 to 9007199254740991, or empty.";
    showClash(refusal || badSeed);
  };
  const choices = [PERSON, ...COMPUTERS, ...dropped.keys()];
  field("seed").value = "";
  field("seed").oninput = bindGameForm(engine, { seats, rules, choices, onChange });
  byId("start").textContent = dropsGame ? "Drop it and start" : "Start";
  byId("setup-form").onsubmit = (): void => {
    const seed = field("seed").value === "" ? randomSeed() : Number(field("seed").value);
    onStart({ rules: readRules(engine), agents: readSeats(), seed, moves: [] });
  };
  byId("cancel").onclick = (): void => dialog.close();
  dialog.showModal();
  raiseNotice();
}
