"""Ludo for reinforcement learning. The rules, the agents and the statistics are all native code."""

import gymnasium

from ludo_rl._native import VERSION as __version__
from ludo_rl.aec import AECEnv, env
from ludo_rl.agents import Agent, Evaluator, Policy, Program, ValueFunction, choose, load
from ludo_rl.measuring import LEVELS, benchmark, grade, match, reproduce, tournament
from ludo_rl.position import Position, Positions, Rules, network_inputs
from ludo_rl.single import Env
from ludo_rl.training import read_metrics, train
from ludo_rl.vector import VectorEnv

__all__ = [
    "LEVELS",
    "AECEnv",
    "Agent",
    "Env",
    "Evaluator",
    "Policy",
    "Position",
    "Positions",
    "Program",
    "Rules",
    "ValueFunction",
    "VectorEnv",
    "__version__",
    "benchmark",
    "choose",
    "env",
    "grade",
    "load",
    "match",
    "network_inputs",
    "read_metrics",
    "reproduce",
    "tournament",
    "train",
]

gymnasium.register("Ludo-v0", entry_point="ludo_rl:Env", vector_entry_point="ludo_rl:VectorEnv")
