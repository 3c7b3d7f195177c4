"""Prints the table of training against an opponent in docs/training.md: scripts/measure/opponents.py FOLDER.

It needs `ludo` on the PATH and two idle cores. Runs that FOLDER already holds are not trained again.
"""

import itertools
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

PLAYERS = (2, 4)
OPPONENTS = ("medium", "expert")
SEEDS = (11, 12, 13)
SECONDS = 80
GAMES = 6000
SELF_PLAY = "self-play"

folder = Path(sys.argv[1])


def ludo(*words: object) -> Any:
    return json.loads(subprocess.run(["ludo", *map(str, words), "--json"], stdout=subprocess.PIPE, check=True).stdout)


def run_of(players: int, seed: int, method: str) -> Path:
    return folder / f"{method}-{players}-{seed}"


def train(players: int, seed: int, method: str) -> None:
    flags = ["--players", players, "--seed", seed, *([] if method == SELF_PLAY else ["--opponent", method])]
    one_core = ["--seconds", SECONDS, "--threads", 1, "--monitor-games", 0, "--no-benchmark"]
    ludo("train", *flags, *one_core, "--resume", "--out", run_of(players, seed, method))


def row(players: int, opponent: str) -> str:
    against, by_itself = ([run_of(players, seed, method) for seed in SEEDS] for method in (opponent, SELF_PLAY))
    found = ludo("compare", *against, "--vs", *by_itself, "--opponent", opponent, "--games", GAMES)
    rates = [f"{100 * mean:.1f}%" for mean in found["means"]]
    low, high = (100 * bound for bound in found["interval"])
    lead = f"{100 * found['difference']:+.1f} ({low:+.1f} to {high:+.1f})"
    return f"| {players} | `{opponent}` | {len(SEEDS) * found['games']:,} | {' | '.join(rates)} | {lead} |"


# Two at a time and the methods in turn, so that a machine whose speed drifts favours none.
with ThreadPoolExecutor(2) as cores:
    list(cores.map(lambda job: train(*job), itertools.product(PLAYERS, SEEDS, (SELF_PLAY, *OPPONENTS))))
for cell in itertools.product(PLAYERS, OPPONENTS):
    print(row(*cell), flush=True)
