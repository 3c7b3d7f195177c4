"""Ludo as an OpenSpiel game. Importing this registers it as `ludo`, with the parameters `players` and `rules`.

A game begins with a chance node for the seat that starts. After that a chance node is a roll, whose outcomes 0 to 5
are the faces 1 to 6, and an action is a piece. A roll that no piece can play passes without a decision.
"""

import json
import random
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyspiel

from ludo_rl._arguments import kind_of_game
from ludo_rl.agents import Agent, choose, pinned
from ludo_rl.position import Position

PIECES = 4
FACES = 6
# Ludo has no limit on its length. OpenSpiel wants a number, and nothing here ends a game that passes it.
MAX_GAME_LENGTH = 100_000

GAME_TYPE = pyspiel.GameType(
    short_name="ludo",
    long_name="Ludo",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.PERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=6,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification={"players": 2, "rules": "classic"},
)


class Game(pyspiel.Game):  # type: ignore[misc]
    """`rules` is a preset, or a TOML file of options."""

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        params = GAME_TYPE.parameter_specification | dict(params or {})
        options, players = kind_of_game(params["rules"], params["players"])
        self.kind = options, players
        self.openings = [Position.start(players, json.loads(options), turn) for turn in range(players)]
        info = pyspiel.GameInfo(
            num_distinct_actions=PIECES,
            max_chance_outcomes=FACES,
            num_players=players,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=MAX_GAME_LENGTH,
        )
        super().__init__(GAME_TYPE, info, params)

    def new_initial_state(self) -> "State":
        return State(self)

    def max_chance_nodes_in_history(self) -> int:
        return MAX_GAME_LENGTH

    def make_py_observer(self, iig_obs_type: Any = None, params: Mapping[str, Any] | None = None) -> "_Observer":
        if params:
            raise ValueError(f"Ludo's observations take no parameters, and were given {params}")
        return _Observer(self, recalls=bool(iig_obs_type and iig_obs_type.perfect_recall))


class State(pyspiel.State):  # type: ignore[misc]
    """A game at one moment."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.position: Position | None = None
        """None until the starter is drawn."""
        self.roll: int | None = None
        """The roll or bonus that waits for a move; None at a chance node."""
        self._finishing_order: tuple[int, ...] = ()

    def current_player(self) -> int:
        if self.is_terminal():
            return int(pyspiel.PlayerId.TERMINAL)
        if self.position is None or self.roll is None:
            return int(pyspiel.PlayerId.CHANCE)
        return self.position._board.turn()

    def is_terminal(self) -> bool:
        return self.position is not None and self.position.is_over

    def chance_outcomes(self) -> list[tuple[int, float]]:
        count = self.num_players() if self.position is None else FACES
        return [(outcome, 1 / count) for outcome in range(count)]

    def _legal_actions(self, player: int) -> list[int]:
        return [] if self.position is None or self.roll is None else self.position._board.movable(self.roll)

    def _apply_action(self, action: int) -> None:
        if self.position is None:
            if not 0 <= action < self.num_players():
                raise ValueError(f"there is no seat {action} to start")
            self.position = self.get_game().openings[action]
        elif self.roll is None:
            self._take_roll(self.position, action + 1)
        else:
            self._play(self.position, self.roll, action)

    def _take_roll(self, position: Position, roll: int) -> None:
        if position._board.movable(roll):
            self.roll = roll
        else:
            self._play(position, roll, None)

    def _play(self, position: Position, roll: int, piece: int | None) -> None:
        after = position.play(roll, piece)
        placed = after._board.placed_seats()
        self._finishing_order += tuple(seat for seat in placed if seat not in self._finishing_order)
        self.position = after
        self.roll = None
        if bonus := after._board.bonus():
            self._take_roll(after, bonus)

    def returns(self) -> list[float]:
        if self.position is None:
            return [0.0] * self.num_players()
        rewards = self.position._board.rewards(self._finishing_order)
        # They are 32-bit floats, whose sum can miss zero by more than some algorithms allow.
        steps = self.num_players() - 1
        return [round(reward * steps) / steps for reward in rewards]

    def _action_to_string(self, player: int, action: int) -> str:
        if player != pyspiel.PlayerId.CHANCE:
            return f"piece {action}"
        return f"seat {action} starts" if self.position is None else f"roll {action + 1}"

    def __str__(self) -> str:
        if self.position is None:
            return "Nobody has started yet."
        roll = "" if self.roll is None else f", roll {self.roll}"
        order = f", finishing order {list(self._finishing_order)}" if self._finishing_order else ""
        return f"{json.dumps(self.position._written)}{roll}{order}"


class _Observer:
    """The tensor is the environments' observation "position", and then a one for how many seats later the mover is."""

    def __init__(self, game: Game, recalls: bool) -> None:
        self._recalls = recalls
        self._opening = game.openings[0]
        length = len(self._opening._board.observation(0, None))
        self.tensor = None if recalls else np.zeros(length + game.num_players(), np.float32)
        self.dict = {} if self.tensor is None else {"position": self.tensor[:length], "mover": self.tensor[length:]}

    def set_from(self, state: State, player: int) -> None:
        if self.tensor is None:
            return
        self.tensor.fill(0)
        self.dict["position"][:] = (state.position or self._opening)._board.observation(player, state.roll)
        if state.position is not None:
            self.dict["mover"][(state.position._board.turn() - player) % state.num_players()] = 1

    def string_from(self, state: State, player: int) -> str:
        return str(state.history_str()) if self._recalls else str(state)


class Bot(pyspiel.Bot):  # type: ignore[misc]
    """Any of this toolkit's agents as an OpenSpiel bot, for any seat of `game`. `seed` feeds its own randomness."""

    def __init__(self, game: Game, agent: Agent, seed: int = 0) -> None:
        super().__init__()
        self._agent = pinned(agent, game.kind)
        self._seeds = random.Random(seed)

    def restart_at(self, state: State) -> None:
        """It keeps no memory of a game."""

    def step(self, state: State) -> int:
        if state.position is None or state.roll is None:
            raise ValueError("a bot moves only where a roll waits for a move")
        return int(choose(self._agent, state.roll, state.position, seed=self._seeds.getrandbits(53))[0])


pyspiel.register_game(GAME_TYPE, Game)
