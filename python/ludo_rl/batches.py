"""The one way in which a call takes positions."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ludo_rl import _native
from ludo_rl._arguments import Kind, Rules, integers, kind_of_game, to_json
from ludo_rl.position import STATE, Numbers, Position, Positions, as_numbers, check_state_names, for_each_seat, rules_of

Batch: TypeAlias = tuple[NDArray[np.int64], NDArray[np.int64], dict[str, NDArray[np.int64]]]
"""`pieces`, `turn`, and what is known of the state as `[positions, values]`, as the native module takes them."""

AnyPositions: TypeAlias = Positions | Position | Sequence[Position] | ArrayLike
"""Positions whole, or just their `pieces`."""


def read_positions(
    pieces: AnyPositions,
    turn: ArrayLike | None,
    sixes: ArrayLike | None,
    state: Mapping[str, ArrayLike | None],
    rules: Rules | None,
    agents: Sequence[_native.Agent] = (),
) -> tuple[Batch, Kind]:
    """A call's positions, and their game, in which `agents` are to play or judge."""
    check_state_names(state)
    given = dict.fromkeys(STATE) | {"turn": turn, "sixes": sixes, **state}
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
    known = {"turn": 0, "sixes": 0} | {key: value for key, value in given.items() if value is not None}
    turns = one_each(known.pop("turn"), "turn", count)
    columns = {
        name: for_each_seat(value, name, (count, players))
        if STATE[name]["is_per_seat"]
        else one_each(value, name, count)[:, None]
        for name, value in known.items()
    }
    in_hand = None if own_rules is None else (_native.resolve_rules(to_json(own_rules)), players)
    return (steps, turns, columns), kind_of_game(rules, players, agents, in_hand)


def _whole(given: AnyPositions) -> Positions | None:
    if isinstance(given, Positions):
        return given
    each: Any = [given] if isinstance(given, Position) else given
    if not (isinstance(each, list | tuple) and each and all(isinstance(one, Position) for one in each)):
        return None
    if len({(to_json(one.rules), len(one.pieces)) for one in each}) > 1:
        raise ValueError("these positions have different rules or players; give one game's in each call")
    written = [one._written for one in each]
    arrays: dict[str, Any] = {key: np.array([as_numbers(one[key]) for one in written], np.int32) for key in written[0]}
    return Positions(**arrays, rules=each[0].rules)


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
    **state: ArrayLike | None,
) -> NDArray[np.int8]:
    """The inputs `v1` for each position, seen from the side to move."""
    batch, kind = read_positions(pieces, turn, sixes, state, rules)
    return _native.network_inputs(with_any_tries(batch), kind)


def with_any_tries(batch: Batch) -> Batch:
    """For a call whose answer does not depend on the tries, and so needs no guess of them."""
    pieces, turn, state = batch
    return pieces, turn, {"tries": np.zeros_like(turn)[:, None]} | state
