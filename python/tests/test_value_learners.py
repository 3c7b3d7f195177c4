import dataclasses
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ludo_rl
from ludo_rl import Evaluator, Policy, Position, Samples, ValueFunction

BUSY = Position([[-1, 8, 30, 47], [40, 2, -1, -1]])
SMALL = {"games": 60, "widths": [8, 4], "monitor_games": 0, "progress": False}


def wrapped(net, **options):
    return ValueFunction(lambda *arrays: net.evaluate(*arrays, threads=1), win_chances=True, **options)


def trained(folder, **settings):
    return ludo_rl.load(ludo_rl.train(folder, **SMALL | settings)["folder"]).version


def test_self_play_gives_the_commands_samples_for_any_form_of_agent(ludo, tmp_path):
    ludo("self-play", "net", "--games", 12, "--players", 3, "--lambda", 0.5, "--seed", 4, "--out", tmp_path / "set")
    stored, net = Samples.load(tmp_path / "set"), ludo_rl.load("net", 3)
    assert stored.targets.shape == (len(stored), 3) and stored.games == 12
    assert stored.targets.sum(axis=1) == pytest.approx(1, abs=1e-4)
    for agent in ("net", net, wrapped(net)):
        samples = ludo_rl.self_play(agent, 12, players=3, lambda_=0.5, seed=4)
        for name in ("pieces", "turn", "sixes", "targets"):
            assert np.array_equal(getattr(samples, name), getattr(stored, name))


def test_with_lambda_0_a_target_is_the_value_one_roll_deeper():
    samples = ludo_rl.self_play("net", 5, lambda_=0)
    deeper = ludo_rl.load().evaluate(samples.pieces, samples.turn, samples.sixes, depth=2)
    assert samples.targets == pytest.approx(deeper, abs=1e-5)
    assert samples.targets != pytest.approx(ludo_rl.self_play("net", 5, lambda_=0.9).targets, abs=1e-3)


def test_saved_samples_train_and_wrong_ones_are_not_saved(tmp_path):
    samples = ludo_rl.self_play("net", 20)
    samples.save(tmp_path / "set")
    dataclasses.replace(samples, targets=samples.targets[:, ::-1]).save(tmp_path / "swapped")
    assert trained(tmp_path / "a", data=tmp_path / "set") != trained(tmp_path / "b", data=tmp_path / "swapped")
    for change, cause in [
        ({"targets": samples.targets[:, :1]}, "targets must have shape"),
        ({"targets": samples.targets * 2}, "do not add up to 1"),
        ({"targets": samples.targets * np.nan}, "do not add up to 1"),
        ({"turn": samples.turn + 2}, "position 0"),
        ({"games": 10**6}, "cannot come from"),
    ]:
        with pytest.raises(ValueError, match=cause):
            dataclasses.replace(samples, **change).save(tmp_path / "set")
    assert np.array_equal(Samples.load(tmp_path / "set").targets, samples.targets)
    for agent in ("expert", Policy(print), ValueFunction(print)):
        with pytest.raises(ValueError, match="win chances"):
            ludo_rl.self_play(agent, 1)


@pytest.mark.parametrize(("name", "players", "rules"), [("net", 3, "classic"), ("net-v1", 2, "stars")])
def test_weights_go_out_and_come_back(name, players, rules):
    net = ludo_rl.load(name, players, rules)
    weights = pickle.loads(pickle.dumps(net.weights()))
    back = Evaluator.from_weights(weights)
    start = Position([[-1] * 4] * players, rules=rules)
    assert np.array_equal(back.evaluate(start), net.evaluate(start))
    # A checksum is that of a file, and `net-v1` is stored in another format version.
    assert (back.version == net.version) == (name == "net")
    assert Evaluator.from_weights(dict(weights), weights.description, rules=rules).version == back.version
    weights["output.bias"][0] += 1
    assert Evaluator.from_weights(weights).evaluate(start)[0] > net.evaluate(start)[0] + 0.1
    assert Evaluator.from_weights(net.weights()).version == back.version


def test_wrong_weights_and_descriptions_name_their_cause():
    weights = ludo_rl.load().weights()
    description = weights.description
    for given, described, cause in [
        (dict(weights), None, "need a description"),
        (weights | {"input.weight": weights["input.weight"].T}, description, "transpose it"),
        (weights | {"hidden.bias": weights["hidden.bias"] * np.nan}, description, "finite|NaN"),
        (weights | {"extra": 1}, description, "weights are input.weight"),
        (weights, ludo_rl.describe(widths=[8, 32, 32]), r"input.weight must have shape \(\d+, 8\)"),
        (weights, description | {"views": "all"}, "views"),
        (weights, {"widths": [8]}, "description"),
    ]:
        with pytest.raises(ValueError, match=cause):
            Evaluator.from_weights(given, described)
    with pytest.raises(ValueError, match="no part of a network's design"):
        ludo_rl.describe(games=3)


def test_an_object_serves_wherever_its_name_does(tmp_path):
    net = ludo_rl.load("net-v1")
    expected = trained(tmp_path / "name", teacher="net-v1")
    assert trained(tmp_path / "object", teacher=net) == expected
    assert trained(tmp_path / "function", teacher=wrapped(net)) == expected
    assert trained(tmp_path / "a", init=net, widths=None) == trained(tmp_path / "b", init="net-v1", widths=None)
    lowest = Policy(lambda _, masks: masks.argmax(axis=1))
    pools = [net.at(1), lowest], ["net-v1@1", "beginner"]
    from_net = {"init": "net", "widths": None}
    assert trained(tmp_path / "c", opponent=pools[0], **from_net) == trained(
        tmp_path / "d", opponent=pools[1], **from_net
    )
    results = [ludo_rl.match("fast", "easy", 40, luck_adjusted=True, judge=judge) for judge in (net, "net-v1")]
    assert results[0] == results[1]


def test_a_teachers_exception_reaches_the_caller(tmp_path):
    with pytest.raises(ZeroDivisionError):
        trained(tmp_path / "run", teacher=ValueFunction(lambda *_: 1 / 0, win_chances=True))
    assert not (tmp_path / "run/evaluator.safetensors").exists()


def test_a_value_function_is_searched_and_graded_as_its_network_is():
    net = ludo_rl.load()
    for depth in (1, 3):
        assert wrapped(net).evaluate(BUSY, depth=depth) == pytest.approx(net.evaluate(BUSY, depth=depth), abs=1e-6)
    rules = {"pieces": 1}
    exact = ludo_rl.load("exact", rules=rules)
    assert ludo_rl.grade(wrapped(exact), rules) == pytest.approx(ludo_rl.grade("exact", rules))


def test_measuring_takes_several_opponents_and_a_judge(ludo):
    flags = ["--games", 30, "--luck-adjusted", "--json"]
    found = ludo_rl.match("fast", ["easy", "hard"], 30, players=3, luck_adjusted=True)
    assert found == json.loads(ludo("match", "fast", "easy", "hard", *flags))
    assert ludo_rl.benchmark("fast", 30, luck_adjusted=True) == json.loads(ludo("benchmark", "fast", *flags))["matches"]
    found = ludo_rl.tournament(["fast", "easy"], 30, luck_adjusted=True)
    assert found == json.loads(ludo("tournament", "fast", "easy", *flags))


def test_what_an_evaluator_cannot_keep_is_named(tmp_path):
    net = ludo_rl.load("net@2:top=1")
    assert net.at(4).name == "net@4:top=1"
    with pytest.warns(UserWarning, match="holds no search"):
        net.export(tmp_path / "a.safetensors")
    with pytest.raises(ValueError, match=r"end its name in \.onnx"):
        ludo_rl.load().export(tmp_path / "b.safetensors", "onnx")
    casual = Position(BUSY.pieces, rules="casual")
    for use in (lambda net: net.evaluate(casual), lambda net: net.move_values(casual, 3)):
        with pytest.raises(ValueError, match='does not know "casual"'):
            use(ludo_rl.load())


def test_the_package_installs_the_command(ludo):
    words = ["match", "hard", "easy", "--games", "20", "--json"]
    command = Path(sys.executable).with_name("ludo")
    assert subprocess.run([command, *words], capture_output=True, text=True).stdout == ludo(*words)
    refused = subprocess.run([command, "match", "exprt", "easy"], capture_output=True, text=True)
    assert refused.returncode == 2 and 'did you mean "expert"' in refused.stderr
