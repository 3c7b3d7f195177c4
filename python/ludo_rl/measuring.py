"""Matches with mirrored dice. Each result has the keys of the command line's `--json`."""

import json
from collections.abc import Sequence
from typing import Any, TypeAlias, cast

from ludo_rl import _native
from ludo_rl._arguments import MAX_GAMES, MAX_SEED, Kind, Path, Rules, to_json, whole
from ludo_rl._job import Job
from ludo_rl.agents import Agent, game_of, native_agent
from ludo_rl.position import Position, checked

Report: TypeAlias = dict[str, Any]

LEVELS = ("beginner", "easy", "medium", "hard", "expert")
USUAL_GAMES = _native.USUAL_GAMES
SPRT_CAP = _native.SPRT_CAP


def plan_of(games: int | None, kind: Kind, seed: int) -> dict[str, Any]:
    """The keys of the native plan that every measurement has."""
    options, players = kind
    games = None if games is None else whole(games, "games", 1, MAX_GAMES)
    return {
        "rules": json.loads(options),
        "players": players,
        "games": games,
        "seed": whole(seed, "a seed", 0, MAX_SEED),
    }


def native_agents(agents: Sequence[Agent]) -> list[_native.Agent]:
    if isinstance(agents, str):
        raise TypeError("agents is a list of agents, not one name")
    return [native_agent(agent) for agent in agents]


def native_judge(judge: Agent | None) -> _native.Agent | None:
    return None if judge is None else native_agent(judge)


def match(
    agent: Agent,
    opponent: Agent | Sequence[Agent],
    games: int | None = None,
    *,
    players: int | None = None,
    rules: Rules | None = None,
    seed: int = 0,
    sprt: bool = False,
    luck_adjusted: bool = False,
    judge: Agent | None = None,
    unmirrored: bool = False,
    position: Position | None = None,
    record: Path | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> Report:
    """One agent against copies of another, or a list with one for each other seat. The default is 2,000 games.

    Where `players` and `rules` are left out, they are those of the evaluators that play.
    With `sprt` it stops once it is known whether the agent is better, and `games` is a cap (200,000).
    `judge` is the evaluator that measures luck. `unmirrored` gives each game dice of its own.
    With a `position`, every game begins there, and the agent still takes each seat in turn.
    If an agent fails, the exception's `report` has the games before that.
    """
    others = list(opponent) if isinstance(opponent, list | tuple) else [cast(Agent, opponent)]
    in_hand = None if position is None else (to_json(checked(position).rules), len(position.pieces))
    kind = game_of([agent, *others, judge], rules, players, in_hand)
    # Several opponents fill the table, unless they are the two of the other team.
    if players is None and position is None and len(others) > 1 and not json.loads(kind[0]).get("teams"):
        kind = game_of([agent, *others, judge], rules, len(others) + 1)
    plan: dict[str, Any] = plan_of(games, kind, seed) | {
        "sprt": {} if sprt else None,
        "luck_adjusted": bool(luck_adjusted),
        "unmirrored": bool(unmirrored),
        "position": None if position is None else position._written,
    }
    with Job(threads, progress) as job:
        report = _native.play_match(
            native_agent(agent), native_agents(others), to_json(plan), native_judge(judge), record, job
        )
    return dict(json.loads(report))


def benchmark(
    agent: Agent,
    games: int = USUAL_GAMES,
    *,
    players: int | None = None,
    rules: Rules | None = None,
    seed: int = 0,
    luck_adjusted: bool = False,
    judge: Agent | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> list[Report]:
    """One match against each of the five levels, Beginner first."""
    kind = game_of([agent, judge], rules, players)
    plan = to_json(plan_of(games, kind, seed) | {"luck_adjusted": bool(luck_adjusted)})
    with Job(threads, progress) as job:
        return list(json.loads(_native.benchmark(native_agent(agent), plan, native_judge(judge), job)))


def tournament(
    agents: Sequence[Agent],
    games: int = USUAL_GAMES,
    *,
    players: int | None = None,
    rules: Rules | None = None,
    seed: int = 0,
    luck_adjusted: bool = False,
    judge: Agent | None = None,
    state: Path | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> Report:
    """A round robin with ratings. With a `state` file, the same call goes on after an interruption.

    The matches of a `Policy`, a `ValueFunction` or a program are played again then, unless it has a `version`.
    """
    natives = native_agents(agents)
    kind = game_of([*agents, judge], rules, players)
    plan = to_json(plan_of(games, kind, seed) | {"luck_adjusted": bool(luck_adjusted)})
    with Job(threads, progress) as job:
        return dict(json.loads(_native.play_tournament(natives, plan, native_judge(judge), state, job)))


def reproduce(games: int = 10_000, *, seed: int = 0, threads: int | None = None, progress: bool = True) -> Report:
    """The published figures for the baselines beside this toolkit's."""
    games, seed = whole(games, "games", 1, MAX_GAMES), whole(seed, "a seed", 0, MAX_SEED)
    with Job(threads, progress) as job:
        return dict(json.loads(_native.reproduce(games, seed, job)))


def grade(
    agent: Agent,
    rules: Rules | None = None,
    *,
    games: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """The chance of an agent against perfect play, in a solved game of two players.

    It is exact, unless `games` are given. It is then found by play and has an `interval`, which works for any agent and
    for three pieces. An agent that samples its moves can only be graded that way.
    """
    if games is None and seed != 0:
        raise ValueError("an exact grade rolls no dice; give games too, or leave out the seed")
    games = None if games is None else whole(games, "games", 1, MAX_GAMES)
    kind, seed = game_of([agent], rules, 2), whole(seed, "a seed", 0, MAX_SEED)
    with Job(threads, progress) as job:
        return dict(json.loads(_native.grade(native_agent(agent), kind, games, seed, job)))
