// A table's game on the page, from one snapshot on.

import { byId, clearOldNews, messageOf, notify } from "../board/dom.js";
import { Game } from "../board/game.js";
import { downloadLine } from "../board/records.js";
import { think } from "../board/thinker.js";
import { View } from "../board/view.js";
import type { Explanation, Ludo } from "../index.js";
import { markTurn, seatLabel, seatOf, showCompany, type Viewer } from "./company.js";
import { checkDice } from "./fairness.js";
import type { Company, Ending, Moved, Next, Snapshot } from "./protocol.js";

const STEP_MS = 80;

export class RemoteGame {
  private readonly game: Game;
  private view: View;
  private company: Company;
  private next: Next;
  /** The number of the roll that the server has asked us to play. */
  private asked?: number;
  private hint?: Explanation[];
  private closingNotes: string[] = [];

  constructor(
    private readonly ludo: Ludo,
    private readonly snapshot: Snapshot,
    private readonly send: (action: object) => void,
  ) {
    const { rules, company, game, counted } = snapshot;
    const played = ludo.game({ rules, players: company.seats.length, starter: game?.starter ?? 0 });
    for (const [number, piece] of game?.moves.entries() ?? []) played.play(game?.rolls[number] ?? 0, piece);
    this.game = new Game(ludo, played);
    this.company = company;
    this.next = game?.next ?? null;
    this.view = this.newView();
    byId("terms").textContent = counted ? "This game counts, so it has no hints." : "This game does not count.";
    byId("download").hidden = true;
    this.seat(company);
  }

  close(): void {
    this.view.close();
  }

  seat(company: Company): void {
    const before = this.ownSeat;
    this.company = company;
    for (const [index, seat] of company.seats.entries()) this.game.seats[index] = seatLabel(seat);
    if (this.ownSeat !== before) this.renewView();
    showCompany(this.game, company, { name: this.snapshot.you, stage: this.stage, send: this.send });
    this.show();
  }

  /** Returns whether it was the move that was due. If not, only a new snapshot helps. */
  async move({ number, roll, piece, next }: Moved, isHurried: boolean): Promise<boolean> {
    const { played } = this.game;
    if (number !== this.game.length) return false;
    const before = played.position;
    this.asked = undefined;
    this.hint = undefined;
    this.show();
    played.play(roll, piece);
    this.next = next;
    if (!isHurried && !document.hidden) await this.view.board.animate(before, played.position, STEP_MS);
    this.show();
    return true;
  }

  ask(number: number): void {
    this.asked = number;
    this.show();
  }

  pick(piece: number): void {
    if (!this.isOurChoice || !this.moves.some((move) => move.piece === piece)) return;
    clearOldNews();
    this.send({ id: this.asked, piece });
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

  async end(ending: Ending, promisedHash: string): Promise<void> {
    const verdict = await checkDice(this.ludo, this.game.played, promisedHash, ending);
    this.closingNotes = [ending.counted ? "This game is in the results." : "This game does not count.", verdict];
    // A hand-over takes a game out of the results, so only the ending knows whether it counted.
    byId("terms").textContent = "";
    byId("seed").textContent = `It is the hash of "${ending.seed}:${ending.salt}".`;
    byId("download").hidden = false;
    byId("download").onclick = (): void => downloadLine(ending.record, ending.seed);
    this.renewView();
    this.seat(this.company);
  }

  private get stage(): Viewer["stage"] {
    if (this.snapshot.game === null) return "waiting";
    return this.next === null ? "over" : "playing";
  }

  /** -1 for someone who watches. */
  private get ownSeat(): number {
    return seatOf(this.snapshot.you, this.company);
  }

  private get isOurChoice(): boolean {
    return this.asked === this.game.length && this.next?.seat === this.ownSeat;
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
    const hidesChances = this.stage === "waiting" || (this.snapshot.counted && this.stage === "playing");
    byId("chances-card").hidden = hidesChances;
    return new View(this.game, {
      onPick: (piece) => this.pick(piece),
      ownSeat: Math.max(this.ownSeat, 0),
      hidesChances,
    });
  }

  private show(): void {
    const { game, hint, isOurChoice, stage } = this;
    const onPick = (piece: number): void => this.pick(piece);
    this.view.show({
      rolls: game.length,
      roll: this.next?.roll,
      waitingFor: isOurChoice ? "piece" : undefined,
      offer: isOurChoice ? { moves: this.moves, hint, onPick } : undefined,
      notes: stage === "over" ? this.closingNotes : this.ownPass(),
    });
    markTurn(this.next?.seat);
    document.body.dataset.rolls = String(game.length);
    byId("hint").hidden = this.snapshot.counted || stage !== "playing" || this.ownSeat < 0;
    byId<HTMLButtonElement>("hint").disabled = !isOurChoice;
    byId("invitation").hidden = stage !== "waiting";
    if (stage === "waiting") this.showWaiting();
  }

  /** Why our last roll passed, if it did. On a phone the log is out of sight. */
  private ownPass(): string[] {
    const { game } = this;
    const last = game.played.pieces.findLastIndex((_, number) => game.positions[number].turn === this.ownSeat);
    const isNews = last >= 0 && game.played.pieces[last] === null && this.next?.seat !== this.ownSeat;
    return isNews ? [game.story(last)] : [];
  }

  private showWaiting(): void {
    const isFull = this.company.seats.every((seat) => seat.name !== null);
    const isHost = this.company.host === this.snapshot.you;
    const onceFull = isHost ? "Every seat is taken" : "Waiting for the host to start";
    byId("status").textContent = isFull ? onceFull : "Send this link to the other players";
    byId("begin").hidden = !isHost;
    byId<HTMLButtonElement>("begin").disabled = !isFull;
    document.body.dataset.waiting = "players";
  }
}
