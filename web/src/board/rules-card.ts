// The rules in force: their name, all that they say, and a legend for the marks on the board.

import { byId, html, svg } from "./dom.js";
import { numberedPiece, sign, square } from "./drawing.js";
import { COLOURS, capitalised, type Game } from "./game.js";
import { landing, loss, riskLabel, trail } from "./marks.js";
import type { Point } from "./places.js";
import { rulesName, rulesSummary } from "./rule-names.js";

const ACROSS: Point[] = [
  [-0.5, 0],
  [0.6, 0],
];

function entry(meaning: string, ...drawing: SVGElement[]): HTMLElement {
  const icon = svg("svg", { viewBox: "-.7 -.6 1.4 1.2", "aria-hidden": "true", class: COLOURS[0] }, ...drawing);
  return html("li", {}, icon, html("span", {}, meaning));
}

function marksOfPlay(): HTMLElement[] {
  const movable = numberedPiece(0, 0);
  movable.classList.add("movable");
  return [
    entry("A piece that can move. Tap it, or press its number.", movable),
    entry("Where that piece would land.", landing("offered", 0, false)),
    entry("The best move, in a hint or a review.", landing("best", 0, false)),
    entry("The move that was played, in a review, if it was not the best.", landing("played", 0, false)),
    entry("The way of a piece that has just moved.", trail("made", COLOURS[0], ACROSS)),
    entry("A piece that has just been captured.", loss()),
    entry("The chance that a piece on that square is captured before its side's next turn.", riskLabel(0.17)),
  ];
}

export function showRules({ engine, rules, seats, layout }: Game): void {
  const { topics, marks } = engine.teller.describeRules(rules, seats.length);
  const name = `${rulesName(engine.ludo, rules)}${rules.teams ? ", in teams" : ""}`;
  const startSign = sign(layout.safeSteps.includes(0) ? "safe" : "arrow");
  const legend = [
    entry("A start square, where that side's pieces come out of the yard.", square(true), startSign),
    entry("A square of the home column, which only that side enters.", square(true)),
    ...marks.map(([mark, meaning]) => entry(meaning, square(false), sign(mark))),
  ];
  const told = topics.flatMap(({ topic, words }) => [html("dt", {}, capitalised(topic)), html("dd", {}, words)]);
  const folded = (title: string, content: HTMLElement): HTMLElement =>
    html("details", {}, html("summary", {}, title), content);
  byId("rules-name").textContent = name;
  byId("rules").replaceChildren(
    html("h2", {}, name),
    html("p", {}, rulesSummary(engine.ludo, rules)),
    html("ul", { class: "key" }, ...legend),
    folded("The marks of a move", html("ul", { class: "key" }, ...marksOfPlay())),
    folded("All the rules", html("dl", {}, ...told)),
  );
}
