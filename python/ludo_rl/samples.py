"""The trainer's own samples, for other learners and from them."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludo_rl import _native
from ludo_rl._arguments import MAX_GAMES, MAX_SEED, Path, Rules, to_json, whole
from ludo_rl._job import Job
from ludo_rl.agents import Agent, game_of, native_agent
from ludo_rl.batches import read_positions
from ludo_rl.position import Positions, remember_rules, rules_of


@dataclass(frozen=True, eq=False)
class Samples:
    """Games in progress, as in `Positions`, each with the win chances to learn for it."""

    pieces: NDArray[np.int32] = field(repr=False)
    turn: NDArray[np.int32] = field(repr=False)
    sixes: NDArray[np.int32] = field(repr=False)
    targets: NDArray[np.float32] = field(repr=False)
    """`[positions, players]`, by seat. Each row adds up to 1, or in a team game to 2."""
    games: int
    """How many games they come from. Training counts its length in games."""
    rules: Rules | None = field(default=None, repr=False)
    source: str = ""
    """A note on how they were made."""
    tries: NDArray[np.int32] | int | None = field(default=None, repr=False)
    state: dict[str, NDArray[np.int32]] = field(default_factory=dict, repr=False)
    """The rest of the positions' state, as in `Positions.state`."""

    def __post_init__(self) -> None:
        if self.rules is None:
            object.__setattr__(self, "rules", rules_of(self.pieces) or "classic")
        remember_rules(self.pieces, self.rules)

    @property
    def positions(self) -> Positions:
        """The positions whole. Their `take` gives a batch."""
        tries = None if self.tries is None else np.broadcast_to(self.tries, len(self))
        return Positions(self.pieces, self.turn, self.sixes, tries, self.rules, **self.state)

    def __len__(self) -> int:
        return len(self.targets)

    def save(self, path: Path) -> None:
        """Writes the file that `train(data=path)` and `ludo train --data` learn from."""
        batch, kind = read_positions(
            self.pieces, self.turn, self.sixes, {"tries": self.tries, **self.state}, self.rules
        )
        shape = batch[0].shape[:2]
        targets = np.require(self.targets, np.float32, ["C", "A"])
        if targets.shape != shape:
            raise ValueError(f"targets must have shape {shape}, a win chance a seat, not {targets.shape}")
        games = whole(self.games, "games", 1, MAX_GAMES)
        _native.write_samples(path, batch, targets, kind, games, self.source)

    @classmethod
    def load(cls, path: Path) -> "Samples":
        """Reads a file of `save` or of `ludo self-play`."""
        return _samples(*_native.read_samples(path))


def _samples(arrays: Any, targets: NDArray[np.float32], rules: str, games: int, source: str) -> Samples:
    positions = Positions._of(arrays, json.loads(rules))
    state = dict(positions.state)
    return Samples(*positions, targets, games, positions.rules, source, state.pop("tries"), state)


def self_play(
    agent: Agent,
    games: int,
    players: int | None = None,
    rules: Rules | None = None,
    lambda_: float | None = None,
    seed: int = 0,
    *,
    explore: float = 0.0,
    threads: int | None = None,
    progress: bool = True,
) -> Samples:
    """Has an evaluator play itself as in training, and returns each position with its TD(λ) target.

    `agent` needs win chances: a name, an `Evaluator`, or a `ValueFunction` with `win_chances=True`. It searches one
    roll unless it has a depth of its own. `lambda_` is training's default unless given.
    """
    options, players = game_of([agent], rules, players)
    settings = {
        "games": whole(games, "games", 1, MAX_GAMES),
        "players": players,
        "rules": json.loads(options),
        "seed": whole(seed, "a seed", 0, MAX_SEED),
        "explore": explore,
    }
    if lambda_ is not None:
        settings["lambda"] = lambda_
    with Job(threads, progress) as job:
        return _samples(*_native.self_play(native_agent(agent), to_json(settings), job))
