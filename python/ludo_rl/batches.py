"""The one way in which a call takes positions."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ludo_rl import _native
from ludo_rl._arguments import Kind, Rules, integers, kind_of_game, to_json
from ludo_rl.position import Numbers, Position, Positions, rules_of

Batch: TypeAlias = tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64], NDArray[np.int64] | None]
"""`pieces`, `turn`, `sixes` and, if they are known, `tries`, as the native module takes them."""


AnyPositions: TypeAlias = Positions | Position | Sequence[Position] | ArrayLike
"""Positions whole, or just their `pieces`."""


def read_positions(
    pieces: AnyPositions,
    turn: ArrayLike | None,
    sixes: ArrayLike | None,
    tries: ArrayLike | None,
    rules: Rules | None,
    agents: Sequence[_native.Agent] = (),
) -> tuple[Batch, Kind]:
    """A call's positions, and their game, in which `agents` are to play or judge."""
    given = {"turn": turn, "sixes": sixes, "tries": tries}
    whole = _whole(pieces)
    if whole is None:
        own_rules = rules_of(pieces)
    else:
        pieces, own_rules = whole.pieces, whole.rules
        given = {key: _agreed(key, value, getattr(whole, key)) for key, value in given.items()}
    steps = integers(np.asarray(pieces), "pieces")
    if steps.ndim != 3:
        raise ValueError(f"pieces must have shape (positions, players, pieces), not {steps.shape}")
    count, players, _ = steps.shape
    known = {key: one_each(value, key, count) for key, value in given.items() if value is not None}
    zeros = np.zeros(count, np.int64)
    batch = steps, known.get("turn", zeros), known.get("sixes", zeros), known.get("tries")
    in_hand = None if own_rules is None else (_native.resolve_rules(to_json(own_rules)), players)
    return batch, kind_of_game(rules, players, agents, in_hand)


def _whole(given: AnyPositions) -> Positions | None:
    if isinstance(given, Positions):
        return given
    each: Any = [given] if isinstance(given, Position) else given
    if not (isinstance(each, list | tuple) and each and all(isinstance(one, Position) for one in each)):
        return None
    if len({(to_json(one.rules), len(one.pieces)) for one in each}) > 1:
        raise ValueError("these positions have different rules or players; give one game's in each call")
    pieces, turn, sixes, tries = (
        np.array([getattr(one, key) for one in each], np.int32) for key in ("pieces", "turn", "sixes", "tries")
    )
    return Positions(pieces, turn, sixes, tries, each[0].rules)


def _agreed(key: str, given: ArrayLike | None, own: Numbers | None) -> ArrayLike | None:
    if given is not None and own is not None and np.any(np.asarray(given) != own):
        raise ValueError(f"these positions have another value of {key}; leave it out, or make them with that {key}")
    return given if own is None else own


def one_each(values: ArrayLike, name: str, count: int) -> NDArray[np.int64]:
    """A single number stands for all."""
    return integers(np.full(count, values) if np.ndim(values) == 0 else values, name, (count,))


def network_inputs(
    pieces: AnyPositions,
    turn: ArrayLike | None = None,
    sixes: ArrayLike | None = None,
    rules: Rules | None = None,
    *,
    tries: ArrayLike | None = None,
) -> NDArray[np.int8]:
    """The inputs of format 1 for each position, seen from the side to move."""
    batch, kind = read_positions(pieces, turn, sixes, tries, rules)
    return _native.network_inputs(with_any_tries(batch), kind)


def with_any_tries(batch: Batch) -> Batch:
    """For a call whose answer does not depend on the tries, and so needs no guess of them."""
    pieces, turn, sixes, tries = batch
    return pieces, turn, sixes, np.zeros_like(turn) if tries is None else tries
