"""Agents beyond those that have a name: outside programs, and a user's own functions."""

import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ludo_rl import _native
from ludo_rl._arguments import (
    MAX_SEED,
    Kind,
    Observation,
    Path,
    Rules,
    integers,
    kind_of_game,
    name_of,
    one_of,
    parsed,
    whole,
)
from ludo_rl._job import Job
from ludo_rl.batches import AnyPositions, one_each, read_positions, with_any_tries

# Pickles of format version 1 look for `Evaluator` and `_from_bytes` here.
from ludo_rl.evaluator import MAX_DEPTH, Evaluator, _from_bytes, evaluate  # noqa: F401
from ludo_rl.position import Positions

__all__ = ["MAX_DEPTH", "Agent", "Evaluator", "Policy", "Program", "ValueFunction", "choose", "load"]

# A won game is worth this to the search, and must outrank every value.
MAX_VALUE = 2**18


def load(name: Path | Evaluator = "net", players: int | None = None, rules: Rules | None = None) -> Evaluator:
    """Loads "net", "net-v1" or "exact" for a kind of game: two players and classic rules, unless told otherwise.

    A file or run's folder knows its own game, and any other is refused.
    """
    kind = game_of([name], rules, players)
    agent = pinned(name, kind)
    if not isinstance(agent, Evaluator):
        raise ValueError(f"{name} has no win chances; load net, exact, a .safetensors file or a run's folder")
    if (
        rules is not None
        and json.loads(kind[0]) != agent.rules
        and (agent is name or parsed(agent.name).kind == "path")
    ):
        raise ValueError(f"{name} was trained under other rules; leave these out, and ask for them with .under(rules)")
    return agent


@dataclass(frozen=True)
class Program:
    """An outside program, as "cmd:COMMAND" names one, with `move_seconds` for each answer.

    Saved results are reused only if it has a `version`. Change that whenever its play changes.
    """

    command: str
    version: str | None = None
    move_seconds: float = 10.0


@dataclass(frozen=True)
class Policy:
    """Your own policy as an agent.

    `function(observations, masks)` gets a batch as `VectorEnv` would give it, and returns a piece for each row.
    With `whole` it is `function(positions, rolls, masks)`, and gets `Positions` with all their state and their rules.
    A match plays each series of rolls once from every seat, so it must keep no memory of games that it has seen.
    Saved results are reused only if it has a `version`. Change that whenever its play changes.
    """

    function: Callable[..., ArrayLike]
    observation: Observation = "position"
    name: str = "policy"
    version: str | None = None
    whole: bool = False

    def _checked(self, observations: Any, masks: NDArray[np.bool_]) -> list[int]:
        legal = masks.copy()
        if self.whole:
            rules, arrays, rolls = observations
            answer = self.function(Positions._of(arrays, json.loads(rules)), rolls, masks)
        else:
            answer = self.function(observations, masks)
        pieces = integers(answer, f"the pieces that {self.name} returns", (len(legal),))
        is_legal = (legal & (np.arange(4) == pieces[:, None])).any(axis=1)
        if not is_legal.all():
            row = int(is_legal.argmin())
            raise ValueError(f"{self.name} made an illegal move: piece {pieces[row]} where the mask is {legal[row]}")
        return list(pieces.tolist())


@dataclass(frozen=True)
class ValueFunction:
    """Your own value function under the expectimax search, `depth` rolls deep.

    `function(pieces, turn, sixes)` gets arrays as in `Positions`, none of them a finished game, and returns
    `[positions, players]` by seat. More is better. Say `win_chances=True` if that is what they are, so that a won game
    counts as 1 and not as more than everything else together. `version` is as for a `Policy`.
    With `with_tries`, the function gets a fourth array: the mover's tries under `three_tries`.
    With `whole`, it gets just the `Positions`, with all their state and their rules.
    With win chances it can play at a lower `skill`, 1 to 10.
    """

    function: Callable[..., ArrayLike]
    depth: int = 1
    win_chances: bool = False
    name: str = "value function"
    version: str | None = None
    with_tries: bool = False
    skill: int = 10
    whole: bool = False

    def evaluate(
        self,
        pieces: AnyPositions,
        turn: ArrayLike | None = None,
        sixes: ArrayLike | None = None,
        *,
        depth: int | None = None,
        rules: Rules | None = None,
        **state: ArrayLike | None,
    ) -> NDArray[np.float32]:
        """Each seat's value after a search of `depth` rolls, or of its own depth. Shapes are as for an `Evaluator`."""
        return evaluate(native_agent(self), pieces, turn, sixes, state, depth, rules, threads=1)

    def _checked(self, rules: str, arrays: Any) -> Any:
        positions = Positions._of(arrays, json.loads(rules))
        pieces = positions.pieces
        arguments = [positions] if self.whole else [*positions, positions.tries] if self.with_tries else positions
        values = np.require(self.function(*arguments), np.float32, ["C", "A"])
        if values.shape != pieces.shape[:2]:
            raise ValueError(f"{self.name} must return shape {pieces.shape[:2]}, a value a seat, not {values.shape}")
        if not (np.abs(values) < MAX_VALUE).all():
            raise ValueError(f"{self.name} must return finite values within ±{MAX_VALUE}")
        return values


Agent: TypeAlias = Path | Evaluator | Program | Policy | ValueFunction
"""A name as on the command line, or one of the classes here."""


def native_agent(agent: Agent) -> _native.Agent:
    if isinstance(agent, Evaluator):
        return agent._native
    if isinstance(agent, Program):
        return _native.Agent.program(agent.command, agent.version, agent.move_seconds)
    if isinstance(agent, Policy):
        observation = one_of(agent.observation, "observation", Observation)
        if agent.whole and observation != "position":
            raise ValueError(f"a Policy with whole=True gets positions, and no observation {observation!r}; drop one")
        return _native.Agent.policy((agent.name, agent.version), agent._checked, None if agent.whole else observation)
    if isinstance(agent, ValueFunction):
        depth = whole(agent.depth, "depth", 1, MAX_DEPTH)
        skill = whole(agent.skill, "skill", 1, 10)
        return _native.Agent.value((agent.name, agent.version), agent._checked, agent.win_chances, depth, skill)
    if isinstance(agent, str | os.PathLike):
        return _native.Agent.named(name_of(agent))
    raise TypeError(
        f"an agent is a name, a path, an Evaluator, Program, Policy(function) or ValueFunction, not {agent!r}"
    )


def game_of(
    agents: Iterable[Agent | None], rules: Rules | None, players: int | None, in_hand: Kind | None = None
) -> Kind:
    """The game that is meant where `agents` play or judge."""
    return kind_of_game(rules, players, [native_agent(agent) for agent in agents if agent is not None], in_hand)


def pinned(agent: Agent, kind: Kind) -> Agent:
    """The agent with any file that it names read in, so that it can go to another process or machine."""
    if not isinstance(agent, str | os.PathLike):
        return agent
    with Job() as job:
        native = _native.Agent.load(name_of(agent), kind, job)
    return agent if native is None else Evaluator(name_of(agent), native)


def choose(
    agent: Agent,
    roll: ArrayLike,
    pieces: AnyPositions,
    turn: ArrayLike | None = None,
    sixes: ArrayLike | None = None,
    *,
    rules: Rules | None = None,
    seed: int = 0,
    **state: ArrayLike | None,
) -> NDArray[np.int64]:
    """The piece that `agent` moves in each position, or -1 where none can move.

    A `Policy` or a `ValueFunction` is called on batches of the positions that have a choice.
    """
    native = native_agent(agent)
    batch, kind = read_positions(pieces, turn, sixes, state, rules, [native])
    rolls = one_each(roll, "roll", len(batch[0])).tolist()
    # A move ends the mover's tries, so how many it has had changes no choice.
    with Job() as job:
        chosen = _native.choose(native, with_any_tries(batch), rolls, kind, whole(seed, "a seed", 0, MAX_SEED), job)
    return np.array(chosen, dtype=np.int64)
