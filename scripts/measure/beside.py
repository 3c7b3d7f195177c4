"""Prints how fast one build of `ludo` is beside another: scripts/measure/beside.py NEW OLD [PART...].

The two take turns on one core, and each figure is the best of its turns. Run it on an idle machine.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

TURNS = int(os.environ.get("TURNS", "9"))
PRESETS = ("classic", "stars", "casual", "mobile", "sprint", "danish", "german")
PLAYERS = (2, 4)
SEARCHED = ("classic", "mobile", "danish", "german")

Job = Callable[[str], dict[str, float]]


def ludo(binary: str, *words: object, cache: str = "") -> dict[str, Any]:
    command = [binary, *map(str, words), "--threads", "1", "--json"]
    return dict(
        json.loads(
            subprocess.run(command, capture_output=True, check=True, env=os.environ | {"LUDO_CACHE_DIR": cache}).stdout
        )
    )


def instruction_sets() -> list[str]:
    best = str(ludo(sys.argv[1], "speed", "--only", "env", "--seconds", 0.01)["instruction_set"])
    return [best, "AVX2"] if best == "AVX-512" else [best]


def rates(part: str, keys: tuple[str, ...], game: list[object], binary: str) -> dict[str, float]:
    report = ludo(binary, "speed", "--only", part, "--seconds", 0.05, *game)
    found = {key: report[key] for key in keys}
    return {key: float(rate["per_second"] if isinstance(rate, dict) else rate) for key, rate in found.items()}


def timed(words: list[object], binary: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        ludo(binary, *words, *(["--out", f"{folder}/run"] if "train" in words else []), cache=folder)
        return {"runs": 1 / (time.perf_counter() - began)}


def games(presets: tuple[str, ...]) -> Iterator[list[object]]:
    for name in instruction_sets():
        for preset in presets:
            for players in PLAYERS:
                yield ["--instruction-set", name, "--rules", preset, "--players", players]


def jobs(part: str) -> Iterator[tuple[list[object], Job]]:
    if part == "env":
        yield from ((game, partial(rates, part, ("env_steps_per_second",), game)) for game in games(PRESETS))
    elif part == "search":
        yield from ((game, partial(rates, part, ("search_expert", "search_network"), game)) for game in games(SEARCHED))
    elif part == "train":
        words: list[object] = ["train", "--games", 5000, "--monitor-games", 0, "--no-benchmark"]
        yield words, partial(timed, words)
    else:
        for preset in SEARCHED:
            words = ["solve", "--pieces", 2, "--rules", preset]
            yield words, partial(timed, words)


for part in sys.argv[3:] or ["env", "search", "train", "solve"]:
    for label, job in jobs(part):
        turns = [[job(binary) for binary in sys.argv[1:3]] for _ in range(TURNS)]
        best = [{key: max(turn[build][key] for turn in turns) for key in turns[0][0]} for build in range(2)]
        ratios = ", ".join(f"{key} {best[0][key] / best[1][key]:.2f}" for key in best[0])
        print(" ".join(map(str, label)), ratios, sep=": ", flush=True)
