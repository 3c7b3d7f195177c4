// Prints how long moves take under a time limit in WebAssembly.

import { readFileSync } from "node:fs";
import { Ludo } from "../dist/index.js";

const MOVES = 60;
const ludo = await Ludo.load();

for (const players of [2, 4]) {
  const net = ludo.evaluator(
    readFileSync(new URL(`../../checkpoints/classic-${players}.safetensors`, import.meta.url)),
  );
  // The engine compiles the search when it first runs.
  ludo.game({ players }).evaluate(net, { milliseconds: 200 });
  for (const milliseconds of [5, 50]) {
    const game = ludo.game({ players, seed: 1 });
    const taken = [];
    while (!game.isOver && taken.length < MOVES) {
      const began = performance.now();
      const piece = game.choose(net, game.roll, { milliseconds });
      const time = performance.now() - began;
      // A forced move takes no time.
      if (time > milliseconds / 2) taken.push(time);
      game.play(game.roll, piece);
    }
    taken.sort((a, b) => a - b);
    const [median, longest] = [taken[taken.length >> 1], taken.at(-1)].map((time) => time.toFixed(2));
    console.log(`${players} players, ${milliseconds} ms: median ${median} ms, longest ${longest} ms`);
  }
}
