"""The trainer's own samples, for other learners and from them."""

import json
import warnings
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ludo_rl import _native
from ludo_rl._arguments import MAX_GAMES, MAX_SEED, Path, Rules, integers, to_json, whole
from ludo_rl._job import Job
from ludo_rl.agents import Agent, game_of, native_agent
from ludo_rl.batches import read_positions
from ludo_rl.position import Positions, remember_rules, rules_of

MOMENT = ("game", "number", "roll", "move", "outcome")


@dataclass(frozen=True, eq=False)
class Samples:
    """Games in progress, as in `Positions`, each with the win chances to learn for it.

    Those of `self_play` are in the order of play, game after game, and have `game`, `number`, `roll`, `move` and
    `outcome`. Those five are None in samples that were made or stored without them.
    """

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
    game: NDArray[np.int32] | None = field(default=None, repr=False)
    """The number of each sample's game, from 0."""
    number: NDArray[np.int32] | None = field(default=None, repr=False)
    """The number of its roll in that game, from 0."""
    roll: NDArray[np.int32] | None = field(default=None, repr=False)
    """What was rolled in its position."""
    move: NDArray[np.int32] | None = field(default=None, repr=False)
    """The piece that moved, or -1 for a pass."""
    outcome: NDArray[np.float32] | None = field(default=None, repr=False)
    """As `targets`, with 1 for whoever won. Under `play_on` that is the side that finished next."""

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

    def take(self, rows: ArrayLike | slice) -> "Samples":
        """Some of the samples: by their indices, by a mask, or a slice."""
        chosen: Any = rows if isinstance(rows, slice) or np.ndim(rows) else [rows]
        positions = self.positions.take(chosen)
        state = dict(positions.state)
        arrays = {name: getattr(self, name) for name in ("targets", *MOMENT)}
        taken: dict[str, Any] = {name: np.asarray(array)[chosen] for name, array in arrays.items() if array is not None}
        if self.game is None:
            games = round(self.games * len(positions.turn) / max(len(self), 1))
        else:
            games = len(np.unique(taken["game"]))
        tries = state.pop("tries", None)
        return replace(self, **positions._asdict(), tries=tries, state=state, games=max(games, 1), **taken)

    def _moments(self) -> NDArray[np.int64] | None:
        """A row for each sample, with its winner in place of the outcome."""
        arrays = [getattr(self, name) for name in MOMENT]
        if all(array is None for array in arrays):
            return None
        if any(np.shape(array)[:1] != (len(self),) for array in arrays):
            warnings.warn(f"{', '.join(MOMENT)} are left out: not all have a row for each sample", stacklevel=3)
            return None
        outcome = np.asarray(arrays.pop())
        if outcome.shape != np.shape(self.targets) or not np.isin(outcome, (0, 1)).all() or not outcome.any(1).all():
            raise ValueError("outcome must have the shape of targets, with 1 for the winner and 0 for the others")
        columns = [integers(array, name, (len(self),)) for name, array in zip(MOMENT, arrays, strict=False)]
        return np.column_stack([*columns, outcome.argmax(axis=1)])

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
        _native.write_samples(path, batch, targets, self._moments(), kind, games, self.source)

    @classmethod
    def load(cls, path: Path) -> "Samples":
        """Reads a file of `save` or of `ludo self-play`."""
        return _samples(*_native.read_samples(path))


def _samples(
    arrays: Any, targets: NDArray[np.float32], moments: NDArray[np.int32] | None, rules: str, games: int, source: str
) -> Samples:
    options = json.loads(rules)
    positions = Positions._of(arrays, options)
    state = dict(positions.state)
    samples = Samples(*positions, targets, games, positions.rules, source, state.pop("tries"), state)
    if moments is None:
        return samples
    game, number, roll, move, winner = moments.T.copy()
    seats = np.arange(targets.shape[1])
    contenders = 2 if options.get("teams") else len(seats)
    outcome = (seats % contenders == winner[:, None] % contenders).astype(np.float32)
    return replace(samples, game=game, number=number, roll=roll, move=move, outcome=outcome)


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
