"""Matches and tournaments split by ranges of dice series. Their counts are those of one machine."""

import hashlib
import json
import os
import pathlib
import time
from collections.abc import Iterator, Sequence
from typing import Any

import ray

from ludo_rl import _native
from ludo_rl._arguments import MAX_GAMES, Path, Rules, kind_of_game, whole
from ludo_rl._job import Job
from ludo_rl.agents import Agent, Evaluator, Policy, ValueFunction, pinned
from ludo_rl.cluster import local, tasks
from ludo_rl.measuring import USUAL_GAMES, Report, plan

FORMAT = "ludo-rl cluster match"
FORMAT_VERSION = 1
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
    players: int = 2,
    rules: Rules = "classic",
    seed: int = 0,
    state: Path | None = None,
    address: str | None = None,
    cpus: int | None = None,
    threads: int = 1,
    part_games: int | None = None,
    progress: bool = True,
) -> Report:
    """Plays on the Ray at `address`, or on a local one with `cpus`, in tasks of `threads` cores and `part_games`.

    Counts are kept in the file `state`; without one, in the current folder until the end. The same call made again
    plays only what is missing.
    """
    kind, threads = kind_of_game(rules, players), whole(threads, "threads", 1, 1024)
    part_games = None if part_games is None else whole(part_games, "part_games", 1, MAX_GAMES)
    agents = [pinned(agent, kind) for agent in agents]
    whole_plan = plan(agents, kind, games, seed, is_tournament)
    with Job(progress=progress) as job:
        matches = whole_plan.matches(job)
        identity = {"agents": list(map(_identity, agents)), "rules": json.loads(kind[0]), "players": kind[1]}
        counts = Counts(state, identity | {"games": int(games), "seed": int(seed), "tournament": is_tournament})
        resumed, total = counts.series() * kind[1], sum(series for *_, series in matches) * kind[1]
        if resumed < total:
            job.begin("playing", total, "games")
            with local.connected(address, cpus, threads):
                usual = (total - resumed) * threads // (PARTS_A_CORE * max(local.cpus_in_all(), 1))
                size = -(-(part_games or min(max(usual, PART_GAMES[0]), PART_GAMES[1])) // kind[1])
                shared = [ray.put(agent) for agent in agents]
                parts = (
                    ((index, first, end), (shared[one], shared[other], kind, match_seed, first, end))
                    for index, (one, other, match_seed, series) in enumerate(matches)
                    for first, end in counts.missing(index, series, size)
                )
                counts.collect(tasks.results(_play_part, parts, threads), job, kind[1])
        report = json.loads(whole_plan.report(json.dumps(counts.by_match(len(matches))), job))
    if state is None:
        counts.path.unlink(missing_ok=True)
    return {**report, "resumed_from_games": resumed}


def _play_part(
    agent: Agent, opponent: Agent, kind: tuple[str, int], seed: int, first: int, end: int, threads: int
) -> Any:
    with Job(threads, progress=False) as job:
        return json.loads(plan([agent, opponent], kind, 1, seed, is_tournament=False).play_part(first, end, job))


def _identity(agent: Agent) -> list[str]:
    if isinstance(agent, Evaluator):
        return [agent.name, agent.version]
    if isinstance(agent, Policy | ValueFunction):
        return [agent.name, hashlib.sha256(ray.cloudpickle.dumps(agent)).hexdigest()]
    return [os.fspath(agent)]


class Counts:
    """The parts that have been played, on disk and in memory."""

    def __init__(self, path: Path | None, identity: dict[str, Any]) -> None:
        digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:12]
        self.path = pathlib.Path(f"ludo-cluster-{digest}.json" if path is None else path)
        self._header = {"format": FORMAT, "format_version": FORMAT_VERSION, "of": identity}
        self._parts: dict[int, list[tuple[int, int, Any]]] = {}
        self._series = 0
        for index, first, end, tally in self._stored() if self.path.exists() else []:
            self._add(index, first, end, tally)

    def series(self) -> int:
        return self._series

    def missing(self, index: int, series: int, size: int) -> Iterator[tuple[int, int]]:
        """Ranges of at most `size` that fill the gaps of one match."""
        reached = 0
        for first, end in [*sorted(part[:2] for part in self._parts.get(index, [])), (series, series)]:
            yield from ((start, min(start + size, first)) for start in range(reached, first, size))
            reached = end

    def collect(self, ended: Iterator[tuple[tuple[int, int, int], Any]], job: Job, players: int) -> None:
        saved_at = 0.0
        try:
            for (index, first, end), tally in ended:
                if isinstance(tally, tasks.TaskFailure):
                    raise tally
                self._add(index, first, end, tally)
                job.advance(self._series * players)
                if time.monotonic() - saved_at > SAVE_SECONDS:
                    self._save()
                    saved_at = time.monotonic()
        finally:
            self._save()

    def by_match(self, matches: int) -> list[list[Any]]:
        return [[tally for *_, tally in self._parts.get(index, [])] for index in range(matches)]

    def _add(self, index: int, first: int, end: int, tally: Any) -> None:
        self._parts.setdefault(index, []).append((first, end, tally))
        self._series += end - first

    def _save(self) -> None:
        parts = [[index, *part] for index, parts in self._parts.items() for part in parts]
        if parts:
            contents = self._header | {"parts": parts, "checksum": _checksum(parts)}
            _native.write_atomically(self.path, json.dumps(contents).encode())

    def _stored(self) -> Any:
        fix = "delete it to start over, or name another state file"
        try:
            stored = dict(json.loads(self.path.read_bytes()))
        except (ValueError, TypeError, RecursionError):
            raise ValueError(f"{self.path} is not the saved state of a match; {fix}") from None
        if {key: stored.get(key) for key in self._header} != self._header:
            raise ValueError(f"{self.path} belongs to another match, or to a newer release; {fix}")
        if stored.get("checksum") != _checksum(stored.get("parts")):
            raise ValueError(f"the counts in {self.path} are damaged; {fix}")
        return stored["parts"]


def _checksum(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
