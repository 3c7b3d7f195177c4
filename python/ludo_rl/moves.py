"""What each move leads to, for arrays of positions."""

import json
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ludo_rl import _native
from ludo_rl._arguments import Rules
from ludo_rl.batches import AnyPositions, one_each, read_positions, with_any_tries
from ludo_rl.position import STATE, Positions

PIECES = 4
MOVE_FEATURES = tuple(_native.MOVE_FEATURES)
"""The name of each number that `observation="moves"` gives for a piece."""


class _Unpacked(NamedTuple):
    pieces: NDArray[np.int32]
    """`[positions, 4, players, pieces]`"""
    turn: NDArray[np.int32]
    """`[positions, 4]`"""
    sixes: NDArray[np.int32]
    """`[positions, 4]`"""
    mask: NDArray[np.bool_]
    """`[positions, 4]`: whether that piece can play the roll."""


class Successors(_Unpacked):
    """The position after each of the four actions. Where `mask` is false, it is the position before."""

    positions: Positions
    """The same positions whole, four in a row for each one before."""

    def __getattr__(self, name: str) -> Any:
        """The rest of the state, such as `tries`, with the same two axes first."""
        if name not in STATE:
            raise AttributeError(f"Successors have no {name}")
        values = self.positions.state[name]
        return values.reshape(*self.turn.shape, *values.shape[1:])


def successors(
    rolls: ArrayLike,
    pieces: AnyPositions,
    turn: ArrayLike | None = None,
    sixes: ArrayLike | None = None,
    rules: Rules | None = None,
    **state: ArrayLike | None,
) -> Successors:
    """The position after each piece plays its position's roll."""
    batch, kind = read_positions(pieces, turn, sixes, state, rules)
    count = len(batch[0])
    arrays, mask = _native.successors(batch, one_each(rolls, "rolls", count).tolist(), kind)
    positions = Positions._of(arrays, json.loads(kind[0]))
    by_action: list[Any] = [array.reshape(count, PIECES, *array.shape[1:]) for array in (*positions, mask)]
    after = Successors(*by_action)
    after.positions = positions
    return after


def move_features(
    rolls: ArrayLike,
    pieces: AnyPositions,
    turn: ArrayLike | None = None,
    sixes: ArrayLike | None = None,
    rules: Rules | None = None,
    **state: ArrayLike | None,
) -> NDArray[np.float32]:
    """The observation `"moves"` of each position with its roll: `[positions, 4, len(MOVE_FEATURES)]`."""
    batch, kind = read_positions(pieces, turn, sixes, state, rules)
    return _native.move_features(with_any_tries(batch), one_each(rolls, "rolls", len(batch[0])).tolist(), kind)
