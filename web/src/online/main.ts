// The page of one table: joining it, taking its events in order, and sending what the person does.

import { byId, clearOldNews, messageOf, notify } from "../board/dom.js";
import { startEngine } from "../board/engine.js";
import { capitalised } from "../board/game.js";
import { listenToKeys } from "../board/keys.js";
import { Connection } from "./connection.js";
import { askToJoin, bindJoinForm, showJoinForm } from "./join-form.js";
import { bindKeyCard, copyable } from "./own.js";
import { carryKeyAcrossLinks, followPrivateLink, goTo, isRemembered, ownKey, useKey } from "./player.js";
import { type Answer, PROTOCOL_VERSION, type Refusal, type Snapshot, type TableEvent } from "./protocol.js";
import { RemoteGame } from "./remote-game.js";
import { siteForOthers } from "./server.js";
import { keepVisit, type Pledge, recallVisit } from "./visit.js";

/** With more events than this waiting, moves are shown without their walk. */
const LONGEST_BACKLOG = 3;
/** After a move the next is not offered for this long, or the second tap of a double tap would play it unseen. */
const DOUBLE_TAP_MS = 500;

const table = location.pathname.split("/")[2];
const path = `/tables/${table}`;
const visit = recallVisit(table);
if (followPrivateLink() && visit.key !== undefined) {
  // The link's key takes over here, and the one that had the seat stays among the player's keys.
  const linked = ownKey();
  [visit.key, linked].forEach(useKey);
  visit.key = undefined;
}
if (visit.key !== undefined && !isRemembered()) useKey(visit.key);
/** Another tab may switch to another key, and this one must keep its seat. */
const key = visit.key ?? ownKey();
carryKeyAcrossLinks();
bindKeyCard(path, () => key);

const [engine, site] = await Promise.all([startEngine(), siteForOthers()]);
const link = `${site ?? location.origin}${path}`;
const backlog: { event: TableEvent; heardAt: number }[] = [];
let game: RemoteGame | undefined;
/** Our move, until the server tells of it. It is sent again if the question comes again. */
let unconfirmed: Answer | undefined;
let pickedAt = Number.NEGATIVE_INFINITY;
/** What the person has asked for, and the page must follow up once the server has answered. */
let wish: "watch" | "leave" | "again" | undefined;

const connection = new Connection(`${location.origin.replace("http", "ws")}${path}/socket`, {
  onEvent: (event) => backlog.push({ event, heardAt: Date.now() }) === 1 && workOffBacklog(),
  onLost,
  onTurnedAway,
});

async function workOffBacklog(): Promise<void> {
  for (; backlog.length > 0; backlog.shift()) {
    const { event, heardAt } = backlog[0];
    await take(event, heardAt).catch((error) =>
      notify(`The page could not show that: ${messageOf(error)}. Reload it.`),
    );
  }
}

async function take(event: TableEvent, heardAt: number): Promise<void> {
  switch (event.type) {
    case "snapshot":
      // The server has been upgraded under this page.
      return event.protocol === PROTOCOL_VERSION ? begin(event, heardAt) : location.reload();
    case "company":
      game?.seat(event, heardAt);
      return followUp();
    case "move":
      if (event.number === unconfirmed?.id) unconfirmed = undefined;
      if (!(await game?.move(event, heardAt, backlog.length > LONGEST_BACKLOG))) connection.join();
      return;
    case undefined:
      if (unconfirmed?.id === event.id) return connection.send(unconfirmed);
      await new Promise((done) => setTimeout(done, pickedAt + DOUBLE_TAP_MS - performance.now()));
      return game?.ask(event.id);
    case "ending":
      byId<HTMLDialogElement>("resigning").close();
      scrollTo({ top: 0 });
      return visit.pledge && game?.end(event, visit.pledge);
    case "error":
      // A second tap on a move, which was played at the first.
      if (event.code === "already_played") return;
      if (unconfirmed) game?.ask(unconfirmed.id);
      unconfirmed = undefined;
      wish = undefined;
      return notify(`${capitalised(event.message)}.`);
  }
}

function begin(snapshot: Snapshot, heardAt: number): void {
  if (document.body.dataset.connection === "lost") notify("");
  document.body.dataset.connection = "open";
  showJoinForm(false);
  visit.pledge ??= recallVisit(table).pledge ?? pledgeIn(snapshot);
  keepVisit(table, visit);
  byId("secret-hash").textContent = visit.pledge.secretHash;
  if (unconfirmed?.id !== snapshot.game?.moves.length) unconfirmed = undefined;
  const isArrival = game === undefined;
  game?.close();
  game = new RemoteGame(engine, snapshot, heardAt, link, act, pick);
  if (snapshot.ending) game.end(snapshot.ending, visit.pledge);
  const isFull = snapshot.company.seats.every(({ kind, name }) => kind !== "person" || name !== null);
  if (isArrival && isFull && wish !== "watch" && game.ownSeat < 0) notify("Every seat is taken, so you are watching.");
  wish = undefined;
}

function pledgeIn({ secret_hash, first_secret_roll, game }: Snapshot): Pledge {
  // The roll on the board is known too.
  return { secretHash: secret_hash, firstRoll: first_secret_roll, rollsKnown: game ? game.rolls.length + 1 : 0 };
}

function followUp(): void {
  const destination = wish === "again" ? game?.nextTable : wish === "leave" && game?.ownSeat === -1 && "/";
  if (!destination) return;
  wish = undefined;
  leaveFor(destination);
}

function leaveFor(destination: string): void {
  // The seat at the next table is kept for the key that sat here.
  if (destination !== "/" && key !== ownKey()) keepVisit(destination.split("/")[2], { key });
  goTo(destination);
}

function pick(piece: number): void {
  const id = game?.questionFor(piece);
  if (id === undefined) return;
  unconfirmed = { id, piece };
  pickedAt = performance.now();
  if (!connection.isOpen) {
    onLost();
    return;
  }
  clearOldNews();
  connection.send(unconfirmed);
}

function act(action: object, followedUp?: typeof wish): void {
  if (!connection.isOpen) {
    notify("The connection is lost, so nothing was done. Trying again…");
    return;
  }
  wish = followedUp;
  connection.send(action);
}

function onLost(cause = "the connection is lost"): void {
  document.body.dataset.connection = "lost";
  notify(`${capitalised(cause)}. Trying again…${unconfirmed ? " Your move is sent as soon as it is back." : ""}`);
}

function onTurnedAway(refusal: Refusal): void {
  if (document.body.dataset.connection === "lost") notify("");
  if (askToJoin(refusal) || game?.stage === "over") return;
  document.body.dataset.waiting = "stuck";
  showJoinForm(false);
  byId("status").textContent = "Not at the table";
  notify(`${capitalised(refusal.message)}.`, { label: "Retry", run: () => connection.join() });
}

function playAgain(): void {
  // The server makes sure that the next table is still there, but only for those who played.
  if (game?.nextTable && (game.ownSeat < 0 || !connection.isOpen)) leaveFor(game.nextTable);
  else act({ type: "again" }, "again");
}

bindJoinForm((introduction) => {
  wish = introduction.role === "watcher" ? "watch" : undefined;
  connection.join({ key, ...introduction });
});
byId("begin").before(...copyable(link, { id: "link", "aria-label": "This table's link" }));
byId("only-here").hidden = site !== null;
const clicks: Record<string, () => unknown> = {
  begin: () => act({ type: "start" }),
  leave: () => act({ type: "sit", seat: null }, "leave"),
  hint: () => game?.askHint(),
  "take-back": () => act({ type: "take_back" }),
  claim: () => act({ type: "claim" }),
  resign: () => byId<HTMLDialogElement>("resigning").showModal(),
  "resign-now": () => act({ type: "resign" }),
  again: playAgain,
};
for (const [id, action] of Object.entries(clicks)) byId(id).onclick = action;
listenToKeys((piece) => game?.view.pick(piece));
connection.join({ key });
