"""Matches and tournaments split by ranges of dice series. Their counts are those of one machine."""

import hashlib
import json
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

import ray

from ludo_rl import _native
from ludo_rl._arguments import MAX_GAMES, Path, Rules, kind_of_game, to_json, whole
from ludo_rl._job import Job
from ludo_rl.agents import Agent, Evaluator, pinned
from ludo_rl.cluster import local, tasks
from ludo_rl.measuring import USUAL_GAMES, Report, native_agents, native_judge, plan_of

SAVE_SECONDS = 1.0
# Unless told otherwise, each core gets a few parts, of games within these bounds.
PARTS_A_CORE = 4
PART_GAMES = (200, 20_000)


def match(agent: Agent, opponent: Agent, games: int = USUAL_GAMES, **options: Any) -> Report:
    """`ludo_rl.match` on Ray. The options are those of `play`."""
    return play([agent, opponent], games, is_tournament=False, **options)


def tournament(agents: Sequence[Agent], games: int = USUAL_GAMES, **options: Any) -> Report:
    """`ludo_rl.tournament` on Ray. The options are those of `play`."""
    return play(agents, games, is_tournament=True, **options)


def play(
    agents: Sequence[Agent],
    games: int,
    *,
    is_tournament: bool,
    players: int | None = None,
    rules: Rules | None = None,
    seed: int = 0,
    luck_adjusted: bool = False,
    judge: Agent | None = None,
    state: Path | None = None,
    address: str | None = None,
    cpus: int | None = None,
    threads: int = 1,
    part_games: int | None = None,
    progress: bool = True,
) -> Report:
    """Plays on the Ray at `address`, or on a local one with `cpus`, in tasks of `threads` cores and `part_games`.

    Counts are kept in the file `state`; without one, in the current folder until the end. The same call made again
    plays only what is missing, and the matches of any `Policy`, `ValueFunction` or program without a `version`.
    """
    kind = kind_of_game(rules, players, native_agents(_with_judge(agents, judge)))
    plan = plan_of(games, kind, seed) | ({"luck_adjusted": True} if luck_adjusted else {})
    threads = whole(threads, "threads", 1, 1024)
    part_games = None if part_games is None else whole(part_games, "part_games", 1, MAX_GAMES)
    agents = [pinned(agent, kind) for agent in agents]
    judge = None if judge is None else pinned(judge, kind)
    natives = native_agents(agents)
    file = _usual_state_file(_with_judge(agents, judge), plan, is_tournament) if state is None else state
    with Job(progress=progress) as job:
        counts = _native.Counts(natives, to_json(plan), native_judge(judge), is_tournament, (file, state is None), job)
        resumed = counts.games()
        try:
            if resumed < counts.planned_games():
                with local.connected(address, cpus, threads):
                    parts = _parts(counts, agents, judge, plan, part_games or _usual_part_games(counts, threads))
                    _collect(counts, tasks.results(_play_part, parts, threads), job)
        except tasks.TaskFailure as failure:
            failure.report = json.loads(counts.report()) if counts.games() else None
            raise
        finally:
            counts.close(job)
    return {**json.loads(counts.report()), "resumed_from_games": resumed}


def _with_judge(agents: Sequence[Agent], judge: Agent | None) -> Sequence[Agent]:
    return agents if judge is None else [*agents, judge]


def _usual_part_games(counts: _native.Counts, threads: int) -> int:
    share = (counts.planned_games() - counts.games()) * threads // (PARTS_A_CORE * max(local.cpus_in_all(), 1))
    return min(max(share, PART_GAMES[0]), PART_GAMES[1])


def _parts(
    counts: _native.Counts, agents: Sequence[Agent], judge: Agent | None, plan: dict[str, Any], part_games: int
) -> Iterator[tuple[tuple[int, int, int], tuple[Any, ...]]]:
    """Each missing part's match and series, and its task's arguments."""
    shared = [ray.put(agent) for agent in agents]
    shared_judge = ray.put(judge)
    size = -(-part_games // plan["players"])
    for index, (one, other, seed) in enumerate(counts.matches()):
        its_plan = to_json(plan | {"seed": seed})
        for gap_first, gap_end in counts.missing(index):
            for first in range(gap_first, gap_end, size):
                end = min(first + size, gap_end)
                yield (index, first, end), (shared[one], shared[other], its_plan, shared_judge, first, end)


def _play_part(
    agent: Agent, opponent: Agent, plan: str, judge: Agent | None, first: int, end: int, threads: int
) -> str:
    with Job(threads, progress=False) as job:
        return _native.play_part(native_agents([agent, opponent]), plan, native_judge(judge), first, end, job)


def _collect(counts: _native.Counts, ended: Iterator[tuple[tuple[int, int, int], Any]], job: Job) -> None:
    job.begin("playing", counts.planned_games(), "games")
    saved_at = 0.0
    for (index, first, end), tally in ended:
        if isinstance(tally, tasks.TaskFailure):
            raise tally
        counts.add(index, first, end, tally)
        job.advance(counts.games())
        if time.monotonic() - saved_at > SAVE_SECONDS:
            counts.save(job)
            saved_at = time.monotonic()


def _usual_state_file(agents: Sequence[Agent], plan: dict[str, Any], is_tournament: bool) -> str:
    """A name that only this job has. It must stay the same, so that an unfinished job is found again."""

    def listed(agent: Agent) -> list[str]:
        if isinstance(agent, Evaluator):
            return [agent.name, agent.version]
        if isinstance(agent, str | os.PathLike):
            return [os.fspath(agent)]
        return [str(getattr(agent, field.name)) for field in fields(agent) if field.name != "function"]

    named = {"agents": list(map(listed, agents))} | plan | {"tournament": is_tournament}
    return f"ludo-cluster-{hashlib.sha256(json.dumps(named).encode()).hexdigest()[:12]}.json"
