"""Skill levels, hints, reviews and time limits, which must be those of the engine protocol."""

import json

import numpy as np
import pytest

import ludo_rl

BUSY = [[-1, 8, 22, 47], [40, 2, -1, -1]]


@pytest.fixture(scope="module")
def net():
    return ludo_rl.load("net")


def test_a_skill_and_a_time_limit_are_part_of_the_name(net):
    assert net.with_skill(3).name == "net:skill=3"
    assert net.with_skill(3).at(2).with_skill(4).name == "net@2:skill=4"
    assert net.within(20).name == "net@6:ms=20"
    assert net.with_skill(3).within(20).name == "net:skill=3:ms=20"
    assert net.within(5).choose(ludo_rl.Position(BUSY), 6) == 2
    with pytest.raises(ValueError, match="skill"):
        net.with_skill(11)


def test_a_low_skill_is_weaker_for_a_network_and_for_a_function(net):
    def rate(agent):
        return ludo_rl.match(agent, "medium", 600, progress=False)["interval"]

    function = ludo_rl.ValueFunction(net.evaluate, win_chances=True, skill=1)
    assert max(rate(net.with_skill(1))[1], rate(function)[1]) < 0.45 < 0.65 < rate(net.with_skill(9))[0]
    with pytest.raises(ValueError, match="needs win chances"):
        rate(ludo_rl.ValueFunction(net.evaluate, skill=1))


def test_a_hint_has_reasons(net):
    position = ludo_rl.Position(BUSY)
    moves = net.explain(position, 6)
    assert [move["win"] for move in moves] == net.move_values(position, 6)
    assert moves[2]["lost"] == 0 and "captures" in moves[2]["tags"] and "enters" in moves[0]["tags"]
    assert moves[0]["compared_with"] == 2 and "capture" in [reason["kind"] for reason in moves[0]["reasons"]]


def test_a_game_on_other_dice_is_reviewed_and_every_move_is_checked(net):
    die = np.random.default_rng(1)
    position = ludo_rl.Position([[-1] * 4] * 2, turn=1)
    record = {"format": "ludo-rl record", "format_version": 1, "rules": "classic", "agents": ["a", "b"]}
    record |= {"starter": 1, "rolls": [], "moves": []}
    while not position.is_over:
        roll = int(die.integers(1, 7))
        piece = (net if position.turn == 0 else net.with_skill(1)).choose(position, roll, seed=len(record["rolls"]))
        record["rolls"].append(roll)
        record["moves"].append(piece)
        position = position.play(roll, piece)
    review = net.review(record)
    assert review == net.review(json.dumps(record))
    assert review["sides"][0]["accuracy"] == 1 > review["sides"][1]["accuracy"]
    assert {mistake["seat"] for mistake in review["mistakes"]} == {1}

    record["moves"][record["moves"].index(None)] = 0
    with pytest.raises(ValueError, match="is impossible"):
        net.review(record)


def test_another_boards_squares_become_steps():
    assert ludo_rl.step_at(3, 40) == ludo_rl.step_at(25, 40, reversed=True) == 15
    assert ludo_rl.step_at(9, 10, rules="german") == 39
    with pytest.raises(ValueError, match="turns into its column"):
        ludo_rl.step_at(9, 10)
