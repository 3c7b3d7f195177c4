import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test.state_test import test_state as check_state
from pettingzoo.test.state_test import test_state_space as check_state_space

import ludo_rl
from ludo_rl import Env, Policy, Position, ValueFunction, VectorEnv

BUSY = Position([[-1, 8, 30, 47], [40, 2, -1, -1]])


def run(envs, steps, seed=0):
    envs.reset(seed=seed)
    return [envs.step(envs.action_masks().argmax(axis=1)) for _ in range(steps)]


@pytest.mark.parametrize(("players", "rules"), [(2, "classic"), (3, "casual"), (4, {"pieces": 3, "play_on": True})])
def test_moves_and_successors_are_the_plain_moves(players, rules):
    envs = VectorEnv(64, players, rules, opponent="easy", observation="moves")
    observations = run(envs, 45)[-1][0]
    assert observations.dtype == np.float32 and observations in envs.observation_space
    assert observations.shape == (64, 4, len(ludo_rl.MOVE_FEATURES))
    assert np.array_equal(observations.any(axis=2), envs.action_masks())
    assert np.array_equal(observations, ludo_rl.move_features(envs.rolls(), *envs.positions(), rules=rules))
    after = ludo_rl.successors(envs.rolls(), *envs.positions(), rules=rules)
    assert np.array_equal(after.mask, envs.action_masks())
    for game, piece in np.ndindex(64, 4):
        expected = envs.position(game)
        if after.mask[game, piece]:
            expected = expected.play(envs.rolls()[game], piece)
        assert Position(*(array[game, piece] for array in after[:3]), rules=rules) == expected


def test_successors_of_nothing_and_of_nonsense():
    assert ludo_rl.successors(6, np.zeros((0, 2, 4), int)).pieces.shape == (0, 4, 2, 4)
    with pytest.raises(ValueError, match="7"):
        ludo_rl.successors(7, [BUSY.pieces])
    with pytest.raises(ValueError, match=r"rolls must have shape \(1,\)"):
        ludo_rl.successors([1, 2], [BUSY.pieces])


def test_a_policy_sees_what_the_environment_shows():
    envs = VectorEnv(50, observation="moves")
    shown = run(envs, 5)[-1][0]
    seen = []
    policy = Policy(lambda observations, masks: seen.append(observations) or masks.argmax(axis=1), observation="moves")
    ludo_rl.choose(policy, envs.rolls(), *envs.positions())
    assert np.array_equal(np.concatenate(seen), shown)


def test_a_policy_opponent_plays_as_the_baseline_it_copies_and_gets_batches():
    sizes = []

    def lowest(_, masks):
        sizes.append(len(masks))
        return masks.argmax(axis=1)

    found, expected = (run(VectorEnv(300, 3, opponent=opponent), 40) for opponent in (Policy(lowest), "beginner"))
    assert data_equivalence(found, expected, exact=True)
    assert np.average(sizes, weights=sizes) > 60


def test_a_value_function_opponent_plays_as_the_network_it_wraps():
    net, sizes = ludo_rl.load(), []

    def values(*arrays):
        sizes.append(len(arrays[0]))
        return net.evaluate(*arrays)

    wrapped = ValueFunction(values, win_chances=True)
    found, expected = (run(VectorEnv(200, opponent=opponent), 30) for opponent in (wrapped, "net@1"))
    assert data_equivalence(found, expected, exact=True)
    assert np.average(sizes, weights=sizes) > 60


def test_a_pool_draws_by_weight_and_keeps_one_opponent_for_a_game():
    def course(opponent):
        return np.stack([step[0] for step in run(VectorEnv(1000, opponent=opponent), 5)], axis=1)

    pool = course({"medium": 3, "beginner": 1})
    as_medium, as_beginner = ((pool == course(member)).all(axis=(1, 2)) for member in ("medium", "beginner"))
    assert (as_medium | as_beginner).mean() > 0.99
    assert as_medium[as_medium != as_beginner].mean() == pytest.approx(0.75, abs=0.05)


def test_an_opponents_exception_reaches_the_caller_and_changes_nothing():
    broken = []

    def lowest(_, masks):
        if broken:
            raise KeyError("mine")
        return masks.argmax(axis=1)

    envs, twin = VectorEnv(40, opponent=Policy(lowest)), VectorEnv(40, opponent="beginner")
    run(envs, 10), run(twin, 10)
    actions = envs.action_masks().argmax(axis=1)
    broken.append(True)
    with pytest.raises(KeyError, match="mine"):
        envs.step(actions)
    broken.clear()
    assert data_equivalence(envs.step(actions), twin.step(actions), exact=True)


def test_each_choice_for_an_illegal_action():
    def step(choice, action):
        envs = VectorEnv(200, opponent=None, skip_forced=False, illegal_action=choice)
        envs.reset(seed=0, options={"position": Position([[56, 8, 30, 56], [40, 2, -1, -1]])})
        _, reward, terminated, _, _ = envs.step(np.full(200, action))
        moved = envs.positions().pieces[:, 0] != [56, 8, 30, 56]
        return moved.mean(axis=0).tolist(), set(reward), set(terminated)

    assert step("first", 3) == ([0, 1, 0, 0], {0}, {False})
    assert step("random", 3) == (pytest.approx([0, 0.5, 0.5, 0], abs=0.1), {0}, {False})
    assert step("lose", 3) == ([0, 0, 0, 0], {-1}, {True})
    assert step("lose", 2) == ([0, 0, 1, 0], {0}, {False})
    for choice, action in [("error", 3), ("first", 4), ("lose", -1)]:
        with pytest.raises(ValueError, match="illegal action"):
            step(choice, action)


def test_a_game_starts_at_the_position_given():
    start = Position([[-1, 8, 30, 47], [40, 2, 7, -1]], turn=1)
    for env in (Env(), ludo_rl.env()):
        env.reset(seed=0, options={"position": start})
        assert env.position() == copy.deepcopy(env).position() == start
    envs = VectorEnv(600)
    envs.reset(seed=0, options={"position": [start, BUSY] * 300})
    assert [envs.position(game) for game in range(600)] == [start, BUSY] * 300
    assert set(envs.rolls()) == {1, 2, 3, 4, 5, 6}
    before = pickle.dumps(envs)
    for wrong, cause in [
        (Position([[0, 1, 2, 3]] * 3), "3 players"),
        (Position(BUSY.pieces, rules="stars"), "stars"),
        (Position([[56] * 4, [-1] * 4]), "over"),
        ([start], "one for each of 600"),
        (BUSY.pieces * 300, "ludo_rl.Position"),
    ]:
        with pytest.raises((ValueError, TypeError), match=cause):
            envs.reset(options={"position": wrong})
        assert pickle.dumps(envs) == before


def test_pettingzoos_state_is_the_whole_game():
    env = ludo_rl.env(3, {"pieces": 3}, observation="moves")
    check_state_space(env)
    check_state(env, 200)
    env.reset(seed=1, options={"position": Position([[1, 2, 3], [4, 5, 6], [7, 8, 9]], 2, rules={"pieces": 3})})
    assert env.state()[:10].tolist() == [1, 2, 3, 4, 5, 6, 7, 8, 9, 2]
    assert env.observe("player_2")["observation"].any() and not env.observe("player_0")["observation"].any()
