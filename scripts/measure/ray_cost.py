"""One sweep through `ludo-sweep`, and its tasks through a plain process pool on the same cores."""

import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from timing import run

from ludo_rl.cluster import sweep_file
from ludo_rl.cluster.runs import train_and_measure

RUNS, CORES = 16, 2
# Just over ten seconds a task: the shortest that the target covers, and so its hardest case.
SWEEP = f"""
seeds = {list(range(RUNS))}
settings = {{ games = 20000, monitor_games = 0 }}
benchmark = {{ opponent = "hard", games = 2000 }}
"""


def seconds(folder: Path) -> tuple[float, float, float]:
    """The pool's time, Ray's, and Ray's for a sweep with next to nothing to do."""
    file = folder / "sweep.toml"
    file.write_text(SWEEP)
    wanted, began = sweep_file.read(file), time.perf_counter()
    with ProcessPoolExecutor(CORES, get_context("fork")) as pool:
        all_settings = [wanted.settings[0].resolved | {"seed": seed} for seed in wanted.seeds]
        tasks = [pool.submit(train_and_measure, one, wanted.benchmark, "hard", {}, 1) for one in all_settings]
        rates = [task.result()[1]["match"]["win_rate"] for task in tasks]
    direct = time.perf_counter() - began
    on_ray = run("ludo-sweep", file, "--out", folder / "sweep", "--cpus", CORES, "--json")
    if on_ray.report["rows"][0]["by_seed"] != rates:
        raise RuntimeError("the benchmark failed its own check: Ray's runs differ from the pool's")
    file.write_text("seeds = [1, 2]\nsettings = { games = 1, monitor_games = 0 }\nbenchmark.games = 2")
    return direct, on_ray.seconds, run("ludo-sweep", file, "--out", folder / "empty", "--cpus", CORES, "--json").seconds
