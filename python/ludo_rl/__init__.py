"""Ludo for reinforcement learning. The rules, the agents and the statistics are all native code."""

import importlib
from types import ModuleType

import gymnasium

from ludo_rl._native import VERSION as __version__
from ludo_rl.aec import AECEnv, env
from ludo_rl.agents import Agent, Evaluator, Policy, Program, ValueFunction, choose, load
from ludo_rl.batches import network_inputs
from ludo_rl.inputs import SparseInputs, sparse_inputs
from ludo_rl.measuring import LEVELS, benchmark, grade, match, reproduce, tournament
from ludo_rl.moves import MOVE_FEATURES, Successors, move_features, successors
from ludo_rl.position import PRESETS, RULE_OPTIONS, Position, Positions, Rules, step_at
from ludo_rl.samples import Samples, self_play
from ludo_rl.single import Env
from ludo_rl.studies import analyse, assess, compare, import_games, study_rules
from ludo_rl.training import distil, read_metrics, train
from ludo_rl.vector import VectorEnv
from ludo_rl.weights import Weights, describe

__all__ = [
    "LEVELS",
    "MOVE_FEATURES",
    "PRESETS",
    "RULE_OPTIONS",
    "AECEnv",
    "Agent",
    "Env",
    "Evaluator",
    "Policy",
    "Position",
    "Positions",
    "Program",
    "Rules",
    "Samples",
    "SparseInputs",
    "Successors",
    "ValueFunction",
    "VectorEnv",
    "Weights",
    "__version__",
    "analyse",
    "assess",
    "benchmark",
    "choose",
    "compare",
    "describe",
    "distil",
    "env",
    "grade",
    "import_games",
    "load",
    "match",
    "move_features",
    "network_inputs",
    "read_metrics",
    "reproduce",
    "self_play",
    "sparse_inputs",
    "step_at",
    "study_rules",
    "successors",
    "tournament",
    "train",
]

gymnasium.register("Ludo-v0", entry_point="ludo_rl:Env", vector_entry_point="ludo_rl:VectorEnv")


def __getattr__(name: str) -> ModuleType:
    """These need other packages, and so are imported only when they are used."""
    if name in ("openspiel", "sb3", "torch"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
