"""The single-agent Gymnasium environment, registered as Ludo-v0."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ludo_rl._arguments import IllegalAction, Observation, Rules, integers, refuse_options
from ludo_rl._games import RENDER_MODES, Games, Opponent
from ludo_rl._seeding import SeedsLikeGymnasium
from ludo_rl._spaces import Piece
from ludo_rl.position import Position


class Env(SeedsLikeGymnasium, gymnasium.Env[Any, np.int64]):
    """One game of `VectorEnv`, with the same arguments and the same course for the same seed."""

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 2}  # noqa: RUF012 - read from the class

    def __init__(
        self,
        players: int | None = None,
        rules: Rules | None = None,
        opponent: Opponent | None = "medium",
        skip_forced: bool = True,
        *,
        observation: Observation = "position",
        mask_in_observation: bool = False,
        illegal_action: IllegalAction = "error",
        max_steps: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._games = Games(
            1,
            players,
            rules,
            opponent,
            skip_forced=skip_forced,
            observation=observation,
            mask_in_observation=mask_in_observation,
            illegal_action=illegal_action,
            max_steps=max_steps,
            render_mode=render_mode,
        )
        self.render_mode = render_mode
        self._awaits_seed = True
        self._make_observation_spaces()
        self.action_space = Piece(self._games)

    def _make_observation_spaces(self) -> None:
        self.observation_space = self._games.observation_space()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """`options["position"]` starts the game there, with the learner to roll."""
        refuse_options(options, ("position",))
        self._games.reset(self._seed_for_reset(seed), start=(options or {}).get("position"))
        self._awaits_seed = False
        super().reset(seed=None if seed is None else int(seed))
        return self._view(np.zeros(self._games.players, np.float32))

    def step(self, action: int | np.integer[Any]) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        actions = integers(action, "the action", ()).reshape(1)
        reward, rewards, terminated, truncated, _ = self._games.native.step(actions)
        observation, info = self._view(rewards[0])
        return observation, float(reward[0]), bool(terminated[0]), bool(truncated[0]), info

    def action_masks(self) -> NDArray[np.bool_]:
        """The pieces that can play the roll on the board."""
        return self._games.native.masks().reshape(-1)

    def position(self) -> Position:
        return self._games.position(0)

    def render(self) -> Any:
        return self._games.render()[0]

    def _view(self, rewards: NDArray[np.float32]) -> tuple[Any, dict[str, Any]]:
        self._games.show()
        observations, masks, turns = self._games.native.view()
        info = {"action_mask": masks[0].view(np.int8), "turn": int(turns[0]), "rewards": rewards}
        return self._games.observed(observations[0], masks[0]), info
