"""Questions on a position, on games, on rules and on runs. Each answer has the keys of its command's `--json`."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from ludo_rl import _native
from ludo_rl._arguments import MAX_GAMES, MAX_SEED, Path, Rules, name_of, roll_of, to_json, whole
from ludo_rl._job import Job
from ludo_rl.agents import Agent, game_of, native_agent
from ludo_rl.measuring import USUAL_GAMES, Report, native_judge, plan_of
from ludo_rl.position import Position, checked

MAX_ROLLOUTS = 10**6

Runs: TypeAlias = Path | Iterable[Path]
"""One run, or the runs of one method."""


def _judging(rollouts: int | None, rollout_rolls: int | None, seed: int) -> str:
    if rollouts is None and rollout_rolls is not None:
        raise ValueError("rollout_rolls cuts rollouts short; give rollouts too")
    judging = {
        "rollouts": None if rollouts is None else whole(rollouts, "rollouts", 1, MAX_ROLLOUTS),
        "rollout_rolls": None if rollout_rolls is None else whole(rollout_rolls, "rollout_rolls", 0, 2**31),
        "seed": whole(seed, "a seed", 0, MAX_SEED),
    }
    return to_json(judging)


def assess(
    position: Position,
    roll: int | None = None,
    *,
    judge: Agent | None = None,
    rollouts: int | None = None,
    rollout_rolls: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = True,
) -> Report:
    """`ludo position`: each seat's chance to `win`, and with a `roll` the value and the reasons of its `moves`.

    With `rollouts`, each is played out so many times, and has an `interval`.
    """
    board = checked(position)._board
    number = None if roll is None else roll_of(roll)
    judging = _judging(rollouts, rollout_rolls, seed)
    with Job(threads, progress) as job:
        return dict(json.loads(_native.assess(board, number, judging, native_judge(judge), job)))


def analyse(
    path: Path,
    game: int | None = None,
    *,
    judge: Agent | None = None,
    rollouts: int | None = None,
    rollout_rolls: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = True,
) -> Report:
    """`ludo analyse`: the mistakes and the luck in one `game` of a file of records, counted from 1.

    Without a game it covers the whole file: `sides` then ranks the players, and tests their dice.
    """
    number = None if game is None else whole(game, "game", 1, MAX_GAMES)
    judging = _judging(rollouts, rollout_rolls, seed)
    with Job(threads, progress) as job:
        return dict(json.loads(_native.analyse(path, number, judging, native_judge(judge), job)))


def import_games(path: Path, out: Path, rules: Rules = "classic", *, progress: bool = True) -> Report:
    """`ludo import`: writes the games of a spreadsheet of rolls and moves to the new file of records `out`."""
    with Job(1, progress) as job:
        return dict(json.loads(_native.import_games(path, out, _native.resolve_rules(to_json(rules)), job)))


def study_rules(
    rules: Rules,
    vs: Rules | None = None,
    *,
    players: int | None = None,
    agent: Agent = "medium",
    games: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = True,
) -> Report:
    """`ludo rules`: the rules in `words`, the game's length, its choices and captures, and the parts of luck and skill.

    With `vs`, the report also has those of a second set of rules, and the `changes` from the first to it.
    """
    study = {
        "rules": json.loads(_native.resolve_rules(to_json(rules))),
        "vs": None if vs is None else json.loads(_native.resolve_rules(to_json(vs))),
        "players": None if players is None else whole(players, "players", 2, 6),
        "agent": "",
        "games": None if games is None else whole(games, "games", 2, MAX_GAMES),
        "seed": whole(seed, "a seed", 0, MAX_SEED),
    }
    with Job(threads, progress) as job:
        return dict(json.loads(_native.study_rules(to_json(study), native_agent(agent), job)))


def compare(
    groups: Mapping[str, Runs] | Runs,
    *,
    opponent: Agent = "expert",
    games: int = USUAL_GAMES,
    curves: bool = False,
    plot: Path | None = None,
    players: int | None = None,
    rules: Rules | None = None,
    seed: int = _native.COMPARISON_SEED,
    judge: Agent | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> Report:
    """`ludo compare`: the mean win rate of each group of runs, and the first group's lead over the others.

    `groups` has the runs of each method by its name, or is just one method's runs.
    With `curves` each group also has its learning curve, and `plot` draws those to an SVG file.
    """
    named: Iterable[tuple[str | None, Runs]] = groups.items() if isinstance(groups, Mapping) else [(None, groups)]
    listed = [(None if name is None else str(name), _run_names(runs)) for name, runs in named]
    kind = game_of([*(run for _, runs in listed for run in runs), opponent, judge], rules, players)
    plan = to_json(plan_of(games, kind, seed) | {"luck_adjusted": True})
    with Job(threads, progress) as job:
        found = _native.compare_runs(listed, native_agent(opponent), plan, native_judge(judge), bool(curves), plot, job)
    return dict(json.loads(found))


def _run_names(runs: Runs) -> list[str]:
    return [name_of(run) for run in ([runs] if isinstance(runs, str | os.PathLike) else runs)]
