"""The Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike, NDArray

from ludo_rl._arguments import IllegalAction, Observation, Rules, integers, refuse_options
from ludo_rl._games import RENDER_MODES, Games, Opponent
from ludo_rl._seeding import SeedsLikeGymnasium
from ludo_rl._spaces import Pieces
from ludo_rl.moves import PIECES
from ludo_rl.position import Position, Positions


class VectorEnv(SeedsLikeGymnasium, gymnasium.vector.VectorEnv[Any, ArrayLike, NDArray[Any]]):
    """Many games at once, against `opponent` in every other seat or, with None, in self-play.

    An action is a piece index that `action_masks()` allows. A step returns at the learner's next real choice, or with
    `skip_forced=False` at its next roll. The reward is that of the side that acted; `info["rewards"]` has every seat's
    and `info["turn"]` the side to move. An episode is truncated after `max_steps` steps. Every array returned is new.
    """

    metadata: dict[str, Any] = {  # noqa: RUF012 - Gymnasium reads it from the class
        "render_modes": RENDER_MODES,
        "render_fps": 2,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int,
        players: int | None = None,
        rules: Rules | None = None,
        opponent: Opponent | None = "medium",
        skip_forced: bool = True,
        *,
        observation: Observation = "position",
        mask_in_observation: bool = False,
        illegal_action: IllegalAction = "error",
        autoreset_mode: AutoresetMode | str = "NextStep",
        max_steps: int | None = None,
        render_mode: str | None = None,
        threads: int | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        if max_episode_steps is not None:
            if max_steps not in (None, max_episode_steps):
                raise ValueError("max_episode_steps is Gymnasium's name for max_steps; give only one")
            max_steps = max_episode_steps
        mode = AutoresetMode(autoreset_mode)
        self._games = Games(
            num_envs,
            players,
            rules,
            opponent,
            skip_forced=skip_forced,
            observation=observation,
            mask_in_observation=mask_in_observation,
            illegal_action=illegal_action,
            max_steps=max_steps,
            render_mode=render_mode,
            autoreset=mode,
            threads=threads,
        )
        self.num_envs = self._games.count
        self.players = self._games.players
        self.rules = self._games.rules
        self.render_mode = render_mode
        # Gymnasium's own vector environments have it in both places, and TorchRL reads this one.
        self.autoreset_mode = mode
        self.metadata = {**self.metadata, "autoreset_mode": mode}
        self._awaits_seed = True
        self._make_observation_spaces()
        self.single_action_space = gymnasium.spaces.Discrete(PIECES)
        self.action_space = Pieces([self._games])

    def _make_observation_spaces(self) -> None:
        self.single_observation_space = self._games.observation_space()
        self.observation_space = gymnasium.vector.utils.batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Starts new games: all, or those of the boolean array `options["reset_mask"]`.

        `options["position"]`, one `Position` or one for each game, starts them there with the learner to roll.
        """
        refuse_options(options, ("reset_mask", "position"))
        options = options or {}
        chosen = np.array(options.get("reset_mask", np.ones(self.num_envs, dtype=np.bool_)))
        if chosen.dtype != np.bool_ or chosen.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must be {self.num_envs} booleans, not {chosen.dtype} of shape {chosen.shape}")
        self._games.reset(self._seed_for_reset(seed), chosen, options.get("position"))
        self._awaits_seed = False
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
        self._games.show()
        observations, masks, turns = self._games.native.view()
        info = _info(masks, turns, np.zeros((self.num_envs, self.players), np.float32), chosen)
        return self._games.observed(observations, masks), info

    def step(
        self, actions: ArrayLike
    ) -> tuple[Any, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        """A wrong shape, dtype or action raises ValueError and changes nothing. Nor does a step that Ctrl-C stops."""
        native = self._games.native
        reward, rewards, terminated, truncated, last = native.step(integers(actions, "actions", (self.num_envs,)))
        self._games.show()
        observations, masks, turns = native.view()
        info = _info(masks, turns, rewards, np.ones(self.num_envs, dtype=np.bool_))
        if last is not None:
            ended = terminated | truncated
            final_observations = np.full(self.num_envs, None, dtype=object)
            final_masks, final_turns = np.zeros_like(masks), np.zeros_like(turns)
            final_masks[ended], final_turns[ended] = last[1:]
            for game, row, mask in zip(np.flatnonzero(ended), last[0], last[1], strict=True):
                final_observations[game] = self._games.observed(row, mask)
            info["final_obs"], info["_final_obs"] = final_observations, ended.copy()
            info["final_info"], info["_final_info"] = _info(final_masks, final_turns, rewards.copy(), ended), ended
        return self._games.observed(observations, masks), reward, terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """`[num_envs, 4]`: the pieces that can play the roll on the board. A game with none ignores its action."""
        return self._games.native.masks()

    def positions(self) -> Positions:
        """Every game's position, by seat, with all its state and its rules."""
        return self._games.positions()

    def tries(self) -> NDArray[np.int32]:
        """Each mover's tries so far, under `three_tries`."""
        return self.positions().state["tries"]

    def rolls(self) -> NDArray[np.int32]:
        """The roll on each board; 0 where the game is over."""
        return self._games.native.positions()[1]

    def position(self, game: int) -> Position:
        return self._games.position(game)

    def render(self) -> tuple[Any, ...] | None:
        frames = tuple(self._games.render())
        return None if self.render_mode in (None, "human") else frames


def _info(
    masks: NDArray[np.bool_], turns: NDArray[np.int64], rewards: NDArray[np.float32], present: NDArray[np.bool_]
) -> dict[str, Any]:
    """Gymnasium's layout: beside each key, one with an underscore that says which games have it."""
    info = {"action_mask": masks.view(np.int8), "turn": turns, "rewards": rewards}
    return info | {f"_{key}": present.copy() for key in info}
