"""Which dice an environment and its copies meet."""

import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import ludo_rl


def course(env, steps=8):
    return tuple(env.step(env.action_masks().argmax(axis=-1))[0].tobytes() for _ in range(steps))


# Nearly every roll is then a choice, so no game ends within a few steps.
ALL_OUT = {"pieces_out": 4}
MAKERS = [
    lambda: ludo_rl.Env(rules=ALL_OUT),
    lambda: ludo_rl.VectorEnv(3),
    lambda: ludo_rl.VectorEnv(3, opponent=None, skip_forced=False),
]


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize(
    "redraw",
    [lambda env, seed: env.reseed(seed), lambda env, seed: setattr(env, "np_random", np.random.default_rng(seed))],
)
def test_a_copy_with_other_dice_keeps_the_roll_on_the_board_and_cannot_see_the_future(make, redraw):
    env = make()
    env.reset(seed=1)
    course(env)

    def future(seed):
        twin = copy.deepcopy(env)
        redraw(twin, seed)
        assert data_equivalence(twin._games.native.view(), env._games.native.view(), exact=True)
        return course(pickle.loads(pickle.dumps(twin)))

    futures = [future(seed) for seed in range(100, 3100, 100)]
    assert future(100) == futures[0]
    assert len({*futures, course(env)}) == 31


def test_a_table_is_reseeded_too():
    table = ludo_rl.env()
    table.reset(seed=1)
    states = set()
    for seed in range(10):
        twin = copy.deepcopy(table)
        twin.reseed(seed)
        assert np.array_equal(twin.state(), table.state())
        for _ in range(8):
            twin.step(twin.last()[0]["action_mask"].argmax())
        states.add(twin.state().tobytes())
    assert len(states) == 10


def test_reseeding_keeps_the_opponent_that_the_pool_gave():
    asked = set()

    def member(name):
        return ludo_rl.Policy(lambda _, masks: asked.add(name) or masks.argmax(axis=1), name=name)

    env = ludo_rl.Env(opponent=[member("a"), member("b")], rules=ALL_OUT)
    # A new environment has begun a game of its own, on dice that nobody knows.
    asked.clear()
    env.reset(seed=1)
    for seed in range(10):
        env.reseed(seed)
        env = copy.deepcopy(env)
        course(env, 1)
    assert len(asked) == 1


@pytest.mark.parametrize("make", MAKERS)
def test_the_seed_that_gymnasium_shows_gives_the_first_game_again(make):
    env = make()
    first = env.reset()[0].tobytes(), course(env)
    assert (env.reset()[0].tobytes(), course(env)) != first
    assert (env.reset(seed=env.np_random_seed)[0].tobytes(), course(env)) == first
