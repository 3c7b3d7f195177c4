"""A position is passed with its rules and all its state, and a call that would have to guess is refused."""

import copy
import pickle

import numpy as np
import pytest

import ludo_rl


def trying(rules="german", **options):
    """Games among which some mover has had each number of tries."""
    envs = ludo_rl.VectorEnv(64, rules=rules, opponent=None, skip_forced=False, **options)
    envs.reset(seed=1)
    envs.action_space.seed(1)
    for _ in range(14):
        observations = envs.step(envs.action_space.sample())[0]
    assert set(envs.tries()) == {0, 1, 2}
    return envs, observations


@pytest.mark.parametrize("rules", ["german", "danish"])
def test_a_batch_gives_what_its_positions_give_one_by_one(rules):
    envs, _ = trying(rules)
    net, rolls = ludo_rl.load("net", rules=rules), envs.rolls()
    each = [envs.position(game) for game in range(64)]
    values = np.array([net.evaluate(position) for position in each])
    whole = envs.positions()
    for positions in (whole, each, copy.deepcopy(whole), pickle.loads(pickle.dumps(whole)), whole._replace()):
        assert np.array_equal(net.evaluate(positions), values)
    assert np.array_equal(net.evaluate(*whole, tries=envs.tries()), values)
    assert np.array_equal(net.evaluate(whole.take([5, 3])), values[[5, 3]])
    assert np.abs(net.evaluate(*whole, tries=0) - values).max() > 0.005

    after = ludo_rl.successors(rolls, whole)
    reached = [
        position.play(roll, piece) if piece in position.movable(roll) else position
        for position, roll in zip(each, rolls, strict=True)
        for piece in range(4)
    ]
    assert np.array_equal(net.evaluate(after.positions), net.evaluate(reached))
    assert after.tries.ravel().tolist() == [position.tries for position in reached]
    assert np.array_equal(ludo_rl.move_features(rolls, whole), trying(rules, observation="moves")[1])


def test_steps_alone_are_taken_only_where_they_are_the_whole_state():
    envs, _ = trying()
    net, whole = ludo_rl.load("net", rules="german"), envs.positions()
    for call in (
        lambda: net.evaluate(*whole),
        lambda: ludo_rl.successors(envs.rolls(), *whole, envs.rules),
        lambda: ludo_rl.Samples(*whole, np.full((64, 2), 0.5), 1).save("never"),
    ):
        with pytest.raises(ValueError, match="pass the batch whole"):
            call()
    with_a_piece_out = whole.take((whole.pieces[np.arange(64), whole.turn] >= 0).any(axis=1))
    assert np.array_equal(net.evaluate(*with_a_piece_out), net.evaluate(with_a_piece_out))


def test_unpacked_arrays_keep_their_rules():
    envs = ludo_rl.VectorEnv(64, rules="german", observation="moves")
    observations, _ = envs.reset(seed=1)
    pieces, turn, sixes = envs.positions()
    assert np.array_equal(ludo_rl.move_features(envs.rolls(), pieces, turn, sixes), observations)
    assert np.array_equal(ludo_rl.move_features(envs.rolls()[:9], pieces[:9], turn[:9]), observations[:9])
    with pytest.raises(ValueError, match='does not know "german"'):
        ludo_rl.load("net").evaluate(pieces, turn, sixes)
    with pytest.raises(ValueError, match='under the rules "german"'):
        ludo_rl.successors(envs.rolls(), envs.positions(), rules="classic")


def test_samples_and_a_value_function_keep_their_rules_and_tries(tmp_path):
    net = ludo_rl.load("net", rules="german")
    samples = ludo_rl.self_play(net, 2)
    samples.save(tmp_path / "set")
    assert samples.tries.any()
    assert np.array_equal(
        net.evaluate(ludo_rl.Samples.load(tmp_path / "set").positions), net.evaluate(samples.positions)
    )

    through_classic = ludo_rl.ValueFunction(ludo_rl.load("net").evaluate, win_chances=True)
    with pytest.raises(ValueError, match='does not know "german"'):
        through_classic.evaluate(samples.positions)


def test_the_observation_and_the_state_have_the_tries():
    envs, observations = trying()
    assert observations in envs.observation_space and np.array_equal(observations[:, 10], envs.tries())
    assert ludo_rl.Env(rules="mobile").observation_space.shape == (10,)

    table, seen = ludo_rl.env(rules="danish", skip_forced=False), set()
    table.reset(seed=0)
    for _ in range(40):
        tries = table.position().tries
        assert table.state() in table.state_space and table.state()[-1] == table.last()[0]["observation"][-1] == tries
        seen.add(tries)
        table.step(table.action_space(table.agent_selection).sample())
    assert seen == {0, 1, 2}


def test_a_position_shows_its_rules():
    position = ludo_rl.Position([[-1] * 4] * 2, rules="german", tries=1)
    assert eval(repr(position), {"Position": ludo_rl.Position}) == position
