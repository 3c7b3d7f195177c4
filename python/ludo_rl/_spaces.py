"""Action spaces whose samples are legal, so that `env.step(env.action_space.sample())` works."""

import copy
import itertools
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space

from ludo_rl._games import Games
from ludo_rl.moves import PIECES

# Gymnasium's spaces take a type argument only from 1.4.
if TYPE_CHECKING:
    Discrete = spaces.Discrete[np.int64]
    MultiDiscrete = spaces.MultiDiscrete[np.int64]
else:
    Discrete = spaces.Discrete
    MultiDiscrete = spaces.MultiDiscrete


class FollowsGames:
    """A space that knows its environment's games. A copy or a pickle of it alone does not, and is a plain space."""

    _games: Sequence[Games] = ()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_games": ()}


class Piece(FollowsGames, Discrete):
    """`Discrete(4)`. Without a mask, `sample` draws among the pieces that can move now."""

    def __init__(self, games: Games) -> None:
        super().__init__(PIECES)
        self._games = [games]
        _pieces[next(_numbers)] = self

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if mask is None and probability is None and self._games:
            mask = self._games[0].native.masks()[0]
        return super().sample(None if mask is None else np.asarray(mask, dtype=np.int8), probability)


class Pieces(FollowsGames, MultiDiscrete):
    """The same for every game of one or more batches."""

    def __init__(self, games: Sequence[Games], seed: np.random.Generator | None = None) -> None:
        super().__init__(np.full(sum(some.count for some in games), PIECES), seed=seed)
        self._games = games

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if mask is not None or probability is not None or not self._games:
            return super().sample(mask, probability)
        legal = np.concatenate([some.native.masks() for some in self._games])
        return np.where(legal, self.np_random.random(legal.shape), -1).argmax(axis=1)


_numbers = itertools.count()
_pieces: weakref.WeakValueDictionary[int, Piece] = weakref.WeakValueDictionary()
"""Each `Piece` that lives, in the order in which they were made."""


@batch_space.register(Piece)
def _batch_of_pieces(first: Piece, n: int = 1) -> spaces.Space[Any]:
    """Gymnasium's `SyncVectorEnv` makes its environments in a row, and then batches the action space of the first."""
    latest = list(_pieces.values())[-n:]
    if len(latest) < n or latest[0] is not first:
        return batch_space.dispatch(spaces.Discrete)(first, n)
    return Pieces([piece._games[0] for piece in latest], copy.deepcopy(first.np_random))


class OwnsGames:
    """An environment whose copies have games of their own, which their action spaces follow."""

    _games: Games

    def reseed(self, seed: int | Sequence[int] | None = None) -> None:
        """Gives the game other dice from the next roll on, and keeps the roll on the board.

        A copy has the dice of its original, so a planner that must not see the future reseeds it.
        """
        self._games.reseed(seed)

    def _make_observation_spaces(self) -> None:
        raise NotImplementedError

    def __copy__(self) -> Any:
        return copy.deepcopy(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        for space in [state.get("action_space"), *state.get("action_spaces", {}).values()]:
            if isinstance(space, FollowsGames):
                space._games = [self._games]
        if self._games.has_stale_spaces:
            self._make_observation_spaces()
