"""Action spaces whose samples are legal, so that `env.step(env.action_space.sample())` works."""

import copy
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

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

    _games: Games | None = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_games": None}


class Piece(FollowsGames, Discrete):
    """`Discrete(4)`. Without a mask, `sample` draws among the pieces that can move now."""

    def __init__(self, games: Games) -> None:
        super().__init__(PIECES)
        self._games = games

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if mask is None and probability is None and self._games is not None:
            mask = self._games.native.masks()[0]
        return super().sample(None if mask is None else np.asarray(mask, dtype=np.int8), probability)


class Pieces(FollowsGames, MultiDiscrete):
    """The same for every game of a batch."""

    def __init__(self, games: Games) -> None:
        super().__init__(np.full(games.count, PIECES))
        self._games = games

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if mask is not None or probability is not None or self._games is None:
            return super().sample(mask, probability)
        legal = self._games.native.masks()
        return np.where(legal, self.np_random.random(legal.shape), -1).argmax(axis=1)


class OwnsGames:
    """An environment whose copies have games of their own, which their action spaces follow."""

    _games: Games

    def __copy__(self) -> Any:
        return copy.deepcopy(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        for space in [state.get("action_space"), *state.get("action_spaces", {}).values()]:
            if isinstance(space, FollowsGames):
                space._games = self._games
