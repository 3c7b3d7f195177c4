"""stable-baselines3's vector interface on the native environment. It needs `pip install stable-baselines3`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common import vec_env

from ludo_rl.vector import VectorEnv

Indices = None | int | Sequence[int]


class VecEnv(vec_env.VecEnv):  # type: ignore[misc, unused-ignore]
    """`num_envs` games for stable-baselines3, with the masks that sb3-contrib's MaskablePPO asks for.

    The other arguments are `VectorEnv`'s, and `envs` is that environment. A game starts again in the step that ends it.
    Observations are float32, since a buffer keeps their type, and must hold what `VecNormalize` makes of them.
    """

    def __init__(self, num_envs: int, *arguments: Any, **options: Any) -> None:
        if "autoreset_mode" in options:
            raise ValueError("stable-baselines3 resets a game in the step that ends it; leave out autoreset_mode")
        self.envs = VectorEnv(num_envs, *arguments, autoreset_mode="SameStep", **options)
        self._actions: Any = None
        super().__init__(num_envs, _float_space(self.envs.single_observation_space), self.envs.single_action_space)

    def reseed(self, seed: int | Sequence[int] | None = None) -> None:
        """As `VectorEnv.reseed`."""
        self.envs.reseed(seed)

    def reset(self) -> Any:
        """Uses the seeds of `seed` and the options of `set_options`, once."""
        if any(options.keys() != self._options[0].keys() for options in self._options):
            raise ValueError("give the same options to every game; their values may differ")
        options = {key: [own[key] for own in self._options] for key in self._options[0]}
        observations, _ = self.envs.reset(seed=self._seeds, options=options)
        self._reset_seeds()
        self._reset_options()
        return _floats(observations)

    def step_async(self, actions: NDArray[np.int64]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, NDArray[np.float32], NDArray[np.bool_], list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        ended = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for game in np.flatnonzero(ended):
            infos[game]["terminal_observation"] = _floats(info["final_obs"][game])
            infos[game]["TimeLimit.truncated"] = bool(truncated[game])
            infos[game]["is_success"] = bool(rewards[game] > 0)
        return _floats(observations), rewards.astype(np.float32), ended, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """`[num_envs, 4]`: the pieces that can move."""
        return self.envs.action_masks()

    def env_method(self, method_name: str, *arguments: Any, indices: Indices = None, **options: Any) -> list[Any]:
        """A single game has the methods `action_masks` and `position`."""
        games = list(self._get_indices(indices))
        if method_name == "action_masks":
            return list(self.envs.action_masks(*arguments, **options)[games])
        if method_name == "position":
            return [self.envs.position(game, *arguments, **options) for game in games]
        raise AttributeError(f"a single game has the methods action_masks and position, not {method_name}")

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        """All games share their attributes."""
        owner = self if attr_name in ("observation_space", "action_space") else self.envs
        return [getattr(owner, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        raise AttributeError(f"{attr_name} cannot be changed in running games; make a new VecEnv")

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> list[NDArray[np.uint8]]:
        return [self.envs.position(game).pixels() for game in range(self.num_envs)]

    def render(self, mode: str | None = None) -> Any:
        """Text for the modes "ansi" and "human", as from `VectorEnv`, and otherwise one picture of all the boards."""
        if self.render_mode in ("ansi", "human") and mode in (None, self.render_mode):
            return self.envs.render()
        return super().render(mode)

    def close(self) -> None:
        self.envs.close()


def _float_space(space: spaces.Space[Any]) -> spaces.Space[Any]:
    if isinstance(space, spaces.Dict):
        return spaces.Dict({key: _float_space(part) for key, part in space.items()})
    assert isinstance(space, spaces.Box), "every observation is made of boxes"
    return spaces.Box(space.low.astype(np.float32), space.high.astype(np.float32), dtype=np.float32)


def _floats(observations: Any) -> Any:
    if isinstance(observations, dict):
        return {key: _floats(part) for key, part in observations.items()}
    return observations.astype(np.float32, copy=False)
