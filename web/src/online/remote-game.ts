// A table's game on the page, from one snapshot on.

import { byId, html, messageOf, notify } from "../board/dom.js";
import type { Engine } from "../board/engine.js";
import { setAvailable } from "../board/focus.js";
import { Game } from "../board/game.js";
import { newsSince } from "../board/news.js";
import { downloadLine, replayFragment } from "../board/records.js";
import { think } from "../board/thinker.js";
import { View } from "../board/view.js";
import type { Explanation } from "../index.js";
import { countdown } from "./clock.js";
import { markTurn, type Stage, seatOf, showCompany } from "./company.js";
import { checkDice } from "./fairness.js";
import { playerName, recordLabel } from "./names.js";
import type { Company, Ending, Moved, Next, Snapshot } from "./protocol.js";
import type { Pledge } from "./visit.js";
import { absences, closingNotes, result, resultForReplay, terms } from "./words.js";

const STEP_MS = 80;

export class RemoteGame {
  private readonly game: Game;
  view: View;
  private company: Company;
  private next: Next;
  /** When the time for the choice on the board runs out, on this device's clock. */
  private deadline?: number;
  /** The number of the roll that the server has asked us to play. */
  private asked?: number;
  private hint?: Explanation[];
  private closing?: { hasLeavers: boolean; status: string; notes: string[]; open: (rolls: number) => void };

  constructor(
    engine: Engine,
    private readonly snapshot: Snapshot,
    heardAt: number,
    private readonly link: string,
    private readonly send: (action: object) => void,
    private readonly onPick: (piece: number) => void,
  ) {
    const { rules, company, game } = snapshot;
    const played = engine.ludo.game({ rules, players: company.seats.length, starter: game?.starter ?? 0 });
    for (const [number, piece] of game?.moves.entries() ?? []) played.play(game?.rolls[number] ?? 0, piece);
    this.game = new Game(engine, played);
    this.company = company;
    this.next = game?.next ?? null;
    this.view = this.newView();
    byId("terms").replaceChildren(...terms(this.game, snapshot).map((term) => html("li", {}, term)));
    this.seat(company, heardAt);
  }

  get stage(): Stage {
    if (this.snapshot.game === null) return "waiting";
    return this.next === null ? "over" : "playing";
  }

  /** -1 for someone who watches. */
  get ownSeat(): number {
    return seatOf(this.snapshot.you, this.company);
  }

  /** The link of the table at which the players play again. */
  get nextTable(): string | null {
    return this.company.next_table;
  }

  close(): void {
    this.view.close();
  }

  seat(company: Company, heardAt: number): void {
    const before = this.ownSeat;
    this.company = company;
    for (const [index, seat] of company.seats.entries()) this.game.seats[index] = recordLabel(seat);
    if (this.ownSeat !== before) this.renewView();
    this.setDeadline(this.next && company.seats[this.next.seat].time_left_ms, heardAt);
    showCompany(this.game, company, heardAt, {
      name: this.snapshot.you,
      stage: this.stage,
      link: this.link,
      hasPassword: this.snapshot.password,
      send: this.send,
    });
    this.show();
  }

  /** Returns whether it was the move that was due. If not, only a new snapshot helps. */
  async move({ number, roll, piece, next }: Moved, heardAt: number, isHurried: boolean): Promise<boolean> {
    const { played } = this.game;
    if (number !== this.game.length) return false;
    this.asked = undefined;
    this.hint = undefined;
    this.show();
    played.play(roll, piece);
    this.next = next;
    this.setDeadline(next?.time_left_ms ?? null, heardAt);
    if (!isHurried && !document.hidden) await this.view.animate(STEP_MS);
    this.show();
    return true;
  }

  ask(number: number): void {
    this.asked = number;
    this.show();
  }

  /** The number of the roll on the board, if we may play it with `piece`. */
  questionFor(piece: number): number | undefined {
    return this.isOurChoice && this.moves.some((move) => move.piece === piece) ? this.asked : undefined;
  }

  async askHint(): Promise<void> {
    const { game, asked, next } = this;
    if (this.snapshot.counted || !this.isOurChoice || next === null) return;
    try {
      const hint = await think("explain", game.rules, game.played.position, next.roll);
      if (this.asked !== asked) return;
      this.hint = hint;
      this.show();
    } catch (error) {
      notify(`No hint: ${messageOf(error)}.`);
    }
  }

  end(ending: Ending, pledge: Pledge): void {
    const { isFair, words } = checkDice(this.game.played, pledge, ending.secret);
    const told = resultForReplay(this.company.seats.map(playerName), ending.winners, ending.left);
    const replayLink = (rolls: number): string => `/static/${replayFragment(ending.record, told, rolls)}`;
    this.next = null;
    this.closing = {
      hasLeavers: ending.left.length > 0,
      status: result(this.game, ending),
      notes: [...closingNotes(this.game, ending), words],
      open: (rolls): void => location.assign(replayLink(rolls)),
    };
    if (isFair === false) notify(words);
    byId("secret").textContent = `The secret was ${ending.secret}.`;
    byId("download").onclick = (): void => downloadLine(ending.record, pledge.secretHash.slice(0, 8));
    byId<HTMLAnchorElement>("review").href = replayLink(0);
    this.renewView();
    this.seat(this.company, Date.now());
  }

  private setDeadline(timeLeft: number | null, heardAt: number): void {
    this.deadline = timeLeft === null ? undefined : heardAt + timeLeft;
  }

  private get isOurChoice(): boolean {
    const isOurs = this.next?.seat === this.ownSeat && !this.company.seats[this.ownSeat].away;
    return isOurs && this.asked === this.game.length;
  }

  private get moves(): ReturnType<Game["movesAt"]> {
    return this.next === null ? [] : this.game.played.moves(this.next.roll);
  }

  private renewView(): void {
    this.view.close();
    this.view = this.newView();
  }

  private newView(): View {
    // Watchers see none either, since they could tell a player.
    const areSecret = this.snapshot.counted && this.stage === "playing";
    // They are those on the board, which say nothing of a game that someone has lost by leaving.
    const hidesChances = areSecret || this.stage === "waiting" || this.closing?.hasLeavers === true;
    byId("chances-card").hidden = hidesChances;
    return new View(this.game, { ownSeat: Math.max(this.ownSeat, 0), hidesChances });
  }

  private show(): void {
    const { game, hint, isOurChoice, stage, closing, onPick } = this;
    const isPlaying = stage === "playing";
    this.view.show({
      rolls: game.length,
      roll: this.next?.roll,
      waitingFor: isOurChoice ? "piece" : undefined,
      offer: isOurChoice && this.next ? { roll: this.next.roll, hint, onPick } : undefined,
      news: isPlaying ? this.news() : [],
      notes: closing?.notes ?? (isPlaying ? absences(game, this.company, this.ownSeat) : []),
      onOpen: closing?.open,
      result: closing?.status,
      unplaced: [...this.company.seats.keys()].filter((seat) => this.company.seats[seat].away),
    });
    markTurn(this.next?.seat);
    document.body.dataset.rolls = String(game.length);
    this.showClock();
    this.showButtons();
    if (stage === "waiting") this.showWaiting();
    // The ending is on its way, and the board alone does not say who has won.
    if (stage === "over" && !closing) {
      byId("status").textContent = "The game is over";
      document.body.dataset.waiting = "nothing";
    }
  }

  /** Who is being waited for, and how long. It stands beside the status, which a phone has in view. */
  private showClock(): void {
    const { deadline, next, stage } = this;
    byId("clock").hidden = stage !== "playing";
    if (deadline === undefined || next === null) {
      byId("clock").replaceChildren();
      return;
    }
    const { name, connected } = this.company.seats[next.seat];
    const waitingFor = ["Waiting for ", html("bdi", {}, String(name)), connected ? "" : ", who is not connected"];
    const subject = html("span", {}, ...(next.seat === this.ownSeat ? ["Your move"] : waitingFor));
    byId("clock").replaceChildren(subject, countdown(deadline));
  }

  private showButtons(): void {
    const { stage, ownSeat, company, closing } = this;
    const own = company.seats[ownSeat];
    const isInPlay = stage === "playing" && own !== undefined && !own.resigned && !this.game.places().includes(ownSeat);
    const mayAskAgain = own !== undefined || company.host === this.snapshot.you;
    const shown: Record<string, boolean> = {
      invitation: stage === "waiting",
      leave: stage === "waiting" && own !== undefined,
      hint: isInPlay && !this.snapshot.counted,
      resign: isInPlay,
      "take-back": isInPlay && own.away,
      claim: isInPlay && own.can_claim,
      afterwards: closing !== undefined,
      again: mayAskAgain || company.next_table !== null,
    };
    for (const [id, isShown] of Object.entries(shown)) byId(id).hidden = !isShown;
    setAvailable("hint", this.isOurChoice);
    byId("again").textContent = company.next_table === null ? "Play again" : "Join the next game";
  }

  /** What has happened from our last roll on. Someone who watches gets the last round. */
  private news(): string[] {
    const { game, ownSeat } = this;
    const lastOwn = game.played.pieces.findLastIndex((_, number) => game.positions[number].turn === ownSeat);
    const since = ownSeat < 0 ? game.length - game.seats.length : lastOwn;
    return newsSince(game, Math.max(since, 0), (seat) => seat === ownSeat, true);
  }

  private showWaiting(): void {
    const { seats, host } = this.company;
    const isHost = host === this.snapshot.you;
    const isFull = seats.every((seat) => seat.name !== null);
    const missing = seats.find((seat) => seat.name !== null && (seat.awaited || seat.away));
    let status = isHost ? "Every seat is taken" : `Waiting for ${host ?? "the host"} to start`;
    if (missing) status = `Waiting for ${missing.name}`;
    if (!isFull) status = "Send this link to the other players";
    byId("status").textContent = status;
    byId("begin").hidden = !isHost;
    byId<HTMLButtonElement>("begin").disabled = !isFull || missing !== undefined;
    document.body.dataset.waiting = "players";
  }
}
