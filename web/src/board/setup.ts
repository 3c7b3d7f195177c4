// The dialog for a new game.

import type { GameRecord, Ludo, RuleOptions } from "../index.js";
import { byId } from "./dom.js";
import { PERSON } from "./game.js";
import { bindGameForm, field, readRules, readSeats, showClash } from "./game-form.js";
import { COMPUTERS, dropped } from "./seats.js";

export function randomSeed(): number {
  return Math.floor(Math.random() * 2 ** 32);
}

function seatWarnings(rules: RuleOptions): string[] {
  const files = [...new Set(readSeats())].flatMap((seat) => dropped.get(seat) ?? []);
  return files
    .filter((file) => !file.suits(rules))
    .map(({ name }) => `${name} was trained under other rules, and will play less well.`);
}

function choicesFor(players: number): string[] {
  const files = [...dropped].filter(([, file]) => file.players === players);
  return [PERSON, ...COMPUTERS, ...files.map(([key]) => key)];
}

export interface Proposal {
  seats: string[];
  rules: RuleOptions;
  /** Whether starting would end a game that is under way. */
  dropsGame: boolean;
}

/** Opens the dialog on these choices; `onStart` gets the game if one is started. */
export function openSetup(
  ludo: Ludo,
  { seats, rules, dropsGame }: Proposal,
  onStart: (game: GameRecord) => void,
): void {
  const dialog = byId<HTMLDialogElement>("setup");
  const onChange = (chosen: RuleOptions | undefined, clash: string): void => {
    const warnings = dropsGame ? ["A game is under way, and starting another drops it. Cancel to keep it."] : [];
    if (chosen) warnings.push(...seatWarnings(chosen));
    byId("setup-warning").textContent = warnings.join(" ");
    byId("setup-warning").hidden = warnings.length === 0;
    const badSeed = field("seed").validity.valid
      ? ""
      : "A seed is a whole number from 0 to 9007199254740991, or empty.";
    showClash(clash || badSeed);
  };
  field("seed").value = "";
  field("seed").oninput = bindGameForm(ludo, { seats, rules, choicesFor, onChange });
  byId("start").textContent = dropsGame ? "Drop it and start" : "Start";
  byId("setup-form").onsubmit = (): void => {
    const seed = field("seed").value === "" ? randomSeed() : Number(field("seed").value);
    onStart({ rules: readRules(ludo), agents: readSeats(), seed, moves: [] });
  };
  byId("cancel").onclick = (): void => dialog.close();
  dialog.showModal();
}
