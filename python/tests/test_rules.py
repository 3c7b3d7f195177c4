"""Other boards and options, through the environments and the toolkit."""

import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo.test import api_test

import ludo_rl
from ludo_rl import PRESETS, Env, Position, Samples, ValueFunction, VectorEnv

TEAMS = {"teams": True, "pieces": 2}
GAMES = [(2, "sprint"), (3, "danish"), (4, "german"), (2, PRESETS["german"] | {"adjacent": True}), (4, TEAMS)]
each_game = pytest.mark.parametrize(("players", "rules"), GAMES)


@each_game
@pytest.mark.parametrize("observation", ["position", "moves", "network"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_both_interfaces_accept_them(players, rules, observation):
    check_env(Env(players, rules, "net@1", observation=observation), skip_render_check=True)
    api_test(ludo_rl.env(players, rules, observation=observation), num_cycles=300)


@each_game
def test_a_copy_goes_on_identically_between_tries_too(players, rules):
    envs = VectorEnv(30, players, rules, opponent=None, skip_forced=False)
    envs.reset(seed=1)
    for _ in range(40):
        twin = copy.deepcopy(envs)
        actions = envs.action_masks().argmax(axis=1)
        assert data_equivalence(envs.step(actions), twin.step(actions), exact=True)
        assert envs.tries().tolist() == [pickle.loads(pickle.dumps(twin.position(game))).tries for game in range(30)]


def test_the_learner_plays_both_partners_and_they_share_the_reward():
    envs = VectorEnv(100, 4, TEAMS, autoreset_mode="SameStep")
    teams = envs.reset(seed=0)[1]["turn"] % 2
    seats, results = set(), set()
    for _ in range(150):
        _, reward, ended, _, info = envs.step(envs.action_space.sample())
        assert np.array_equal(reward, info["rewards"][np.arange(100), teams])
        assert np.array_equal(info["turn"][~ended] % 2, teams[~ended])
        results |= set(map(tuple, info["rewards"][ended]))
        seats |= set(info["turn"])
        teams = info["turn"] % 2
    assert seats == {0, 1, 2, 3} and results == {(1, -1, 1, -1), (-1, 1, -1, 1)}


def test_tries_reach_evaluators_and_samples(tmp_path):
    net = pickle.loads(pickle.dumps(ludo_rl.load("net", 2, "german")))
    assert net.rules == PRESETS["german"]
    first, last = (Position([[-1] * 4, [20, 30, -1, -1]], rules="german", tries=tries) for tries in (0, 2))
    assert net.evaluate(first)[0] > net.evaluate(last)[0] == net.evaluate([last.pieces], tries=2)[0, 0]

    def values(pieces, turn, sixes, tries):
        return net.evaluate(pieces, turn, sixes, tries=tries)

    samples = ludo_rl.self_play(ValueFunction(values, win_chances=True, with_tries=True), 5, rules="german")
    samples.save(tmp_path / "set")
    assert np.array_equal(samples.targets, ludo_rl.self_play("net", 5, rules="german").targets)
    assert np.array_equal(Samples.load(tmp_path / "set").tries, samples.tries) and set(samples.tries) == {0, 1, 2}


def test_a_clash_is_refused_wherever_rules_go(tmp_path):
    for call in [
        lambda: VectorEnv(2, 3, TEAMS),
        lambda: ludo_rl.match("easy", "easy", players=2, rules=TEAMS),
        lambda: ludo_rl.train(tmp_path / "run", players=2, rules=TEAMS),
        lambda: ludo_rl.load("net", 2, TEAMS),
        lambda: Position([[0, 1]] * 2, rules=TEAMS),
        lambda: ludo_rl.self_play("net", 1, 3, TEAMS),
    ]:
        with pytest.raises(ValueError, match=r"teams clashes with players=[23]"):
            call()
    assert {option["name"]: option["values"] for option in ludo_rl.RULE_OPTIONS}["teams"] == [False, True]


def test_an_export_of_a_general_network_names_the_rules_asked_for(ludo, tmp_path):
    ludo("export", "net", "--rules", "sprint", "--out", first := tmp_path / "first.safetensors")
    ludo("export", first, "--out", second := tmp_path / "second.safetensors")
    ludo_rl.load("net", 2, "sprint").export(third := tmp_path / "third.safetensors")
    assert first.read_bytes() == second.read_bytes() == third.read_bytes()
    assert ludo_rl.load(first).rules == PRESETS["sprint"]
    assert ludo_rl.load(first, rules="stars").rules == PRESETS["stars"]


def test_rules_can_start_from_a_preset():
    rules = Position([[-1] * 4] * 4, rules={"teams": True, "home_bonus": False, "Preset": "Mobile"}).rules
    assert rules == PRESETS["mobile"] | {"teams": True, "home_bonus": False}


def test_a_function_must_give_partners_the_same_chance():
    by_seat = ludo_rl.ValueFunction(lambda pieces, *_: [[0.4, 0.3, 0.2, 0.1]] * len(pieces), win_chances=True)
    with pytest.raises(ValueError, match="its team's"):
        ludo_rl.self_play(by_seat, 1, players=4, rules={"teams": True})
