"""Running commands for their time and memory, and printing tables."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

# How often each rival is timed. A machine whose speed comes and goes needs more.
TURNS = int(os.environ.get("LUDO_SPEED_TURNS", "3"))


@dataclass(frozen=True)
class Ran:
    report: Any
    seconds: float
    peak_bytes: int


def run(*words: object) -> Ran:
    """Runs a command that prints JSON. GNU time reads its memory, which a child of this process would inherit."""
    with tempfile.NamedTemporaryFile("r") as peak:
        began = time.perf_counter()
        command = ["time", "--format=%M", f"--output={peak.name}", *map(str, words)]
        ended = subprocess.run(command, capture_output=True, text=True, check=False)
        took = time.perf_counter() - began
        if ended.returncode != 0:
            raise RuntimeError(f"{words} failed: {ended.stderr}")
        return Ran(json.loads(ended.stdout), took, 1024 * int(peak.read()))


def ludo(*words: object, threads: int = 1) -> Ran:
    return run(os.environ["LUDO"], *words, "--threads", threads, "--json")


def ludo_beside_burn(*words: object) -> Ran:
    """On the build in which burn is fully optimised."""
    return run(os.environ["LUDO_FULL"], *words, "--threads", 1, "--json")


def train(games: int, players: int, threads: int = 1) -> Ran:
    with tempfile.TemporaryDirectory() as folder:
        quiet = ["--no-benchmark", "--monitor-games", 0]
        return ludo("train", "--games", games, "--players", players, "--out", folder, *quiet, threads=threads)


def medians(jobs: Sequence[Callable[[], float]]) -> list[float]:
    """Rivals take turns, so that a slow spell of the machine hits them alike."""
    turns = [[job() for job in jobs] for _ in range(TURNS)]
    return [statistics.median(figures) for figures in zip(*turns, strict=True)]


@contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def rate(per_second: float) -> str:
    unit, size = ("M", 1e6) if per_second >= 1e6 else ("k", 1e3) if per_second >= 1e4 else ("", 1)
    return f"{float(f'{per_second / size:.3g}'):g}{unit}"


def beside(ours: float, baseline: float) -> str:
    ratio = float(f"{ours / baseline:.3g}")
    return f"{rate(ours)} ({ratio:,g}×)"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |")
    print(flush=True)
