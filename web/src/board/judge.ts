// Working out each side's win chance at every moment of a game.

import { messageOf, notify } from "./dom.js";
import type { Game } from "./game.js";
import { arrivals, think } from "./thinker.js";

export class Judge {
  /** By moment and seat, as far as they are known. There are none on a board that no network knows. */
  chances?: number[][] = [];
  private state: "idle" | "busy" | "failed" = "idle";
  private readonly closing = new AbortController();

  constructor(
    private readonly game: Game,
    private readonly onNews: () => void,
  ) {
    // Whichever Retry brings the network, the chances follow.
    arrivals.addEventListener("judge", () => this.retry(), { signal: this.closing.signal });
  }

  close(): void {
    this.closing.abort();
  }

  /** Forgets the chances after `rolls` rolls, which have been taken back. */
  rewind(rolls: number): void {
    this.chances = this.chances?.slice(0, rolls + 1);
  }

  /** Works out those that are missing. After a failure it waits to be asked again. */
  async catchUp(): Promise<void> {
    const { game, chances } = this;
    const { signal } = this.closing;
    if (this.state !== "idle" || signal.aborted || !chances || chances.length >= game.positions.length) return;
    this.state = "busy";
    try {
      if (chances.length === 0 && !(await this.hasNetwork())) this.chances = undefined;
      else chances.push(...(await think("chances", game.rules, game.positions.slice(chances.length))));
    } catch (error) {
      this.state = "failed";
      // A game that cannot go on has the more urgent notice.
      if (signal.aborted || document.body.dataset.waiting === "stuck") return;
      return notify(`No win chances: ${messageOf(error)}.`, { label: "Retry", run: () => this.retry() });
    }
    this.state = "idle";
    if (!signal.aborted) this.onNews();
    this.catchUp();
  }

  private async hasNetwork(): Promise<boolean> {
    const { rules, seats } = this.game;
    if (!(await think("hasJudge", rules, seats.length))) return false;
    if (!(await think("knows", rules, seats.length)) && !this.closing.signal.aborted) {
      notify("The network has not learnt these rules, so its chances, hints and play are rough.");
    }
    return true;
  }

  private retry(): void {
    if (this.state === "failed") this.state = "idle";
    this.chances ??= [];
    this.catchUp();
  }
}
