// The page that opens a new table.

import { byId, messageOf, notify } from "../board/dom.js";
import { startEngine } from "../board/engine.js";
import { capitalised, PERSON } from "../board/game.js";
import { bindGameForm, field, readRules, readSeats, showClash } from "../board/game-form.js";
import { BOT, COMPUTERS } from "../board/seats.js";
import { keepVisit, newKey } from "./memory.js";

const ludo = await startEngine();

async function openTable(): Promise<void> {
  const key = newKey();
  const wanted = {
    key,
    rules: readRules(ludo),
    seats: readSeats(),
    password: field("password").value,
    counted: field("counted").checked,
    pace_ms: Number(field("pace").value),
  };
  const response = await fetch("/tables", { method: "POST", body: JSON.stringify(wanted) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.message);
  keepVisit(answer.table, { key });
  location.assign(answer.link);
}

bindGameForm(ludo, {
  seats: [PERSON, PERSON],
  rules: ludo.rules(),
  choicesFor: () => [PERSON, BOT, ...COMPUTERS],
  onChange: (_, clash) => showClash(clash),
});
byId("status").textContent = "A new table";
byId("setup-form").onsubmit = (event): void => {
  event.preventDefault();
  openTable().catch((error) => notify(`No table was opened. ${capitalised(messageOf(error))}.`));
};
