"""The PettingZoo environment."""

from typing import Any

import numpy as np
import pettingzoo
from gymnasium import spaces
from numpy.typing import NDArray

from ludo_rl._arguments import IllegalAction, Observation, Rules, integers, refuse_options
from ludo_rl._games import RENDER_MODES, Games
from ludo_rl._spaces import OwnsGames, Piece
from ludo_rl.moves import PIECES
from ludo_rl.position import Position

# What PettingZoo's own test of an environment passes.
API_TEST_OPTIONS = {"options": 1}


class AECEnv(OwnsGames, pettingzoo.AECEnv[str, dict[str, NDArray[Any]], int | None]):
    """Ludo for agents `player_0`, `player_1`..., one a seat.

    The agent selected is the next with a real choice, or with `skip_forced=False` the next to roll; it may be the same
    one again. Each agent observes the board from its own seat. Only the side to move sees a roll, or ones in its mask.
    """

    metadata: dict[str, Any] = {  # noqa: RUF012 - PettingZoo reads it from the class
        "name": "ludo_v0",
        "render_modes": RENDER_MODES,
        "render_fps": 2,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        players: int | None = None,
        rules: Rules | None = None,
        *,
        skip_forced: bool = True,
        observation: Observation = "position",
        illegal_action: IllegalAction = "error",
        max_steps: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._games = Games(
            1,
            players,
            rules,
            None,
            skip_forced=skip_forced,
            observation=observation,
            mask_in_observation=False,
            illegal_action=illegal_action,
            max_steps=max_steps,
            render_mode=render_mode,
        )
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(self._games.players)]
        self.action_spaces: dict[str, spaces.Space[Any]] = {agent: Piece(self._games) for agent in self.possible_agents}
        self._make_observation_spaces()
        self._seat_agents()

    def _make_observation_spaces(self) -> None:
        players = self._games.players
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Dict(
                {"observation": self._games.observation_space(), "action_mask": spaces.Box(0, 1, (PIECES,), np.int8)}
            )
            for agent in self.possible_agents
        }
        self.state_space = self._games.steps_space(players, self._games.rules["pieces"], [players - 1], as_numbers=True)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """`options["position"]` starts the game there."""
        if options != API_TEST_OPTIONS:
            refuse_options(options, ("position",))
        self._games.reset(seed, start=(options or {}).get("position"))
        self._seat_agents()
        self._games.show()

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        if agent not in self.possible_agents:
            raise ValueError(f"the agents are {self.possible_agents}, not {agent!r}")
        observations, masks, _ = self._games.native.view_of_seat(self.possible_agents.index(agent))
        return {"observation": observations[0], "action_mask": masks[0].astype(np.int8)}

    def state(self) -> NDArray[np.int8]:
        """The whole game, for a central critic: each seat's steps, the seat to move, the roll and the sixes.

        What else the rules have a position remember follows, such as the tries under `three_tries`.
        """
        (pieces, turn, columns), rolls = self._games.native.positions()
        state = [columns[name][0] for name in self._games.state_names]
        return np.concatenate([pieces.reshape(-1), turn, rolls, *state]).astype(np.int8)

    def step(self, action: int | None) -> None:
        if not self.agents:
            raise ValueError("the game has ended; reset it before the next step")
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        if action is None and not self._games.native.masks().any():
            action = 0
        actions = integers(np.asarray(action), "the action", ()).reshape(1)
        _, rewards, terminated, truncated, _ = self._games.native.step(actions)
        self.rewards = dict(zip(self.agents, rewards[0].tolist(), strict=True))
        # Only the last step pays, so there is nothing to add up.
        self._cumulative_rewards = dict(self.rewards)
        self.terminations = dict.fromkeys(self.agents, bool(terminated[0]))
        self.truncations = dict.fromkeys(self.agents, bool(truncated[0]))
        self.agent_selection = self.possible_agents[self.position().turn]
        self._games.show()

    def position(self) -> Position:
        return self._games.position(0)

    def render(self) -> Any:
        return self._games.render()[0]

    def close(self) -> None:
        """There is nothing to let go of."""

    def _seat_agents(self) -> None:
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[self.position().turn]


env = AECEnv
"""PettingZoo's usual name for what makes an environment."""
