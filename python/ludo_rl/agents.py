"""Agents beyond those that have a name: evaluators in memory, and a user's own functions."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ludo_rl import _native
from ludo_rl._arguments import (
    MAX_SEED,
    Observation,
    Path,
    Rules,
    integers,
    kind_of_game,
    name_of,
    parsed,
    uses_network_inputs,
    whole,
)
from ludo_rl._job import Job
from ludo_rl.position import Position, batch_of, one_each

MAX_DEPTH = 6
# A won game is worth this to the search, and must outrank every value.
MAX_VALUE = 2**18


class Evaluator:
    """A trained network, or a solved game. Get one from `load`. It plays wherever a name does, and it pickles."""

    def __init__(self, name: str, native: _native.Agent) -> None:
        rules, players, version, self._is_network = native.about()
        self._native = native
        self.name = name
        self.players = players
        self.rules: dict[str, Any] = json.loads(rules)
        self.version = version
        """A network's checksum."""

    def at(self, depth: int) -> "Evaluator":
        """The same evaluator, playing with `depth` rolls searched."""
        name = f"{parsed(self.name).base}@{whole(depth, 'depth', 1, MAX_DEPTH)}"
        return Evaluator(name, self._native.renamed(name))

    def evaluate(
        self,
        pieces: ArrayLike | Position,
        turn: ArrayLike | None = None,
        sixes: ArrayLike | None = None,
        *,
        depth: int | None = None,
        rules: Rules | None = None,
        threads: int | None = None,
    ) -> NDArray[np.float32]:
        """Each seat's chance to win, before the side to move rolls.

        Arrays as in `Positions` give `[positions, players]`, and one `Position` gives `[players]`.
        The depth is that in its name, as after `at`, or else 1: the evaluator's own word.
        The rules are its own unless given.
        """
        if isinstance(pieces, Position):
            _refuse_others(pieces, turn, sixes, rules)
            arrays = [pieces.pieces], pieces.turn, pieces.sixes
            return self.evaluate(*arrays, depth=depth, rules=pieces.rules, threads=threads).reshape(-1)
        batch = batch_of(pieces, 0 if turn is None else turn, 0 if sixes is None else sixes)
        kind = kind_of_game(self.rules if rules is None else rules, batch[0].shape[1])
        return self._native.evaluate(batch, kind, _depth(depth), Job(threads))

    def move_values(self, position: Position, roll: int, *, depth: int | None = None) -> list[float | None]:
        """The mover's chance to win after each piece plays `roll`; None for a piece that cannot.

        The depth is that in its name, or else 3.
        """
        return self._native.move_values(position._board, whole(roll, "a roll", 1, 6), _depth(depth))

    def export(self, path: Path, format: Literal["safetensors", "onnx"] | None = None) -> None:
        """Writes it for a game engine. Without `format`, a name that ends in .onnx gives ONNX."""
        if format not in (None, "safetensors", "onnx"):
            raise ValueError(f'format is "safetensors" or "onnx", not {format!r}')
        self._native.save(path, format == "onnx" if format else os.fspath(path).lower().endswith(".onnx"))

    def __repr__(self) -> str:
        return f"<Evaluator {self.name}, {self.players} players, {self.version}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self._is_network:
            return _from_bytes, (self.name, self._native.file_bytes())
        return load, (self.name, self.players, self.rules)


def _from_bytes(name: str, file: bytes) -> Evaluator:
    return Evaluator(name, _native.Agent.from_bytes(name, file))


def _depth(depth: int | None) -> int | None:
    return None if depth is None else whole(depth, "depth", 1, MAX_DEPTH)


def _refuse_others(position: Position, turn: ArrayLike | None, sixes: ArrayLike | None, rules: Rules | None) -> None:
    """A `Position` brings its own of each."""
    given = {"turn": turn, "sixes": sixes, "rules": None if rules is None else _options(rules)}
    for key, value in given.items():
        if value is not None and np.any(value != getattr(position, key)):
            raise ValueError(f"this Position has another value of {key}; make it with Position(..., {key}=...)")


def _options(rules: Rules) -> dict[str, Any]:
    return dict(json.loads(kind_of_game(rules, 2)[0]))


def load(name: Path = "net", players: int | None = None, rules: Rules | None = None) -> Evaluator:
    """Loads "net", "net-v1" or "exact" for a kind of game: two players and classic rules, unless told otherwise.

    A file or run's folder knows its own game, and any other is refused.
    """
    agent = pinned(name, kind_of_game("classic" if rules is None else rules, 2 if players is None else players))
    if not isinstance(agent, Evaluator):
        raise ValueError(f"{name} has no win chances; load net, exact, a .safetensors file or a run's folder")
    if parsed(agent.name).kind == "path":
        if players not in (None, agent.players):
            raise ValueError(f"{name} plays {agent.players} players, not {players}; leave out players")
        if rules is not None and _options(rules) != agent.rules:
            raise ValueError(f"{name} was trained under other rules; give these to match or evaluate, and not to load")
    return agent


@dataclass(frozen=True)
class Program:
    """An outside program, as "cmd:COMMAND" names one, with `move_seconds` for each answer.

    Saved results are reused only if it has a `version`. Change that whenever its play changes.
    """

    command: str
    version: str | None = None
    move_seconds: float = 10.0


@dataclass(frozen=True)
class Policy:
    """Your own policy as an agent.

    `function(observations, masks)` gets a batch as `VectorEnv` would give it, and returns a piece for each row.
    A match plays each series of rolls once from every seat, so it must keep no memory of games that it has seen.
    Saved results are reused only if it has a `version`. Change that whenever its play changes.
    """

    function: Callable[[NDArray[np.int8], NDArray[np.bool_]], ArrayLike]
    observation: Observation = "position"
    name: str = "policy"
    version: str | None = None

    def _checked(self, observations: NDArray[np.int8], masks: NDArray[np.bool_]) -> list[int]:
        legal = masks.copy()
        pieces = integers(self.function(observations, masks), f"the pieces that {self.name} returns", (len(legal),))
        is_legal = (legal & (np.arange(4) == pieces[:, None])).any(axis=1)
        if not is_legal.all():
            row = int(is_legal.argmin())
            raise ValueError(f"{self.name} made an illegal move: piece {pieces[row]} where the mask is {legal[row]}")
        return list(pieces.tolist())


@dataclass(frozen=True)
class ValueFunction:
    """Your own value function under the expectimax search, `depth` rolls deep.

    `function(pieces, turn, sixes)` gets arrays as in `Positions`, none of them a finished game, and returns
    `[positions, players]` by seat. More is better. Say `win_chances=True` if that is what they are, so that a won game
    counts as 1 and not as more than everything else together. `version` is as for a `Policy`.
    """

    function: Callable[[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]], ArrayLike]
    depth: int = 1
    win_chances: bool = False
    name: str = "value function"
    version: str | None = None

    def _checked(self, pieces: NDArray[np.int32], turn: NDArray[np.int32], sixes: NDArray[np.int32]) -> Any:
        values = np.require(self.function(pieces, turn, sixes), np.float32, ["C", "A"])
        if values.shape != pieces.shape[:2]:
            raise ValueError(f"{self.name} must return shape {pieces.shape[:2]}, a value a seat, not {values.shape}")
        if not (np.abs(values) < MAX_VALUE).all():
            raise ValueError(f"{self.name} must return finite values within ±{MAX_VALUE}")
        return values


Agent: TypeAlias = Path | Evaluator | Program | Policy | ValueFunction
"""A name as on the command line, or one of the classes here."""


def native_agent(agent: Agent) -> _native.Agent:
    if isinstance(agent, Evaluator):
        return agent._native
    if isinstance(agent, Program):
        return _native.Agent.program(agent.command, agent.version, agent.move_seconds)
    if isinstance(agent, Policy):
        return _native.Agent.policy((agent.name, agent.version), agent._checked, uses_network_inputs(agent.observation))
    if isinstance(agent, ValueFunction):
        depth = whole(agent.depth, "depth", 1, MAX_DEPTH)
        return _native.Agent.value((agent.name, agent.version), agent._checked, agent.win_chances, depth)
    if isinstance(agent, str | os.PathLike):
        return _native.Agent.named(name_of(agent))
    raise TypeError(
        f"an agent is a name, a path, an Evaluator, Program, Policy(function) or ValueFunction, not {agent!r}"
    )


def pinned(agent: Agent, kind: tuple[str, int]) -> Agent:
    """The agent with any file that it names read in, so that it can go to another process or machine."""
    if not isinstance(agent, str | os.PathLike):
        return agent
    with Job() as job:
        native = _native.Agent.load(name_of(agent), kind, job)
    return agent if native is None else Evaluator(name_of(agent), native)


def choose(
    agent: Agent,
    roll: ArrayLike,
    pieces: ArrayLike,
    turn: ArrayLike = 0,
    sixes: ArrayLike = 0,
    *,
    rules: Rules = "classic",
    seed: int = 0,
) -> NDArray[np.int64]:
    """The piece that `agent` moves in each position (arrays as in `Positions`), or -1 where none can move.

    A `Policy` or a `ValueFunction` is called on batches of the positions that have a choice.
    """
    batch = batch_of(pieces, turn, sixes)
    rolls, kind = one_each(roll, "roll", len(batch[0])).tolist(), kind_of_game(rules, batch[0].shape[1])
    with Job() as job:
        chosen = _native.choose(native_agent(agent), batch, rolls, kind, whole(seed, "a seed", 0, MAX_SEED), job)
    return np.array(chosen, dtype=np.int64)
