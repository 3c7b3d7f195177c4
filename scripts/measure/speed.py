"""Prints the tables of docs/performance.md. Run it through scripts/speed."""

import argparse
import json
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import peers
import ray_cost
from timing import beside, ludo, ludo_beside_burn, medians, one_core, print_table, rate, run, train

import ludo_rl

PLAYERS = (2, 4)
COLUMNS = [f"{players} players" for players in PLAYERS]
STEPS = "env_steps_per_second"
MANY_OPTIONS = """
safe_squares = "stars"
blocks = "rebound"
enter_on_one = true
free_entry = true
third_six_lost = true
capture_bonus = true
home_bonus = true
play_on = true
"""
# The shortest games, and so the most resets.
SHORTEST = "pieces = 1\nfree_entry = true"


def steps(players: int, *flags: object, key: str = STEPS, threads: int = 1) -> float:
    return float(ludo("speed", "--only", "env", "--players", players, *flags, threads=threads).report[key])


def instruction_sets() -> list[str]:
    best = ludo("speed", "--only", "env", "--seconds", 0.01).report["instruction_set"]
    return [best, "AVX2"] if best == "AVX-512" else [best]


def against_first(title: str, jobs: dict[str, Callable[[int], float]]) -> None:
    with one_core():
        columns = [medians([partial(job, players) for job in jobs.values()]) for players in PLAYERS]
    rows = [[name, *(beside(column[index], column[0]) for column in columns)] for index, name in enumerate(jobs)]
    print_table([title, *COLUMNS], rows)


def environment(folder: Path) -> None:
    maedn = folder / "maedn.toml"
    maedn.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in peers.MAEDN.items()))

    def ours(rules: object, name: str, key: str = STEPS) -> Callable[[int], float]:
        return lambda players: steps(players, "--rules", rules, "--instruction-set", name, key=key)

    jobs: dict[str, Callable[[int], float]] = {"OpenSpiel `maedn`, native loop": peers.open_spiel_native}
    for name in instruction_sets():
        jobs[f"vector step, {name}"] = ours(maedn, name)
        jobs[f"vector step, {name}, with observations"] = ours(maedn, name, f"{STEPS}_with_observations")
    against_first("rolls a second, `german` without tries", jobs)
    jobs = {"LUDOpy": peers.ludopy_loop} | {f"vector step, {name}": ours("danish", name) for name in instruction_sets()}
    against_first("rolls a second, `danish`", jobs)


def rules(folder: Path) -> None:
    def under(name: object) -> Callable[[int], float]:
        return lambda players: steps(players, "--rules", name, "--seconds", 0.5)

    jobs = {name: under(name) for name in ludo_rl.PRESETS}
    jobs["`mobile` with six players, in both columns"] = lambda _: under("mobile")(6)
    for name, text in [
        ("safe stars, rebounding blocks and six more options", MANY_OPTIONS),
        ("two pieces", "pieces = 2"),
        ("one piece, free entry", SHORTEST),
    ]:
        (folder / f"{name}.toml").write_text(text)
        jobs[name] = under(folder / f"{name}.toml")
    against_first("rolls a second, by rules", jobs)


def python(_: Path) -> None:
    jobs: dict[str, Callable[[int], float]] = {
        "OpenSpiel `maedn`, with observations": peers.open_spiel_python,
        "`ludo_rl.VectorEnv`, 4,096 games": partial(peers.ludo_rl_python, rules=peers.MAEDN),
    }
    against_first("rolls a second, from Python", jobs)
    learners: dict[str, Callable[[int], float]] = {
        "default arguments: against Medium": peers.ludo_rl_learner,
        '`observation="moves"`': partial(peers.ludo_rl_learner, observation="moves"),
        '`opponent="net-v1@1"`': partial(peers.ludo_rl_learner, opponent="net-v1@1"),
    }
    against_first("a learner's steps a second", learners)


def evaluation(folder: Path) -> None:
    figures = {
        "inference_single": "positions, one a call (against burn)",
        "inference_batch": "positions, 1,024 a call (against burn)",
        "inference_siblings": "positions, one position's moves a call (against floats)",
        "inference_unrelated": "positions, 1,024 unrelated a call (against floats)",
        "search_expert": "Expert's choices (against the plain search)",
        "search_network_close": "the network's choices at `@3` (against following every move)",
        "search_network_close_deeper": "the same at `@4`",
        "search_network": "the network's choices at `@3:top=4` (against the plain search)",
        "search_network_same_kernel": "the same, with our kernel in the plain search",
        "search_network_greedy": "the network's choices at `@1` (against Expert's)",
    }
    cases = [(players, name) for players in PLAYERS for name in instruction_sets()]
    with one_core():
        reports = [
            ludo_beside_burn("speed", "--only", "inference", *flags).report
            | ludo("speed", "--only", "search", *flags).report
            for flags in (["--players", players, "--instruction-set", name] for players, name in cases)
        ]
        rows = [
            [label, *(beside(report[key]["per_second"], report[key]["baseline_per_second"]) for report in reports)]
            for key, label in figures.items()
        ]
        for batch in (1, 1024):
            found = {players: rate(peers.onnx_runtime(players, batch, folder)) for players in PLAYERS}
            cells = [found.pop(players, "") for players, _ in cases]
            rows.append([f"ONNX Runtime's positions, {batch:,} a call", *cells])
    print_table(["a second", *(f"{players} players, {name}" for players, name in cases)], rows)


def threads(_: Path) -> None:
    def match(players: int, count: int) -> float:
        ran = ludo("match", "expert", "hard", "--games", 32_000 // players**2, "--players", players, threads=count)
        return float(ran.report["games"] / ran.seconds)

    def training(players: int, count: int) -> float:
        games = 32_000 // players**2
        return games / train(games, players, count).seconds

    def separate_runs(players: int, count: int) -> float:
        """They share nothing, so this is the most that the machine's second core can give."""
        with ThreadPoolExecutor(count) as pool:
            return sum(pool.map(lambda _: training(players, 1), range(count)))

    jobs: dict[str, Callable[[int, int], float]] = {
        "vector steps, 16,384 games": lambda players, count: steps(players, "--games", 1 << 14, threads=count),
        "vector steps, 262,144 games": lambda players, count: steps(players, "--games", 1 << 18, threads=count),
        "match games, Expert v Hard": match,
        "training games": training,
        "training games, in separate runs of one thread": separate_runs,
    }

    def cell(job: Callable[[int, int], float], players: int) -> str:
        one, two = medians([partial(job, players, count) for count in (1, 2)])
        return f"{rate(one)} → {beside(two, one)}"

    rows = [[name, *(cell(job, players) for players in PLAYERS)] for name, job in jobs.items()]
    print_table(["a second, one thread → two", *COLUMNS], rows)


def growth(_: Path) -> None:
    def cells(players: int) -> list[str]:
        sizes = [ludo("speed", "--only", "env", "--players", players, "--games", games) for games in (10**5, 10**6)]
        matches = [ludo("match", "medium", "easy", "--players", players, "--games", games) for games in (10**5, 10**6)]
        runs = [train(games // players**2, players) for games in (20_000, 200_000)]
        return [
            " → ".join(f"{1e9 / ran.report[STEPS]:.2f} ns" for ran in sizes),
            f"{sizes[1].report['env_bytes_a_game']:.0f} bytes",
            *(
                " → ".join(f"{ran.seconds:.1f} s, {ran.peak_bytes / 1e6:.0f} MB" for ran in pair)
                for pair in (matches, runs)
            ),
        ]

    labels = [
        "a game's step, 100,000 → 1,000,000 games",
        "a game's memory, without observations",
        "a match, 100,000 → 1,000,000 games",
        "a training run, and one ten times as long",
    ]
    with one_core():
        print_table(["", *COLUMNS], list(zip(labels, *map(cells, PLAYERS), strict=True)))


def wasm(_: Path) -> None:
    def cells(players: int) -> list[str]:
        times = run("node", Path(__file__).parents[2] / "web/tools/speed.js", players).report
        return [f"{one['native']:.1f} → {one['wasm']:.1f} ({one['wasm'] / one['native']:.1f}×)" for one in times]

    with one_core():
        rows = list(zip(["Expert", "`net@3`"], *map(cells, PLAYERS), strict=True))
    print_table(["µs a choice, native → WebAssembly", *COLUMNS], rows)


def ray(folder: Path) -> None:
    direct, on_ray, fixed = ray_cost.seconds(folder)
    times = {
        "a process pool": direct,
        "`ludo-sweep`": on_ray,
        "`ludo-sweep`, less an empty sweep's time": on_ray - fixed,
    }
    rows = [[name, f"{seconds:.1f}", f"{seconds / direct - 1:+.1%}"] for name, seconds in times.items()]
    print_table([f"{ray_cost.RUNS} runs on {ray_cost.CORES} cores", "seconds", "cost"], rows)


def main() -> None:
    sections = {job.__name__: job for job in (environment, rules, python, evaluation, threads, growth, wasm, ray)}
    parser = argparse.ArgumentParser(prog="scripts/speed", description="Measures this toolkit beside its peers.")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(sections)} [default: all]")
    wanted = parser.parse_args().sections or list(sections)
    if unknown := set(wanted) - set(sections):
        parser.error(f"unknown section {unknown.pop()!r}; the choices are {', '.join(sections)}")
    with tempfile.TemporaryDirectory() as folder:
        for name in wanted:
            sections[name](Path(folder))


if __name__ == "__main__":
    main()
