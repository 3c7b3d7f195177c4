"""Checking arguments and giving them the forms that the native module takes."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ludo_rl import _native

Path: TypeAlias = str | os.PathLike[str]
Rules: TypeAlias = Path | Mapping[str, Any]
Observation: TypeAlias = Literal["position", "network", "moves"]
IllegalAction: TypeAlias = Literal["error", "first", "random", "lose"]
Kind: TypeAlias = tuple[str, int]
"""A kind of game: its rule options as JSON, and its player count."""

MAX_SEED = 2**53 - 1
MAX_GAMES = 10**10
BONUSES = (10, 20)


def whole(value: object, name: str, lowest: int, highest: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not lowest <= value <= highest:
        raise ValueError(f"{name} is a whole number from {lowest} to {highest}, not {value!r}")
    return int(value)


def roll_of(value: object) -> int:
    """A face of the die or a bonus. The position decides which of them can come."""
    return int(value) if isinstance(value, int | np.integer) and value in BONUSES else whole(value, "a roll", 1, 6)


def integers(values: ArrayLike, name: str, shape: tuple[int, ...] | None = None) -> NDArray[np.int64]:
    """Takes any integer dtype, a list or a strided view."""
    array = np.asarray(values)
    if array.dtype.kind not in "iu":
        raise ValueError(f"{name} must be integers, not of dtype {array.dtype}")
    if shape is not None and array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}")
    if array.dtype.kind == "u" and array.dtype.itemsize == 8:
        # Otherwise 2**64 - 1 would pass for -1, the yard.
        array = np.minimum(array, np.uint64(2**63 - 1))
    return np.require(array, np.int64, ["C", "A"])


def to_json(value: object) -> str:
    def plain(unusual: object) -> object:
        if isinstance(unusual, np.generic):
            return unusual.item()
        if isinstance(unusual, Mapping):
            return dict(unusual)
        if isinstance(unusual, os.PathLike):
            return os.fspath(unusual)
        raise ValueError(f"{unusual!r} is no number, text, path or table")

    return json.dumps(value, default=plain, allow_nan=False)


def kind_of_game(
    rules: Rules | None, players: int | None, agents: Sequence[_native.Agent] = (), in_hand: Kind | None = None
) -> Kind:
    """The game that is meant: the one asked for, or else that of the positions in hand or of the agents."""
    options = None if rules is None else _native.resolve_rules(to_json(rules))
    return _native.decide_game(agents, options, None if players is None else whole(players, "players", 2, 6), in_hand)


def one_of(value: object, name: str, choices: object) -> str:
    """`choices` is a `Literal` of names."""
    names = get_args(choices)
    if not isinstance(value, str) or value not in names:
        raise ValueError(f"{name} is one of {', '.join(map(repr, names))}, not {value!r}")
    return value


class Name(NamedTuple):
    """An agent's name in its parts."""

    kind: str
    """One of path, program, shipped and built in."""
    base: str
    search: str
    """Such as "@2", or empty."""


def parsed(name: str) -> Name:
    return Name(*_native.parse_name(name))


def name_of(agent: Path) -> str:
    """A path object means its file, even one that is called like another agent."""
    return agent if isinstance(agent, str) else _native.name_of_path(os.fspath(agent))


def refuse_options(options: Mapping[str, Any] | None, known: tuple[str, ...] = ()) -> None:
    if unknown := [key for key in options or {} if key not in known]:
        raise ValueError(f"reset has no option {unknown[0]!r}; it takes {', '.join(known) or 'none'}")
