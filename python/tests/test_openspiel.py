"""The game that `ludo_rl.openspiel` registers, under OpenSpiel's own checks and algorithms."""

import json

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import evaluate_bots, mcts

import ludo_rl
from ludo_rl import openspiel


def load(players, rules, folder):
    if not rules.isalpha():
        (folder / "rules.toml").write_text(rules)
        rules = str(folder / "rules.toml")
    return pyspiel.load_game("ludo", {"players": players, "rules": rules})


GAMES = [(2, "classic"), (3, "german"), (2, "parchis"), (6, "sprint"), (4, "pieces = 1\nteams = true")]
GAMES += [(4, "preset = 'master'\npieces = 1\nplay_on = true")]


@pytest.mark.parametrize(("players", "rules"), GAMES)
def test_it_passes_the_random_sim_test(players, rules, tmp_path):
    pyspiel.random_sim_test(load(players, rules, tmp_path), num_sims=2, serialize=True, verbose=False)


@pytest.mark.parametrize(("players", "rules"), GAMES)
def test_a_recorded_game_ends_there_as_it_did_here(players, rules, tmp_path):
    game = load(players, rules, tmp_path)
    rules = json.loads(game.kind[0])
    ludo_rl.match("easy", "hard", 2, players=players, rules=rules, unmirrored=True, record=tmp_path / "games.jsonl")
    for record in map(json.loads, (tmp_path / "games.jsonl").read_text().splitlines()):
        state = game.new_initial_state()
        state.apply_action(record["starter"])
        for roll, move in zip(record["rolls"], record["moves"], strict=True):
            if roll <= 6:
                assert state.chance_outcomes() == [(face, 1 / 6) for face in range(6)]
                state.apply_action(roll - 1)
            if move is not None:
                assert move in state.legal_actions() and state.roll == roll
                state.apply_action(move)
        returns = [state.returns()[seat] for seat in record["finishing_order"]]
        assert state.is_terminal() and returns[0] == 1 and returns == sorted(returns, reverse=True)
        assert sum(state.returns()) == pytest.approx(0, abs=1e-12)


def test_the_observation_is_that_of_the_environments():
    envs = ludo_rl.Env(rules="german", opponent=None)
    observation, _ = envs.reset(seed=3)
    state = pyspiel.load_game("ludo(rules=german)").new_initial_state()
    state.position = envs.position()
    state.roll = int(observation[8])
    assert state.observation_tensor(state.current_player()) == [*observation, 1, 0]


def test_wrong_parameters_are_refused_with_the_cause():
    with pytest.raises(ValueError, match='did you mean "stars"'):
        pyspiel.load_game("ludo(rules=strs)")
    with pytest.raises(ValueError, match="clashes"):
        pyspiel.load_game("ludo(rules=german,players=6)")


class NetworkValues(mcts.Evaluator):
    def __init__(self, network):
        self.network = network

    def evaluate(self, state):
        return 2 * self.network.evaluate(state.position) - 1

    def prior(self, state):
        if state.is_chance_node():
            return state.chance_outcomes()
        return [(action, 1 / len(state.legal_actions())) for action in state.legal_actions()]


def mean_return(game, first, second, games):
    dice = np.random.RandomState(0)
    return np.mean(
        [evaluate_bots.evaluate_bots(game.new_initial_state(), [first, second], dice)[0] for _ in range(games)]
    )


def test_its_own_mcts_plays_a_baseline(tmp_path):
    game = load(2, "preset = 'german'\npieces = 2", tmp_path)
    chance = np.random.RandomState(0)
    by_rollouts = mcts.MCTSBot(game, 2, 4, mcts.RandomRolloutEvaluator(1, chance), random_state=chance, solve=False)
    assert abs(mean_return(game, by_rollouts, openspiel.Bot(game, "medium"), 1)) == 1

    game = pyspiel.load_game("ludo")
    guided = mcts.MCTSBot(game, 0.1, 12, NetworkValues(ludo_rl.load()), random_state=chance, solve=False)
    # An even match would give 0 ±0.31.
    assert mean_return(game, guided, openspiel.Bot(game, "random"), 40) > 0.35
