"""Matches with mirrored dice. Each result has the keys of the command line's `--json`."""

import json
from collections.abc import Sequence
from typing import Any, TypeAlias

from ludo_rl import _native
from ludo_rl._arguments import MAX_GAMES, MAX_SEED, Path, Rules, kind_of_game, whole
from ludo_rl._job import Job
from ludo_rl.agents import Agent, native_agent

Report: TypeAlias = dict[str, Any]

LEVELS = ("beginner", "easy", "medium", "hard", "expert")
USUAL_GAMES = 2000
SPRT_CAP = 200_000


def _games_and_seed(games: int, seed: int) -> tuple[int, int]:
    return whole(games, "games", 1, MAX_GAMES), whole(seed, "a seed", 0, MAX_SEED)


def plan(agents: Sequence[Agent], kind: tuple[str, int], games: int, seed: int, is_tournament: bool) -> _native.Plan:
    if isinstance(agents, str):
        raise TypeError("agents is a list of agents, not one name")
    return _native.Plan([native_agent(agent) for agent in agents], kind, *_games_and_seed(games, seed), is_tournament)


def match(
    agent: Agent,
    opponent: Agent,
    games: int | None = None,
    *,
    players: int = 2,
    rules: Rules = "classic",
    seed: int = 0,
    sprt: bool = False,
    luck_adjusted: bool = False,
    record: Path | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> Report:
    """One agent against copies of another, over 2,000 games unless told otherwise.

    With `sprt` it stops once it is known whether the agent is better, and `games` is a cap (200,000).
    """
    games = (SPRT_CAP if sprt else USUAL_GAMES) if games is None else games
    pair = plan([agent, opponent], kind_of_game(rules, players), games, seed, is_tournament=False)
    with Job(threads, progress) as job:
        return dict(json.loads(pair.play_match(sprt, luck_adjusted, record, job)))


def benchmark(
    agent: Agent,
    games: int = USUAL_GAMES,
    *,
    players: int = 2,
    rules: Rules = "classic",
    seed: int = 0,
    threads: int | None = None,
    progress: bool = True,
) -> list[Report]:
    """One match against each of the five levels, Beginner first."""
    with Job(threads, progress) as job:
        reports = _native.benchmark(
            native_agent(agent), kind_of_game(rules, players), *_games_and_seed(games, seed), job
        )
    return list(json.loads(reports))


def tournament(
    agents: Sequence[Agent],
    games: int = USUAL_GAMES,
    *,
    players: int = 2,
    rules: Rules = "classic",
    seed: int = 0,
    state: Path | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> Report:
    """A round robin with ratings. With a `state` file, the same call goes on after an interruption."""
    round_robin = plan(agents, kind_of_game(rules, players), games, seed, is_tournament=True)
    with Job(threads, progress) as job:
        return dict(json.loads(round_robin.play_tournament(state, job)))


def reproduce(games: int = 10_000, *, seed: int = 0, threads: int | None = None, progress: bool = True) -> Report:
    """The published figures for the baselines beside this toolkit's."""
    with Job(threads, progress) as job:
        return dict(json.loads(_native.reproduce(*_games_and_seed(games, seed), job)))


def grade(agent: Agent, rules: Rules, *, threads: int | None = None, progress: bool = True) -> dict[str, float]:
    """The exact chance of a named or loaded agent against perfect play, with two players and one or two pieces."""
    with Job(threads, progress) as job:
        starting, second = _native.grade(native_agent(agent), kind_of_game(rules, 2), job)
    return {"win_rate": (starting + second) / 2, "starting": starting, "second": second}
