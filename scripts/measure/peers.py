"""Items a second in other Ludo programs, and in this toolkit's Python environment. Each checks its own work."""

import random
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ludopy
import numpy as np
import onnxruntime
import pyspiel

import ludo_rl

SECONDS = 1.0
PYTHON_GAMES = 4096
# The very game that OpenSpiel plays.
MAEDN = ludo_rl.PRESETS["german"] | {"three_tries": False}
# Rolls in a game of random play, in any of these programs' rules.
LIKELY_ROLLS = range(100, 1500)
# One side's real choices in such a game.
LIKELY_CHOICES = range(15, 300)


def rolls_a_second(play: Callable[[], tuple[int, int, float]], likely: range = LIKELY_ROLLS) -> float:
    """`play` returns the rolls that it played, the games that ended, and the seconds that count."""
    totals = np.zeros(3)
    while totals[2] < SECONDS:
        totals += play()
    rolls, games, seconds = totals
    if round(rolls / games) not in likely:
        raise RuntimeError(f"the benchmark failed its own check: games took {rolls / games:.0f} rolls")
    return float(rolls / seconds)


def open_spiel_native(players: int) -> float:
    """Random bots in its C++ loop. Making the state and counting the rolls are not timed."""
    game = pyspiel.load_game("maedn", {"players": players})
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(players)]

    def play() -> tuple[int, int, float]:
        state, seed = game.new_initial_state(), random.getrandbits(30)
        began = time.perf_counter()
        pyspiel.evaluate_bots(state, bots, seed)
        took = time.perf_counter() - began
        return sum(step.player == int(pyspiel.PlayerId.CHANCE) for step in state.full_history()), 1, took

    return rolls_a_second(play)


def open_spiel_python(players: int) -> float:
    """A roll, an observation, the legal actions and a random one, from Python."""
    game = pyspiel.load_game("maedn", {"players": players})

    def play() -> tuple[int, int, float]:
        state, rolls, began = game.new_initial_state(), 0, time.perf_counter()
        while not state.is_terminal():
            state.apply_action(int(6 * random.random()))
            state.observation_tensor()
            legal = state.legal_actions()
            state.apply_action(legal[int(len(legal) * random.random())])
            rolls += 1
        return rolls, 1, time.perf_counter() - began

    return rolls_a_second(play)


def ludopy_loop(players: int) -> float:
    def play() -> tuple[int, int, float]:
        game = ludopy.Game(ghost_players=[1, 3] if players == 2 else [])
        rolls, is_won, began = 0, False, time.perf_counter()
        while not is_won:
            (_, movable, *_), _ = game.get_observation()
            *_, is_won = game.answer_observation(random.choice(movable) if len(movable) else -1)
            rolls += 1
        return rolls, 1, time.perf_counter() - began

    return rolls_a_second(play)


def ludo_rl_python(players: int, rules: ludo_rl.Rules) -> float:
    """Self-play with default observations, every roll a step."""
    return random_steps(
        ludo_rl.VectorEnv(PYTHON_GAMES, players, rules, opponent=None, skip_forced=False, threads=1), LIKELY_ROLLS
    )


def ludo_rl_learner(players: int, **options: Any) -> float:
    """A learner's real choices, with default arguments but for `options`."""
    return random_steps(ludo_rl.VectorEnv(PYTHON_GAMES, players, threads=1, **options), LIKELY_CHOICES)


def random_steps(envs: ludo_rl.VectorEnv, likely: range) -> float:
    """Steps a second. Choosing the actions in NumPy is timed too."""
    masks, chance = envs.reset(seed=0)[1]["action_mask"], np.random.default_rng(0)
    # For each set of movable pieces, twelve picks: each piece equally often.
    picks = np.array([np.resize([piece for piece in range(4) if bits >> piece & 1] or 0, 12) for bits in range(16)])

    def play() -> tuple[int, int, float]:
        nonlocal masks
        ended, began = 0, time.perf_counter()
        for _ in range(100):
            bits = masks.view("<u4")[:, 0] * np.uint32(0x01020408) >> 24
            actions = picks.take(bits * 12 + chance.integers(12, size=PYTHON_GAMES, dtype=np.uint32))
            _, _, terminated, _, info = envs.step(actions)
            masks, ended = info["action_mask"], ended + int(np.count_nonzero(terminated))
        # The step after a game's end only resets it, and is no roll.
        return 100 * PYTHON_GAMES - ended, ended, time.perf_counter() - began

    return rolls_a_second(play, likely)


def onnx_runtime(players: int, batch: int, folder: Path) -> float:
    """Positions a second through the exported shipped network."""
    net, envs = ludo_rl.load("net", players), ludo_rl.VectorEnv(batch, players, opponent=None)
    net.export(folder / "net.onnx")
    envs.reset(seed=0)
    for _ in range(20):
        envs.step(envs.action_space.sample())
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session, inputs = onnxruntime.InferenceSession(folder / "net.onnx", options), envs.positions()._asdict()
    if np.abs(session.run(["win"], inputs)[0] - net.evaluate(**inputs)).max() > 1e-4:
        raise RuntimeError("the benchmark failed its own check: ONNX Runtime gives other win chances")
    calls, began = 0, time.perf_counter()
    while (took := time.perf_counter() - began) < SECONDS:
        session.run(["win"], inputs)
        calls += 1
    return calls * batch / took
