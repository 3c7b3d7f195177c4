"""The two-player network's raw win chances against what happens in its games against itself at @1.

.venv/bin/python scripts/measure/calibration.py [AGENT]
"""

import sys

import numpy as np
from timing import print_table

import ludo_rl

GAMES, AT_ONCE, SEED = 100_000, 5000, 2027

net = ludo_rl.load(sys.argv[1] if sys.argv[1:] else "net@1")
envs = ludo_rl.VectorEnv(AT_ONCE, opponent=None)
# For each game and tenth: its choices, and the sum of red's predicted chances at them.
counts, predicted = np.zeros((2, GAMES, 10))
won = np.zeros(GAMES)
for first in range(0, GAMES, AT_ONCE):
    envs.reset(seed=SEED + first)
    playing = np.arange(AT_ONCE)
    while len(playing):
        positions = [array[playing] for array in envs.positions()]
        chances = net.evaluate(*positions)[:, 0]
        cells = first + playing, np.minimum(10 * chances, 9).astype(int)
        counts[cells] += 1
        predicted[cells] += chances
        # Slots whose game has ended play on unseen.
        actions = envs.action_masks().argmax(axis=1)
        actions[playing] = ludo_rl.choose(net, envs.rolls()[playing], *positions)
        ended, info = envs.step(actions)[2::2]
        won[first + playing] = info["rewards"][playing, 0] > 0
        playing = playing[~ended[playing]]

total = counts.sum(axis=0)
gaps = counts * won[:, None] - predicted
gap, mean = gaps.sum(axis=0) / total, predicted.sum(axis=0) / total
# The positions of one game share its result, so the interval is taken over games.
margin = 1.96 * np.sqrt(((gaps - counts * gap) ** 2).sum(axis=0)) / total
rows = {"predicted, %": mean, "won, %": mean + gap, "95% margin": margin}
print_table(
    ["tenth", *map(str, range(1, 11))],
    [[label, *(f"{100 * figure:.1f}" for figure in row)] for label, row in rows.items()],
)
