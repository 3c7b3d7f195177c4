"""The standard wrappers and checkers of Gymnasium and PettingZoo, under each documented argument."""

import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test
from pettingzoo.utils import wrappers as table_wrappers

import ludo_rl

ARGUMENTS = [
    {},
    {"players": 4, "rules": {"teams": True}},
    {"rules": "german", "skip_forced": False},
    {"observation": "moves", "illegal_action": "lose"},
    {"observation": "network", "max_steps": 5},
    {"players": 3, "rules": "danish", "render_mode": "ansi", "illegal_action": "random"},
]
SINGLE_ARGUMENTS = [*ARGUMENTS, {"mask_in_observation": True}, {"opponent": None}]

WRAPPERS = [
    lambda env: wrappers.TimeLimit(env, 7),
    wrappers.RecordEpisodeStatistics,
    wrappers.Autoreset,
    wrappers.FlattenObservation,
    wrappers.TimeAwareObservation,
    wrappers.NormalizeReward,
    lambda env: wrappers.NormalizeObservation(wrappers.FlattenObservation(env)),
    lambda env: wrappers.DtypeObservation(wrappers.FlattenObservation(env), np.float32),
    lambda env: wrappers.FrameStackObservation(env, 3),
    lambda env: wrappers.DelayObservation(env, 2),
    lambda env: wrappers.ClipReward(env, -0.5, 0.5),
]
VECTOR_WRAPPERS = [
    lambda envs: envs,
    wrappers.vector.RecordEpisodeStatistics,
    wrappers.vector.DictInfoToList,
    wrappers.vector.FlattenObservation,
    wrappers.vector.NormalizeReward,
    lambda envs: wrappers.vector.NormalizeObservation(wrappers.vector.FlattenObservation(envs)),
    lambda envs: wrappers.vector.ClipReward(envs, -0.5, 0.5),
]


@pytest.fixture(autouse=True)
def without_advice():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        yield


@pytest.mark.parametrize("arguments", SINGLE_ARGUMENTS, ids=str)
def test_gymnasiums_checker_and_wrappers(arguments):
    check_env(gymnasium.make("Ludo-v0", **arguments).unwrapped)
    for wrap in WRAPPERS:
        env = wrap(gymnasium.make("Ludo-v0", max_episode_steps=25, **arguments))
        env.reset(seed=1)
        endings = 0
        for _ in range(60):
            observation, _, terminated, truncated, _ = env.step(env.action_space.sample())
            assert observation in env.observation_space
            endings += terminated or truncated
            if (terminated or truncated) and not isinstance(env, wrappers.Autoreset):
                env.reset()
        assert endings > 1


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
@pytest.mark.parametrize("arguments", SINGLE_ARGUMENTS, ids=str)
def test_gymnasiums_vector_wrappers_with_sampled_actions(arguments, mode):
    for wrap in VECTOR_WRAPPERS:
        envs = wrap(gymnasium.make_vec("Ludo-v0", 3, mode, **{"max_steps": 25} | arguments))
        envs.reset(seed=1)
        endings = 0
        for _ in range(60):
            observations, rewards, terminated, truncated, _ = envs.step(envs.action_space.sample())
            assert observations in envs.observation_space
            endings += (terminated | truncated).sum()
            assert not rewards[~terminated].any()
        assert endings > 3


def test_a_sync_vector_envs_samples_follow_its_own_games_and_its_seed():
    first, second = (gymnasium.make_vec("Ludo-v0", 8, "sync") for _ in range(2))
    for seed, envs in enumerate((first, second)):
        masks = envs.reset(seed=8 * seed)[1]["action_mask"]
        envs.action_space.seed(1)
        samples = np.array([envs.action_space.sample() for _ in range(60)])
        assert np.array_equal((samples[..., None] == np.arange(4)).any(axis=0), masks)
        envs.action_space.seed(1)
        assert np.array_equal(envs.action_space.sample(), samples[0])


@pytest.mark.parametrize("arguments", ARGUMENTS, ids=str)
def test_pettingzoos_checkers_and_wrappers(arguments):
    api_test(ludo_rl.env(**arguments), 200)
    seed_test(lambda: ludo_rl.env(**arguments), 200)
    for wrap in (
        table_wrappers.OrderEnforcingWrapper,
        table_wrappers.AssertOutOfBoundsWrapper,
        lambda table: table_wrappers.TerminateIllegalWrapper(table, -1),
        lambda table: table_wrappers.MultiEpisodeEnv(table, 2),
    ):
        table = wrap(ludo_rl.env(**arguments))
        table.reset(seed=1)
        for agent in table.agent_iter():
            observation, _, terminated, truncated, _ = table.last()
            assert table.state() in table.state_space
            ended = terminated or truncated
            table.step(None if ended else table.action_space(agent).sample(observation["action_mask"]))
        # An ending that a wrapper has forced would leave the game open.
        assert table.unwrapped.position().is_over or truncated
