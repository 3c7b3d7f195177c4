// The page that opens a new table.

import { byId, messageOf, notify } from "../board/dom.js";
import { startEngine } from "../board/engine.js";
import { capitalised, PERSON } from "../board/game.js";
import { bindGameForm, readRules, readSeats, showClash } from "../board/game-form.js";
import { field } from "../board/rule-fields.js";
import { BOT, COMPUTERS } from "../board/seats.js";
import type { RuleOptions } from "../index.js";
import { bindKeyCard, showOwnTables } from "./own.js";
import { carryKeyAcrossLinks, followPrivateLink, goTo, ownKey } from "./player.js";
import { ask } from "./server.js";

/** The form but for its password. The tab's history keeps it, so that Back finds it as it was. */
interface Choices {
  rules: RuleOptions;
  seats: string[];
  counted: boolean;
  pace_ms: number;
  move_seconds: number | null;
}

followPrivateLink();
carryKeyAcrossLinks();
bindKeyCard("/");
showOwnTables();
const engine = await startEngine();
const earlier: Choices | undefined = history.state?.choices;
let isOpening = false;

function readChoices(): Choices {
  return {
    rules: readRules(engine),
    seats: readSeats(),
    counted: field("counted").checked,
    pace_ms: Number(field("pace").value),
    move_seconds: Number(field("move_seconds").value) || null,
  };
}

async function openTable(): Promise<void> {
  if (isOpening) return;
  isOpening = true;
  try {
    const body = { ...readChoices(), key: ownKey(), password: field("password").value };
    goTo((await ask<{ link: string }>("/tables", { body })).link);
  } catch (error) {
    isOpening = false;
    notify(`No table was opened. ${capitalised(messageOf(error))}.`);
  }
}

if (earlier) {
  field("counted").checked = earlier.counted;
  field("pace").value = String(earlier.pace_ms);
  field("move_seconds").value = String(earlier.move_seconds ?? "");
}
bindGameForm(engine, {
  seats: earlier?.seats ?? [PERSON, PERSON],
  rules: earlier?.rules ?? engine.ludo.rules(),
  choices: [PERSON, BOT, ...COMPUTERS],
  onChange: (rules, clash) => {
    showClash(clash);
    if (rules) history.replaceState({ ...history.state, choices: readChoices() }, "");
  },
});
byId("status").textContent = "A new table";
byId("setup-form").onsubmit = (event): void => {
  event.preventDefault();
  openTable();
};
// Back may bring this very page out of the browser's cache.
window.onpageshow = ({ persisted }): void => {
  if (!persisted) return;
  isOpening = false;
  showOwnTables();
};
