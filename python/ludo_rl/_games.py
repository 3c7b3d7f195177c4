"""What the three environments share: a batch of native games that seeds, pickles and draws itself."""

import json
import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from ludo_rl import _native
from ludo_rl._arguments import MAX_SEED, Observation, Rules, kind_of_game, to_json, uses_network_inputs, whole
from ludo_rl._job import Job
from ludo_rl.agents import Agent, native_agent, pinned
from ludo_rl.position import Position

RENDER_MODES = ["ansi", "human", "rgb_array"]
PIECES = 4
MAX_ENVS = 2**24
PICKLE_VERSION = 1
# Four victims of one stage, each as far ahead of three attackers.
MOST_OF_ONE_INPUT = 12
NEXT_GAME = -1


class Games:
    def __init__(
        self,
        count: int,
        players: int,
        rules: Rules,
        opponent: Agent | None,
        skip_forced: bool,
        observation: Observation,
        max_steps: int | None,
        render_mode: str | None,
        autoreset: AutoresetMode = AutoresetMode.DISABLED,
        threads: int | None = None,
    ) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode is one of {RENDER_MODES} or None, not {render_mode!r}")
        kind = kind_of_game(rules, players)
        limit = None if max_steps is None else whole(max_steps, "max_steps", 1, MAX_SEED)
        self._recipe: dict[str, Any] = {
            "count": whole(count, "num_envs", 1, MAX_ENVS),
            "kind": kind,
            "opponent": None if opponent is None else pinned(opponent, kind),
            "options": {"skip_forced": bool(skip_forced), "max_steps": limit, "autoreset": autoreset.value},
            "as_inputs": uses_network_inputs(observation),
            "threads": Job(threads).threads,
            "render_mode": render_mode,
        }
        self._build()
        self.reset(secrets.randbelow(MAX_SEED))

    def _build(self) -> None:
        recipe = self._recipe
        opponent = None if recipe["opponent"] is None else native_agent(recipe["opponent"])
        options = to_json(recipe["options"])
        self.count: int = recipe["count"]
        self.players: int = recipe["kind"][1]
        self.rules: dict[str, Any] = json.loads(recipe["kind"][0])
        with Job() as job:
            self.native = _native.Games(
                self.count, recipe["kind"], opponent, options, recipe["as_inputs"], recipe["threads"], job
            )

    def reset(self, seed: int | Sequence[int | None] | None, chosen: NDArray[np.bool_] | None = None) -> None:
        """Game `i` gets `seed + i`, as in Gymnasium's own vector environments. Seeds wrap at 2**53."""
        if seed is None:
            seeds = np.full(self.count, NEXT_GAME, dtype=np.int64)
        elif not isinstance(seed, Sequence | np.ndarray):
            seeds = (_wrapped(seed) + np.arange(self.count, dtype=np.int64)) & MAX_SEED
        elif len(seed) == self.count:
            seeds = np.array([NEXT_GAME if one is None else _wrapped(one) for one in seed], dtype=np.int64)
        else:
            raise ValueError(f"give one seed, or one for each of {self.count} games, not {len(seed)}")
        self.native.reset(seeds, np.ones(self.count, dtype=np.bool_) if chosen is None else chosen)

    def observation_space(self) -> spaces.Space[Any]:
        length = self.native.observation_length()
        if self._recipe["as_inputs"]:
            return spaces.Box(0, MOST_OF_ONE_INPUT, (length,), np.int8)
        low, high = [-1] * (length - 2) + [0, 0], [56] * (length - 2) + [6, 2]
        return spaces.Box(np.array(low, np.int8), np.array(high, np.int8), dtype=np.int8)

    def position(self, game: int) -> Position:
        return Position._of(self.native.board(whole(game, "game", 0, self.count - 1)))

    def render(self) -> list[Any]:
        """A frame for each game. The mode "human" prints them, and like no mode at all gives None for each."""
        mode, positions = self._recipe["render_mode"], (self.position(game) for game in range(self.count))
        if mode == "rgb_array":
            return [position.pixels() for position in positions]
        if mode is not None:
            rolls = self.native.positions()[1]
            frames = [f"{position}\nroll: {roll or '-'}\n" for position, roll in zip(positions, rolls, strict=True)]
            if mode == "ansi":
                return frames
            print(*frames, sep="\n")
        return [None] * self.count

    def show(self) -> None:
        """The mode "human" draws after every reset and step without being asked."""
        if self._recipe["render_mode"] == "human":
            self.render()

    def __getstate__(self) -> dict[str, Any]:
        return {"format_version": PICKLE_VERSION, "recipe": self._recipe, "games": self.native.store()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format_version"] != PICKLE_VERSION:
            raise ValueError(f"this environment was pickled in format {state['format_version']}; upgrade ludo-rl")
        self._recipe = state["recipe"]
        self._build()
        self.native.restore(state["games"])


def _wrapped(seed: object) -> int:
    return whole(seed, "a seed", 0, 2**128) & MAX_SEED
