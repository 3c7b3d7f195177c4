"""A figure is about what the caller asked for, or there is a warning or an exception."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import ludo_rl
from ludo_rl import Policy, Position, Program, ValueFunction, VectorEnv

BUSY = Position([[-1, 8, 30, 47], [40, 2, -1, -1]])


def first_piece(_, masks):
    return masks.argmax(axis=1)


def last_piece(observations, masks):
    return np.where(masks, observations[:, :4], 99).argmin(axis=1)


def press_ctrl_c_soon():
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()


def test_another_policy_never_gets_the_first_ones_counts(tmp_path):
    def play(agent, state):
        return ludo_rl.tournament([agent, "medium"], 200, state=tmp_path / state)

    first = play(Policy(first_piece), "a.json")
    with pytest.warns(UserWarning, match="give it a version"):
        second = play(Policy(last_piece), "a.json")
    assert second["matches"] == play(Policy(last_piece), "fresh.json")["matches"] != first["matches"]

    resumed = [play(Policy(first_piece, version="1"), "b.json")["resumed_from_games"] for _ in range(2)]
    assert resumed == [0, 200]
    with pytest.raises(ValueError, match="belongs to another tournament"):
        play(Policy(last_piece, version="2"), "b.json")


def test_a_version_does_not_cover_another_depth(tmp_path):
    def play(depth):
        agent = ValueFunction(ludo_rl.load().evaluate, depth, version="1")
        return ludo_rl.tournament([agent, "medium"], 4, state=tmp_path / "state.json")

    play(1)
    with pytest.raises(ValueError, match="belongs to another tournament"):
        play(2)


def test_a_path_object_means_its_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ludo_rl.train("net", games=20, widths=[4, 4], monitor_games=0)
    own = ludo_rl.load("net/evaluator.safetensors").version
    assert ludo_rl.match(Path("net"), "easy", 2)["agent_version"] == own
    with pytest.warns(UserWarning, match="taken as the built-in agent"):
        assert ludo_rl.match("net", "easy", 2)["agent_version"] != own


def test_no_argument_is_ignored(tmp_path):
    net = ludo_rl.load()
    net.export(tmp_path / "two.safetensors")
    for call, cause in [
        (lambda: net.evaluate(BUSY, turn=1), "another value of turn"),
        (lambda: net.evaluate(BUSY, sixes=1), "another value of sixes"),
        (lambda: net.evaluate(BUSY, rules="stars"), "leave out the other rules"),
        (lambda: ludo_rl.load(tmp_path / "two.safetensors", players=4), "trained for 2 players, not 4"),
        (lambda: ludo_rl.load(tmp_path / "two.safetensors", rules="stars"), "other rules"),
        (lambda: ludo_rl.match("easy", "hard", 2, judge="net"), "luck-adjusted"),
        (lambda: ludo_rl.train(tmp_path / "run", lambda_=0.5, **{"lambda": 0.6}), "given twice"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
    assert net.at(2).evaluate(BUSY).tolist() == net.evaluate(BUSY, depth=2).tolist() != net.evaluate(BUSY).tolist()


def test_a_refusal_speaks_of_arguments_and_not_of_flags(tmp_path):
    ludo_rl.train(tmp_path, games=20, widths=[4, 4], monitor_games=0)
    with pytest.raises(ValueError, match="resume=True") as refusal:
        ludo_rl.train(tmp_path)
    assert " --" not in str(refusal.value)
    with pytest.raises(ValueError, match="belongs to a run"):
        ludo_rl.load().export(tmp_path / "settings.toml")


def test_a_failure_carries_the_games_before_it():
    calls = iter(range(600))

    def tiring(observations, masks):
        if next(calls, None) is None:
            raise ZeroDivisionError
        return first_piece(observations, masks)

    with pytest.raises(ZeroDivisionError) as failure:
        ludo_rl.match(Policy(tiring), "easy", 10**6, threads=1)
    report = failure.value.report
    assert report["groups_by_wins"] == ludo_rl.match("beginner", "easy", report["games"])["groups_by_wins"]


@pytest.mark.parametrize("name", ["beginner", "net@1"])
def test_choose_calls_back_on_batches_and_passes_over_ended_games(name):
    envs = VectorEnv(200, opponent="easy")
    envs.reset(seed=0)
    while not envs.step(envs.action_space.sample())[2].any():
        pass
    calls = []

    def counted(function):
        return lambda *arrays: calls.append(1) or function(*arrays)

    net = ludo_rl.load()
    own = Policy(counted(first_piece)) if name == "beginner" else ValueFunction(counted(net.evaluate), 1, True)
    chosen = ludo_rl.choose(own, envs.rolls(), *envs.positions())
    assert np.array_equal(chosen, ludo_rl.choose(name, envs.rolls(), *envs.positions()))
    assert np.array_equal(chosen == -1, envs.rolls() == 0) and len(calls) <= 4


def test_ctrl_c_stops_a_long_step_and_it_changes_nothing():
    envs = VectorEnv(4096, players=4, opponent="easy")
    envs.reset(seed=0)
    for _ in range(30):
        envs.step(envs.action_space.sample())
    # Put in only now, since every step against it takes minutes.
    envs._games._recipe["pool"] = [("net@6", 1.0)]
    envs = pickle.loads(pickle.dumps(envs))
    before = [array.copy() for array in envs.positions()]
    press_ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        envs.step(envs.action_space.sample())
    assert all(map(np.array_equal, before, envs.positions()))


def test_ctrl_c_does_not_wait_for_a_program(tmp_path):
    woke = tmp_path / "woke"
    (tmp_path / "bot.py").write_text(f"import time; time.sleep(5); open({str(woke)!r}, 'w')")
    press_ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        ludo_rl.match(Program(f'"{sys.executable}" "{tmp_path / "bot.py"}"', move_seconds=100), "easy")
    time.sleep(0.1)
    assert not woke.exists()


def test_an_agent_that_samples_is_graded_only_by_play():
    chance = np.random.default_rng(0)
    sampling = ludo_rl.Policy(lambda _, masks: (masks * chance.random(masks.shape)).argmax(axis=1))
    noisy = ludo_rl.ValueFunction(lambda pieces, *_: chance.random(pieces.shape[:2]))
    for agent in (sampling, noisy, "net@2:ms=1"):
        with pytest.raises(ValueError, match="grade it by play"):
            ludo_rl.grade(agent, {"pieces": 2})
    by_play = ludo_rl.grade(sampling, {"pieces": 2}, games=2000)["win_rate"]
    assert by_play == pytest.approx(ludo_rl.grade("random", {"pieces": 2}, games=2000)["win_rate"], abs=0.03)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_bot_ends_with_the_script_that_started_it(ending):
    script = (
        "import ludo_rl; ludo_rl.match(ludo_rl.Program('sh -c \"echo up >&2; sleep 1000\"', move_seconds=999), 'easy')"
    )
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as python:
        assert b"up" in python.stderr.readline()
        python.send_signal(ending)
        # The bot shares that pipe, which is open for as long as it lives.
        python.communicate(timeout=60)
