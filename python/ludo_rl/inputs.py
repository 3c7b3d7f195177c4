"""The inputs that a network's first layer gets, for a model of your own."""

import functools
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludo_rl import _native
from ludo_rl._arguments import to_json, whole
from ludo_rl.batches import AnyPositions, read_positions
from ludo_rl.weights import Description, describe


class SparseInputs(NamedTuple):
    """A matrix in compressed sparse rows: one row for each position, and a column for each row of `input.weight`."""

    indices: NDArray[np.int64]
    """The inputs that are on, position after position. One that is on twice comes twice."""
    indptr: NDArray[np.int64]
    """Where each position's begin among those, and last where they end."""
    shape: tuple[int, int]

    def dense(self) -> NDArray[np.float32]:
        """How often each input is on, as `[positions, inputs]`."""
        matrix = np.zeros(self.shape, np.float32)
        np.add.at(matrix, (np.repeat(np.arange(self.shape[0]), np.diff(self.indptr)), self.indices), 1)
        return matrix

    def to_scipy(self) -> Any:
        """The same as a `scipy.sparse.csr_array`."""
        from scipy.sparse import csr_array

        matrix = csr_array((np.ones(len(self.indices), np.float32), self.indices, self.indptr), self.shape, copy=True)
        matrix.sum_duplicates()
        return matrix


def sparse_inputs(positions: AnyPositions, description: Description | None = None, view: int = 0) -> SparseInputs:
    """The inputs that a network of this `description` has for games in progress. The default is training's design.

    They show the board to the side that is to roll, or with `view` to the one so many seats after it.
    """
    batch, kind = read_positions(positions, None, None, {}, None)
    options, players = kind
    if description is None:
        description = describe(players, rules=json.loads(options))
    elif not isinstance(description, Mapping):
        raise TypeError("a description is a dict, as describe(...) or evaluator.weights().description gives")
    design = _design(to_json(description), players)
    views = players if description["views"] == "seats" else 1
    view = whole(view, "view", 0, views - 1)
    rows, starts = design.input_rows(batch, kind)
    lengths = np.diff(starts, append=len(rows))
    is_of_view = np.repeat(np.arange(len(starts)) % views == view, lengths)
    indptr = np.concatenate([[0], np.cumsum(lengths[view::views])])
    _, inputs, _ = design.matrices()[0]
    return SparseInputs(rows[is_of_view], indptr, (len(indptr) - 1, inputs))


@functools.lru_cache(maxsize=8)
def _design(description: str, players: int) -> _native.Design:
    """Tabulating a description's inputs takes milliseconds, and a learner asks for every batch."""
    return _native.Design(description, players)
