"""Action spaces whose samples are legal, so that `env.step(env.action_space.sample())` works."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ludo_rl._games import PIECES, Games


class Piece(spaces.Discrete[np.int64]):
    """`Discrete(4)`. Without a mask, `sample` draws among the pieces that can move now."""

    def __init__(self, games: Games) -> None:
        super().__init__(PIECES)
        self._games = games

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if mask is None and probability is None:
            mask = self._games.native.masks()[0]
        return super().sample(None if mask is None else np.asarray(mask, dtype=np.int8), probability)


class Pieces(spaces.MultiDiscrete[np.int64]):
    """The same for every game of a batch."""

    def __init__(self, games: Games) -> None:
        super().__init__(np.full(games.count, PIECES))
        self._games = games

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        legal = self._games.native.masks()
        return np.where(legal, self.np_random.random(legal.shape), -1).argmax(axis=1)
