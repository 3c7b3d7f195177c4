"""Gymnasium's `np_random`, tied to the die."""

from collections.abc import Sequence

import numpy as np
from gymnasium.utils import seeding

from ludo_rl._arguments import MAX_SEED
from ludo_rl._spaces import OwnsGames


class SeedsLikeGymnasium(OwnsGames):
    """The games roll a die of their own. It follows the seed and the generator that Gymnasium shows."""

    _np_random: np.random.Generator | None
    _np_random_seed: int | None
    _awaits_seed = False

    @property
    def np_random(self) -> np.random.Generator:
        """Assigning a generator draws the coming rolls from it, as `reseed` does from a seed."""
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random()
        return self._np_random

    @np_random.setter
    def np_random(self, value: np.random.Generator) -> None:
        self.reseed(int(value.integers(MAX_SEED)))
        # Gymnasium's mark for a seed that is not known.
        self._np_random, self._np_random_seed = value, -1

    def reseed(self, seed: int | Sequence[int] | None = None) -> None:
        """Gives the game other dice from the next roll on, and keeps the roll on the board."""
        super().reseed(seed)
        self._awaits_seed = False

    def _seed_for_reset(self, seed: int | Sequence[int | None] | None) -> int | Sequence[int | None] | None:
        """A first reset without a seed takes `np_random_seed`, so that this gives the same game again."""
        if seed is None and self._awaits_seed:
            self.np_random  # noqa: B018 - drawn on first use
            return self._np_random_seed
        return seed
