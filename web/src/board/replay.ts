// Stepping through a game, with the network's word on each choice.

import type { Explanation, Review } from "../index.js";
import { byId, messageOf, notify } from "./dom.js";
import type { Game } from "./game.js";
import { showReview } from "./review.js";
import { think } from "./thinker.js";
import { View } from "./view.js";

export class Replay {
  private readonly view: View;
  private readonly slider = byId<HTMLInputElement>("moment");
  private readonly hints = new Map<number, Explanation[]>();
  private isClosed = false;

  /** Opens after `rolls` rolls. It works out the `review` unless it is given. A `result` overrules the board's. */
  constructor(
    readonly game: Game,
    rolls = 0,
    review?: Review,
    private readonly result?: string,
  ) {
    this.view = new View(game);
    this.slider.max = String(game.length);
    this.seek(rolls);
    this.review(review);
  }

  close(): void {
    this.isClosed = true;
    this.view.close();
  }

  step(by: number): void {
    this.seek(this.slider.valueAsNumber + by);
  }

  seek(wanted: number): void {
    const { game, slider } = this;
    slider.valueAsNumber = wanted;
    const rolls = slider.valueAsNumber;
    byId("moment-text").textContent = `${rolls} of ${game.length} rolls`;
    // The roll after the last one was never made, and a game that goes on may still meet it.
    if (rolls === game.length) {
      this.view.show({ rolls, result: this.result });
      return;
    }
    const offer = { moves: game.movesAt(rolls), hint: this.hints.get(rolls), played: game.played.pieces[rolls] };
    this.view.show({ rolls, roll: game.played.rolls[rolls], offer });
    // The notice about win chances tells of a failure.
    if (!offer.hint && game.isChoice(rolls)) this.explain(rolls).catch(() => undefined);
  }

  private async explain(number: number): Promise<void> {
    const { game } = this;
    this.hints.set(number, await think("explain", game.rules, game.positions[number], game.played.rolls[number]));
    if (!this.isClosed && this.slider.valueAsNumber === number) this.seek(number);
  }

  private async review(known?: Review): Promise<void> {
    const { game } = this;
    const open = (number: number): void => {
      this.seek(number);
      scrollTo({ top: 0 });
    };
    showReview(game, known, open);
    try {
      const review = known ?? (await think("review", game.rules, game.played.record));
      if (!this.isClosed) showReview(game, review, open);
    } catch (error) {
      const run = (): void => {
        this.view.retry();
        this.review();
      };
      if (!this.isClosed) notify(`No review: ${messageOf(error)}.`, { label: "Retry", run });
    }
  }
}
