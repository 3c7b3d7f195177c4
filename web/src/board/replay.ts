// Stepping through a game, with the network's word on each choice.

import type { Explanation, Mistake, Review } from "../index.js";
import { byId, messageOf, notify } from "./dom.js";
import type { Game } from "./game.js";
import { noteMoment } from "./replay-history.js";
import { notableMistakes, showReview } from "./review.js";
import { think } from "./thinker.js";
import { View } from "./view.js";

export class Replay {
  private readonly view: View;
  private readonly slider = byId<HTMLInputElement>("moment");
  private readonly hints = new Map<number, Explanation[]>();
  private mistakes: Mistake[] = [];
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

  /** After the last, it goes to the first. */
  nextMistake(): void {
    const numbers = this.mistakes.map(({ number }) => number).sort((a, b) => a - b);
    const next = numbers.find((number) => number > this.slider.valueAsNumber) ?? numbers[0];
    if (next !== undefined) this.seek(next);
  }

  seek(wanted: number): void {
    const { game, slider, mistakes } = this;
    slider.valueAsNumber = wanted;
    const rolls = slider.valueAsNumber;
    const isAtEnd = rolls === game.length;
    const moment = isAtEnd ? `After all ${game.length} rolls` : `Roll ${rolls + 1} of ${game.length}`;
    byId("moment-text").textContent = moment;
    slider.ariaValueText = moment;
    byId("next-mistake").hidden = mistakes.length === 0;
    noteMoment(rolls);
    const common = { rolls, isReplay: true, mistakes, onOpen: (number: number): void => this.open(number) };
    // The roll after the last one was never made, and a game that goes on may still meet it.
    if (isAtEnd) {
      this.view.show({ ...common, result: this.result });
      return;
    }
    const offer = { roll: game.played.rolls[rolls], hint: this.hints.get(rolls), played: game.played.pieces[rolls] };
    this.view.show({ ...common, roll: offer.roll, offer, notes: [game.story(rolls)] });
    // The notice about win chances tells of a failure.
    if (!offer.hint && game.isChoice(rolls)) this.explain(rolls).catch(() => undefined);
  }

  private open(number: number): void {
    this.seek(number);
    scrollTo({ top: 0 });
  }

  private async explain(number: number): Promise<void> {
    const { game } = this;
    this.hints.set(number, await think("explain", game.rules, game.positions[number], game.played.rolls[number]));
    if (!this.isClosed && this.slider.valueAsNumber === number) this.seek(number);
  }

  private async review(known?: Review): Promise<void> {
    const { game } = this;
    const open = (number: number): void => this.open(number);
    showReview(game, known, open);
    try {
      const review = known ?? (await think("review", game.rules, game.played.record));
      if (this.isClosed) return;
      showReview(game, review, open);
      this.mistakes = notableMistakes(game, review);
      this.step(0);
    } catch (error) {
      if (!this.isClosed) notify(`No review: ${messageOf(error)}.`, { label: "Retry", run: () => this.review() });
    }
  }
}
