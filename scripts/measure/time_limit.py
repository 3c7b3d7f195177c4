"""Prints how long moves take under a time limit: python scripts/measure/time_limit.py"""

import time

import numpy as np

import ludo_rl

MOVES = 60

for players in (2, 4):
    envs = ludo_rl.VectorEnv(MOVES, players)
    envs.reset(seed=0)
    for _ in range(15):
        envs.step(envs.action_space.sample())
    for limit in (5, 50):
        net = ludo_rl.load("net", players).within(limit)
        taken = []
        for game in np.flatnonzero(envs.rolls()).tolist():
            roll = int(envs.rolls()[game])
            position, began = envs.position(game), time.perf_counter()
            net.move_values(position, roll)
            taken.append(1000 * (time.perf_counter() - began))
        print(f"{players} players, {limit} ms: median {np.median(taken):.2f} ms, longest {max(taken):.2f} ms")
