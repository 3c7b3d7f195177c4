"""A trained network or a solved game, held in memory."""

import json
import os
import random
import warnings
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ludo_rl import _native
from ludo_rl._arguments import MAX_SEED, Path, Rules, kind_of_game, parsed, roll_of, to_json, whole
from ludo_rl._job import Job
from ludo_rl.batches import AnyPositions, read_positions
from ludo_rl.position import Position, checked
from ludo_rl.weights import Description, Weights, layers_of

MAX_DEPTH = 6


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
        return self._searching(depth=whole(depth, "depth", 1, MAX_DEPTH))

    def with_skill(self, skill: int) -> "Evaluator":
        """The same evaluator, playing at a level from 1, about Easy's, to 10. Its win chances stay true."""
        return self._searching(skill=whole(skill, "skill", 1, 10))

    def within(self, milliseconds: int) -> "Evaluator":
        """The same evaluator, searching as deep as it can in that time, up to any depth in its name."""
        return self._searching(ms=whole(milliseconds, "milliseconds", 1, 2**31 - 1))

    def under(self, rules: Rules) -> "Evaluator":
        """The same network with `rules` as its own. If it was not trained for them, it judges them less well."""
        return Evaluator(self.name, self._native.under(kind_of_game(rules, self.players)[0]))

    def _searching(self, **changes: int) -> "Evaluator":
        _, base, search = parsed(self.name)
        parts = search.lower().replace("@", "depth=").split(":")
        options = {key: int(value) for key, _, value in (part.partition("=") for part in parts if part)} | changes
        if "depth" in options or "skill" not in options:
            name = f"{base}@{options.pop('depth', MAX_DEPTH)}"
        else:
            name = f"{base}:skill={options.pop('skill')}"
        name += "".join(f":{key}={value}" for key, value in options.items())
        return Evaluator(name, self._native.renamed(name))

    def evaluate(
        self,
        pieces: AnyPositions,
        turn: ArrayLike | None = None,
        sixes: ArrayLike | None = None,
        *,
        depth: int | None = None,
        rules: Rules | None = None,
        threads: int | None = None,
        **state: ArrayLike | None,
    ) -> NDArray[np.float32]:
        """Each seat's chance to win, before the side to move rolls.

        `Positions`, or their arrays, give `[positions, players]`, and one `Position` gives `[players]`.
        The depth is that in its name, as after `at`, or else 1: the evaluator's own word.
        The rules are those given, or else the positions', or else its own.
        """
        is_alone = turn is None and sixes is None and rules is None and not state
        if is_alone and isinstance(pieces, Position):
            # Making a batch of it would cost many times the evaluation.
            return self._native.evaluate_one(pieces._board, _depth(depth))
        return evaluate(self._native, pieces, turn, sixes, state, depth, rules, threads)

    def move_values(self, position: Position, roll: int, *, depth: int | None = None) -> list[float | None]:
        """The mover's chance to win after each piece plays `roll`; None for a piece that cannot.

        The depth is that in its name, or else 3.
        """
        return self._native.move_values(checked(position)._board, roll_of(roll), _depth(depth))

    def choose(self, position: Position, roll: int, *, seed: int | None = None) -> int | None:
        """The piece that it moves, or None if none can. `seed` feeds the mistakes of a lower skill."""
        batch, kind = read_positions(checked(position), None, None, {}, None, [self._native])
        seed = random.getrandbits(53) if seed is None else whole(seed, "a seed", 0, MAX_SEED)
        with Job(1) as job:
            (piece,) = _native.choose(self._native, batch, [roll_of(roll)], kind, seed, job)
        return None if piece < 0 else piece

    def explain(self, position: Position, roll: int, *, depth: int | None = None) -> list[dict[str, Any]]:
        """Each legal move's `piece`, `from`, `to`, `win`, `lost`, `danger_before`, `danger_after` and `tags`.

        Its `reasons` tell it from the move of the piece `compared_with`: the best, or for the best the runner-up.
        """
        moves = _native.explain(self._native, checked(position)._board, roll_of(roll), _depth(depth))
        return list(json.loads(moves))

    def review(self, record: str | Mapping[str, Any], *, depth: int | None = None) -> dict[str, Any]:
        """The `sides` and the `mistakes` of a game record, given as one line or as its dict."""
        line = record.lstrip("\ufeff") if isinstance(record, str) else to_json(record)
        if not line.lstrip().startswith("{"):
            raise ValueError("a record is one line of a record file, or its dict, and not the file's name")
        with Job(1) as job:
            return dict(json.loads(_native.review(self._native, line, _depth(depth), job)))

    def export(self, path: Path, format: Literal["safetensors", "onnx"] | None = None) -> None:
        """Writes it for a game engine. Without `format`, a name that ends in .onnx gives ONNX."""
        if format not in (None, "safetensors", "onnx"):
            raise ValueError(f'format is "safetensors" or "onnx", not {format!r}')
        as_onnx = format == "onnx" if format else os.fspath(path).lower().endswith(".onnx")
        self._native.save(path, as_onnx)
        if search := parsed(self.name).search:
            warnings.warn(f"a file holds no search, so {search} is left out; set it where it plays", stacklevel=2)

    def weights(self) -> Weights:
        """A copy of a network's weights, under the names in its file, with its `description`."""
        description, layers = _native.weights_of(self._native)
        return Weights._of(layers, json.loads(description), self.players, self.rules)

    @classmethod
    def from_weights(
        cls,
        weights: Mapping[str, ArrayLike],
        description: Description | None = None,
        *,
        players: int | None = None,
        rules: Rules | None = None,
        rounded: bool = False,
        name: str = "custom",
    ) -> "Evaluator":
        """The network with these weights.

        `Weights` bring their own description and rules; a plain dict needs `description`, and has classic rules.
        `rounded` moves the first layer to the nearest values that the faster integer kernel holds, as training does.
        """
        if isinstance(weights, Weights):
            description = weights.description if description is None else description
            rules = weights.rules if rules is None else rules
        elif not isinstance(weights, Mapping):
            raise TypeError(f"weights are a dict of arrays, as Evaluator.weights() gives, not {type(weights).__name__}")
        if description is None:
            raise ValueError("these weights need a description: describe(...), or other.weights().description")
        if players is None:
            players = np.size(weights.get("output.bias", (0, 0)))
        options, players = kind_of_game(rules, players)
        design = _native.Design(to_json(description), players)
        return cls(name, design.evaluator(name, layers_of(weights, design), options, bool(rounded)))

    def __repr__(self) -> str:
        return f"<Evaluator {self.name}, {self.players} players, {self.version}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self._is_network:
            return _from_bytes, (self.name, self._native.file_bytes(), to_json(self.rules))
        return _solved_again, (self.name, to_json(self.rules), self.players)


def _solved_again(name: str, rules: str, players: int) -> Evaluator:
    with Job() as job:
        native = _native.Agent.load(name, (rules, players), job)
    assert native is not None, "only a solved game is no network"
    return Evaluator(name, native)


def _from_bytes(name: str, file: bytes, rules: str | None = None) -> Evaluator:
    return Evaluator(name, _native.Agent.from_bytes(name, file, rules))


def evaluate(
    native: _native.Agent,
    pieces: AnyPositions,
    turn: ArrayLike | None,
    sixes: ArrayLike | None,
    state: dict[str, ArrayLike | None],
    depth: int | None,
    rules: Rules | None,
    threads: int | None,
) -> NDArray[np.float32]:
    """The `evaluate` of an `Evaluator` or of a `ValueFunction`."""
    batch, kind = read_positions(pieces, turn, sixes, state, rules, [native])
    values = native.evaluate(batch, kind, _depth(depth), Job(threads))
    return values.reshape(-1) if isinstance(pieces, Position) else values


def _depth(depth: int | None) -> int | None:
    return None if depth is None else whole(depth, "depth", 1, MAX_DEPTH)
