"""What each move leads to, for arrays of positions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ludo_rl import _native
from ludo_rl._arguments import Rules, kind_of_game
from ludo_rl.position import batch_of, one_each

PIECES = 4
MOVE_FEATURES = tuple(_native.MOVE_FEATURES)
"""The name of each number that `observation="moves"` gives for a piece."""


class Successors(NamedTuple):
    """The position after each of the four actions. Where `mask` is false, it is the position before."""

    pieces: NDArray[np.int32]
    """`[positions, 4, players, pieces]`"""
    turn: NDArray[np.int32]
    """`[positions, 4]`"""
    sixes: NDArray[np.int32]
    """`[positions, 4]`"""
    mask: NDArray[np.bool_]
    """`[positions, 4]`: whether that piece can play the roll."""


def successors(
    rolls: ArrayLike, pieces: ArrayLike, turn: ArrayLike = 0, sixes: ArrayLike = 0, rules: Rules = "classic"
) -> Successors:
    """The position after each piece plays its position's roll. The arrays are as in `Positions`."""
    batch = batch_of(pieces, turn, sixes)
    count, players, _ = batch[0].shape
    after, mask = _native.successors(batch, one_each(rolls, "rolls", count).tolist(), kind_of_game(rules, players))
    return Successors(
        after[0].reshape(count, PIECES, *after[0].shape[1:]),
        after[1].reshape(count, PIECES),
        after[2].reshape(count, PIECES),
        mask.reshape(count, PIECES),
    )


def move_features(
    rolls: ArrayLike, pieces: ArrayLike, turn: ArrayLike = 0, sixes: ArrayLike = 0, rules: Rules = "classic"
) -> NDArray[np.float32]:
    """The observation `"moves"` of each position with its roll: `[positions, 4, len(MOVE_FEATURES)]`."""
    batch = batch_of(pieces, turn, sixes)
    count, players, _ = batch[0].shape
    return _native.move_features(batch, one_each(rolls, "rolls", count).tolist(), kind_of_game(rules, players))
