"""What the three environments share: a batch of native games that seeds, pickles and draws itself."""

import json
import secrets
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from ludo_rl import _native
from ludo_rl._arguments import MAX_SEED, IllegalAction, Observation, Rules, one_of, to_json, whole
from ludo_rl._job import Job
from ludo_rl.agents import Agent, game_of, native_agent, pinned
from ludo_rl.moves import PIECES
from ludo_rl.position import STATE, Position, Positions

Opponent: TypeAlias = Agent | Sequence[Agent] | Mapping[Any, float]
"""One agent, or a pool: a list of agents, or a dict from each to its weight."""

RENDER_MODES = ["ansi", "human", "rgb_array"]
MAX_ENVS = 2**24
PICKLE_VERSION = 3
# Four victims of one stage, each as far ahead of three attackers.
MOST_OF_ONE_INPUT = 12
NEXT_GAME = -1


class Games:
    has_stale_spaces = False

    def __init__(
        self,
        count: int,
        players: int | None,
        rules: Rules | None,
        opponent: Opponent | None,
        *,
        skip_forced: bool,
        observation: Observation,
        mask_in_observation: bool,
        illegal_action: IllegalAction,
        max_steps: int | None,
        render_mode: str | None,
        autoreset: AutoresetMode = AutoresetMode.DISABLED,
        threads: int | None = None,
    ) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode is one of {RENDER_MODES} or None, not {render_mode!r}")
        pool = [] if opponent is None else _weighted(opponent)
        kind = game_of([agent for agent, _ in pool], rules, players)
        self._recipe: dict[str, Any] = {
            "count": whole(count, "num_envs", 1, MAX_ENVS),
            "kind": kind,
            "pool": None if opponent is None else [(pinned(agent, kind), weight) for agent, weight in pool],
            "options": {
                "skip_forced": bool(skip_forced),
                "max_steps": None if max_steps is None else whole(max_steps, "max_steps", 1, MAX_SEED),
                "autoreset": autoreset.value,
                "illegal_action": one_of(illegal_action, "illegal_action", IllegalAction),
            },
            "observation": one_of(observation, "observation", Observation),
            "mask_in_observation": bool(mask_in_observation),
            "threads": Job(threads).threads,
            "render_mode": render_mode,
        }
        self._build()
        self.reset(secrets.randbelow(MAX_SEED))

    def _build(self) -> None:
        recipe = self._recipe
        pool = None if recipe["pool"] is None else [(native_agent(agent), weight) for agent, weight in recipe["pool"]]
        options = to_json(recipe["options"])
        self.count: int = recipe["count"]
        self.players: int = recipe["kind"][1]
        self.rules: dict[str, Any] = json.loads(recipe["kind"][0])
        self.form: dict[str, Any] = json.loads(_native.position_form(recipe["kind"]))
        self.state_names: list[str] = self.form["state"]
        with Job() as job:
            self.native = _native.Games(
                self.count, recipe["kind"], pool, options, recipe["observation"], recipe["threads"], job
            )

    def reset(
        self,
        seed: int | Sequence[int | None] | None,
        chosen: NDArray[np.bool_] | None = None,
        start: Position | Sequence[Position] | None = None,
    ) -> None:
        """Game `i` gets `seed + i`, as in Gymnasium's own vector environments. Seeds wrap at 2**53."""
        seeds = np.full(self.count, NEXT_GAME, dtype=np.int64) if seed is None else self._seeds(seed)
        chosen = np.ones(self.count, dtype=np.bool_) if chosen is None else chosen
        self.native.reset(seeds, chosen, None if start is None else self._boards(start))

    def reseed(self, seed: int | Sequence[int] | None) -> None:
        """Other dice from the next roll on: those of `seed`, as for `reset`, or without one some that nobody knows."""
        seeds = self._seeds(secrets.randbelow(MAX_SEED) if seed is None else seed)
        self.native.reseed(np.where(seeds == NEXT_GAME, self._seeds(secrets.randbelow(MAX_SEED)), seeds))

    def _seeds(self, seed: int | Sequence[int | None]) -> NDArray[np.int64]:
        if not isinstance(seed, Sequence | np.ndarray):
            return (_wrapped(seed) + np.arange(self.count, dtype=np.int64)) & MAX_SEED
        if len(seed) != self.count:
            raise ValueError(f"give one seed, or one for each of {self.count} games, not {len(seed)}")
        return np.array([NEXT_GAME if one is None else _wrapped(one) for one in seed], dtype=np.int64)

    def _boards(self, start: Any) -> list[_native.Board]:
        starts = list(start) if isinstance(start, list | tuple) else [start] * self.count
        if wrong := [one for one in starts if not isinstance(one, Position)]:
            raise TypeError(f"the option position is a ludo_rl.Position, not {wrong[0]!r}")
        if len(starts) != self.count:
            raise ValueError(f"give one position, or one for each of {self.count} games, not {len(starts)}")
        return [position._board for position in starts]

    def observation_space(self) -> spaces.Space[Any]:
        shape = tuple(self.native.observation_shape())
        space = {
            "position": self.steps_space(self.form["corners"], PIECES, [], as_numbers=False),
            "network": spaces.Box(0, MOST_OF_ONE_INPUT, shape, np.int8),
            "moves": spaces.Box(0, 1, shape, np.float32),
        }[self._recipe["observation"]]
        if self._recipe["mask_in_observation"]:
            return spaces.Dict({"observation": space, "action_mask": spaces.Box(0, 1, (PIECES,), np.int8)})
        return space

    def steps_space(self, sides: int, pieces: int, highest: list[int], *, as_numbers: bool) -> spaces.Box:
        """The steps of `sides`, numbers up to each of `highest`, the roll, and the state's numbers or values."""
        ranges = [(self.form["first_step"], self.form["home"])] * sides * pieces
        ranges += [(0, most) for most in [*highest, self.form["highest_roll"]]]
        for field in (STATE[name] for name in self.state_names):
            own = (field["lowest"], field["highest"]) if as_numbers else (0, field["most"])
            ranges += [own] * (sides if field["is_per_seat"] else 1)
        low, high = np.array(ranges, np.int8).T
        return spaces.Box(low, high, dtype=np.int8)

    def positions(self) -> Positions:
        return Positions._of(self.native.positions()[0], self.rules)

    def observed(self, observations: NDArray[Any], masks: NDArray[np.bool_]) -> Any:
        """What `observation_space` holds, for one game or a batch."""
        if self._recipe["mask_in_observation"]:
            return {"observation": observations, "action_mask": masks.astype(np.int8)}
        return observations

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
        if state["format_version"] not in range(1, PICKLE_VERSION + 1):
            raise ValueError(f"this environment was pickled in format {state['format_version']}; upgrade ludo-rl")
        self._recipe = _from_version_1(state["recipe"]) if state["format_version"] == 1 else state["recipe"]
        self._build()
        self.native.restore(state["games"])
        # The spaces that were pickled beside these games lack the column of the tries.
        self.has_stale_spaces = "tries" in self.state_names and state["format_version"] < 3


def _weighted(opponent: Any) -> list[tuple[Agent, float]]:
    if isinstance(opponent, Mapping):
        weighted = list(opponent.items())
    else:
        weighted = [(agent, 1.0) for agent in (opponent if isinstance(opponent, list | tuple) else [opponent])]
    if wrong := [weight for _, weight in weighted if not isinstance(weight, Real)]:
        raise TypeError(f"a pool is a dict from each agent to its weight, and {wrong[0]!r} is no number")
    return [(agent, float(weight)) for agent, weight in weighted]


def _from_version_1(recipe: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in recipe.items() if key not in ("opponent", "as_inputs")} | {
        "pool": None if recipe["opponent"] is None else [(recipe["opponent"], 1.0)],
        "observation": "network" if recipe["as_inputs"] else "position",
        "mask_in_observation": False,
    }


def _wrapped(seed: object) -> int:
    return whole(seed, "a seed", 0, 2**128) & MAX_SEED
