import gzip
import importlib.metadata
import json
import os
import pickle
import signal
import threading
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import ludo_rl
from ludo_rl import Policy, Position, ValueFunction

BUSY = Position([[-1, 8, 30, 47], [40, 2, -1, -1]])


def counts(report):
    return {key: value for key, value in report.items() if not key.startswith("agent")}


def test_results_are_the_command_lines(ludo):
    flags = ["--games", 90, "--players", 3, "--rules", "stars", "--seed", 4, "--json"]
    game = {"players": 3, "rules": "stars", "seed": 4}
    assert ludo_rl.match("hard", "easy", 90, **game) == json.loads(ludo("match", "hard", "easy", *flags))
    assert ludo_rl.benchmark("fast", 90, **game) == json.loads(ludo("benchmark", "fast", *flags))["matches"]
    field = ["easy", "fast", "mixed"]
    assert ludo_rl.tournament(field, 90, **game) == json.loads(ludo("tournament", *field, *flags))


def test_training_gives_the_command_lines_weights_and_logs_that_tensorboard_reads(ludo, tmp_path):
    ludo("train", "--games", 1500, "--width", 32, "--lambda", 0.5, "--no-benchmark", "--out", tmp_path / "command")
    run = ludo_rl.train(tmp_path / "python", games=1500, width=np.int64(32), lambda_=0.5, monitor_games=100)
    assert ludo_rl.load(run["evaluator"]).version == ludo_rl.load(tmp_path / "command").version
    metrics, events = ludo_rl.read_metrics(run["folder"]), EventAccumulator(run["folder"]).Reload()
    for tag in [
        "train/loss",
        "train/learning_rate",
        "self_play/mean_rolls",
        "self_play/games_per_second",
        "monitor/win_rate",
    ]:
        column = metrics[tag.split("/")[1]]
        assert [event.value for event in events.Scalars(tag)] == pytest.approx(column[~np.isnan(column)], rel=1e-6)
        assert events.Scalars(tag)[-1].step == 1500
    with pytest.raises(ValueError, match="already holds a run"):
        ludo_rl.train(run["folder"])
    with pytest.raises(ValueError, match='did you mean "width"'):
        ludo_rl.train(tmp_path / "wrong", widht=3)


def test_a_timed_run_is_extended_and_distilled(tmp_path, capsys):
    run = ludo_rl.train(tmp_path / "run", time="300ms", monitor_games=0)
    assert "--batch-size" in capsys.readouterr().err
    assert ludo_rl.train(run["folder"], resume=True, extend="200ms")["games"] > run["games"]
    with pytest.raises(ValueError, match="not both"):
        ludo_rl.train(tmp_path / "wrong", time=5, games=5)
    made = ludo_rl.distil(ludo_rl.load(run["folder"]), tmp_path / "small.safetensors", 20, time=0.2)
    assert len(gzip.compress((tmp_path / "small.safetensors").read_bytes())) <= 20_000
    small = ludo_rl.load(made["evaluator"])
    assert pickle.loads(pickle.dumps(small)).version == small.version == made["match"]["agent_version"]


def test_an_evaluator_answers_as_the_engine_does(ludo, tmp_path):
    net, position = ludo_rl.load(), {"pieces": BUSY.pieces, "turn": 0}
    for depth in (1, 3):
        request = json.dumps({"op": "evaluate", "position": position, "agent": f"net@{depth}"})
        assert net.evaluate(BUSY, depth=depth) == pytest.approx(json.loads(ludo("engine", input=request))["win"])
    assert np.nanargmax(np.array(net.move_values(BUSY, 6), dtype=float)) == ludo_rl.choose("net", 6, [BUSY.pieces])
    net.export(tmp_path / "copy.safetensors")
    copies = [ludo_rl.load(f"{tmp_path}/copy.safetensors@1"), pickle.loads(pickle.dumps(net.at(2).at(1)))]
    assert all(counts(ludo_rl.match(one, "easy", 50)) == counts(ludo_rl.match("net@1", "easy", 50)) for one in copies)


def test_a_large_batch_equals_its_parts_and_a_bad_position_is_named(played_positions):
    net, positions = ludo_rl.load(), ludo_rl.Positions(**played_positions(2, games=64))
    assert len(positions.turn) > 5000
    assert np.array_equal(net.evaluate(*positions)[::50], net.evaluate(*(array[::50] for array in positions)))
    with pytest.raises(ValueError, match="position 1: seat 0 has a piece at step 57"):
        net.evaluate([BUSY.pieces, [[57, 0, 0, 0], [-1] * 4]])
    with pytest.raises(ValueError, match="trained for 2 players, not 3"):
        net.evaluate(np.full((1, 3, 4), -1))
    with pytest.raises(ValueError, match=r"turn must have shape \(1,\)"):
        net.evaluate([BUSY.pieces], [0, 1])
    with pytest.warns(UserWarning, match='trained under the rules "classic"'):
        ludo_rl.match(net.at(1), "easy", 2, rules="casual")


def test_the_exact_solution_loads_and_grades():
    exact = ludo_rl.load("exact", rules={"pieces": 1})
    assert exact.evaluate([[[-1], [-1]]])[0, 0] == pytest.approx(0.5181195, abs=1e-6)
    assert ludo_rl.grade("random", {"pieces": 1})["win_rate"] == pytest.approx(0.5, abs=1e-6)


def test_a_position_follows_the_rules_and_draws_itself():
    assert (BUSY.movable(1), BUSY.captures(6, 1)) == ([1, 2, 3], [(1, 0)])
    assert BUSY.play(6, 1) == Position([[-1, 14, 30, 47], [-1, 2, -1, -1]]) != BUSY == pickle.loads(pickle.dumps(BUSY))
    assert ElementTree.fromstring(BUSY._repr_svg_()).tag.endswith("svg")
    with pytest.raises(ValueError, match="piece 0 cannot move with a 1"):
        BUSY.play(1, 0)
    with pytest.raises(ValueError, match="both stand on square 26"):
        Position([[26], [0]], rules={"pieces": 1})


def test_a_policy_is_called_on_batches_and_plays_the_same_dice():
    sizes, threads = [], set()

    def lowest_index(observations, masks):
        sizes.append(len(observations))
        threads.add(threading.get_ident())
        return masks.argmax(axis=1)

    found, expected = ludo_rl.benchmark(Policy(lowest_index), 300), ludo_rl.benchmark("beginner", 300)
    assert [counts(one) for one in found[::2]] == [counts(one) for one in expected[::2]]
    assert np.mean(sizes) > 20 and threads == {threading.get_ident()}


@pytest.mark.parametrize(("depth", "games"), [(1, 200), (3, 20), (4, 2)])
def test_a_value_function_plugs_into_the_search(depth, games):
    own = ValueFunction(ludo_rl.load().evaluate, depth, win_chances=True)
    assert counts(ludo_rl.match(own, "hard", games)) == counts(ludo_rl.match(f"net@{depth}:top=4", "hard", games))


@pytest.mark.parametrize("kind", [Policy, ValueFunction])
def test_an_exception_in_a_callback_reaches_the_caller(kind):
    def broken(*_):
        raise ZeroDivisionError("mine")

    with pytest.raises(ZeroDivisionError, match="mine"):
        ludo_rl.benchmark(kind(broken), 10**6)


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        (Policy(lambda _, masks: masks.argmin(axis=1)), "illegal move"),
        (Policy(lambda _, masks: masks.mean(axis=1)), "integers"),
        (ValueFunction(lambda pieces, turn, sixes: turn), "must return shape"),
        (ValueFunction(lambda pieces, turn, sixes: pieces[:, :, 0] * np.nan), "finite"),
    ],
)
def test_a_wrong_answer_is_a_value_error(agent, cause):
    with pytest.raises(ValueError, match=cause):
        ludo_rl.match(agent, "easy")


def test_a_long_call_lets_other_threads_run_shows_progress_and_stops_on_ctrl_c(tmp_path, capsys):
    def press_ctrl_c():
        while len(list(tmp_path.glob("metrics.csv"))) == 0:
            time.sleep(0.01)
        time.sleep(2)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press_ctrl_c).start()
    with pytest.raises(KeyboardInterrupt):
        ludo_rl.train(tmp_path, games=10**9, monitor_games=0)
    assert (tmp_path / "checkpoint.safetensors").exists()
    assert "games/s" in capsys.readouterr().err
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        ludo_rl.match("expert", "expert", 10**9)


def test_the_package_carries_its_licence(root):
    (licence,) = (file for file in importlib.metadata.files("ludo-rl") if file.name == "LICENSE")
    assert licence.read_text() == (root / "LICENSE").read_text()
