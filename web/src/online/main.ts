// The page of one table: joining it, and taking its events in order.

import { byId, messageOf, notify } from "../board/dom.js";
import { startEngine } from "../board/engine.js";
import { capitalised } from "../board/game.js";
import { listenToKeys } from "../board/keys.js";
import { Connection } from "./connection.js";
import { keepName, keepVisit, recallName, recallVisit } from "./memory.js";
import type { Refusal, TableEvent } from "./protocol.js";
import { RemoteGame } from "./remote-game.js";

/** With more events than this waiting, moves are shown without their walk. */
const LONGEST_BACKLOG = 3;
const QUESTIONS = ["name_needed", "password_needed"];
const CORRECTIONS = ["bad_name", "wrong_password"];

const ludo = await startEngine();
const table = location.pathname.split("/")[2];
const visit = recallVisit(table);
const name = byId<HTMLInputElement>("name");
const link = byId<HTMLInputElement>("link");
const backlog: TableEvent[] = [];
let game: RemoteGame | undefined;

const connection = new Connection(`${location.origin.replace("http", "ws")}/tables/${table}/socket`, {
  onEvent: (event) => backlog.push(event) === 1 && workOffBacklog(),
  onLost: (cause) => {
    document.body.dataset.connection = "lost";
    notify(`${capitalised(cause ?? "the connection is lost")}. Trying again…`);
  },
  onTurnedAway,
});

async function workOffBacklog(): Promise<void> {
  for (; backlog.length > 0; backlog.shift()) {
    await take(backlog[0]).catch((error) => notify(`The page could not show that: ${messageOf(error)}. Reload it.`));
  }
}

async function take(event: TableEvent): Promise<void> {
  switch (event.type) {
    case "snapshot":
      if (document.body.dataset.connection === "lost") notify("");
      document.body.dataset.connection = "open";
      visit.seedHash ??= event.seed_hash;
      keepVisit(table, visit);
      byId("seed-hash").textContent = visit.seedHash;
      game?.close();
      game = new RemoteGame(ludo, event, (action) => connection.send(action));
      return event.ending ? take(event.ending) : undefined;
    case "company":
      return game?.seat(event);
    case "move":
      if (!(await game?.move(event, backlog.length > LONGEST_BACKLOG))) connection.join();
      return;
    case undefined:
      return game?.ask(event.id);
    case "ending":
      return game?.end(event, visit.seedHash ?? "");
    case "error":
      // A second tap on a move, which was played at the first.
      if (event.code === "already_played") return;
      return notify(`${capitalised(event.message)}.`);
  }
}

function onTurnedAway({ code, message }: Refusal): void {
  notify("");
  if (![...QUESTIONS, ...CORRECTIONS].includes(code)) {
    if (document.body.dataset.waiting === "over") return;
    document.body.dataset.waiting = "stuck";
    byId("status").textContent = "Not at the table";
    notify(`${capitalised(message)}.`, { label: "Retry", run: () => connection.join() });
    return;
  }
  byId("status").textContent = "Join this table";
  if (code === "password_needed") byId("password-field").hidden = false;
  byId("setup-error").textContent = `${capitalised(message)}.`;
  byId("setup-error").hidden = QUESTIONS.includes(code);
  byId<HTMLDialogElement>("join").showModal();
}

name.value = recallName();
link.value = `${location.origin}/tables/${table}`;
byId("join").oncancel = (event): void => event.preventDefault();
byId<HTMLFormElement>("join-form").onsubmit = ({ submitter }): void => {
  keepName(name.value);
  // Before the server hears of it, so that a reload cannot lose the seat.
  keepVisit(table, visit);
  const role = (submitter as HTMLButtonElement | null)?.value;
  connection.join({
    key: visit.key,
    name: name.value,
    password: byId<HTMLInputElement>("password").value || null,
    role,
  });
};
byId("copy").onclick = (): void => {
  link.select();
  // Unlike the clipboard's own interface, it also works over plain http.
  document.execCommand("copy");
};
byId("begin").onclick = (): void => connection.send({ type: "start" });
byId("hint").onclick = (): unknown => game?.askHint();
listenToKeys((piece) => game?.pick(piece));
connection.join({ key: visit.key });
