"""A rule that is written in `env` alone works in every language."""

import ctypes
import json
import pickle
import subprocess

import numpy as np
import onnxruntime
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

import ludo_rl
from ludo_rl import PRESETS, Position

LAPPING = {"must_capture": True}
NEITHER, RED = [False, False], [True, False]


def position(red, white, marks, turn=0):
    sides = [[*steps, *[-1] * (4 - len(steps))] for steps in (red, white)]
    return {"pieces": sides, "turn": turn, "sixes": 0, "has_captured": marks}


# The rules, a position, a roll, and the position after each legal move.
CASES = [
    (LAPPING, position([49], [], NEITHER), 2, [position([-2], [], NEITHER, 1)]),
    (LAPPING, position([49], [], NEITHER), 4, [position([1], [], NEITHER, 1)]),
    (LAPPING, position([49], [25], NEITHER), 2, [position([-2], [], RED, 1)]),
    (LAPPING, position([49, -2], [], RED), 3, [position([52, -2], [], RED, 1), position([49, 2], [], RED, 1)]),
    (LAPPING, position([22], [-2], NEITHER), 3, [position([25], [], RED, 1)]),
    (LAPPING, position([49], [25, 25], NEITHER), 4, []),
    ("master", position([1], [30], NEITHER), 3, [position([4], [], RED)]),
]
each_case = pytest.mark.parametrize(("rules", "before", "roll", "after"), CASES)


@each_case
def test_the_protocol(rules, before, roll, after, ludo):
    request = {"op": "moves", "rules": rules, "position": before, "roll": roll}
    answer = json.loads(ludo("engine", input=json.dumps(request)))
    assert [move["position"] for move in answer["moves"]] == after
    assert answer["pass"] == (None if after else before | {"turn": 1})


@each_case
def test_python(rules, before, roll, after):
    start = pickle.loads(pickle.dumps(Position(**before, rules=rules)))
    assert [start.play(roll, piece) for piece in start.movable(roll)] == [Position(**one, rules=rules) for one in after]
    reached = ludo_rl.successors(roll, start)
    assert reached.has_captured[reached.mask].tolist() == [one["has_captured"] for one in after]


JAVASCRIPT = """
const [package_, cases] = process.argv.slice(1);
const ludo = await (await import(package_)).Ludo.load();
const after = ([rules, position, roll]) => ludo.moves(position, roll, rules).moves.map((move) => move.position);
console.log(JSON.stringify(JSON.parse(cases).map(after)));
"""


def test_javascript(root):
    words = ["node", "--input-type=module", "--eval", JAVASCRIPT, root / "web/dist/index.js", json.dumps(CASES)]
    assert json.loads(subprocess.run(words, capture_output=True, check=True).stdout) == [case[3] for case in CASES]


@each_case
def test_c(rules, before, roll, after, c_library):
    options, moves, mark = ctypes.create_string_buffer(32), ctypes.create_string_buffer(256), ctypes.c_int32()
    start = ctypes.create_string_buffer(np.int8([*np.ravel(before["pieces"]), *[56] * 8, 2]).tobytes(), 24)
    assert c_library.ludo_rules_parse(json.dumps(rules).encode(), options) == 0
    assert c_library.ludo_position_set(start, b"has_captured", 0, before["has_captured"][0]) == 0
    assert c_library.ludo_moves(options, start, roll, moves) == 0
    assert moves.raw[0] == len(after)
    for index, expected in enumerate(after):
        reached = moves.raw[1 + 29 * index :]
        assert c_library.ludo_position_get(reached, b"has_captured", 0, ctypes.byref(mark)) == 0
        assert np.frombuffer(reached, np.int8, 8).reshape(2, 4).tolist() == expected["pieces"]
        assert mark.value == expected["has_captured"][0]


def test_steps_without_the_marks_are_refused():
    with pytest.raises(ValueError, match="the steps do not show has_captured"):
        Position(position([49], [], NEITHER)["pieces"], rules="master")
    with pytest.raises(ValueError, match="has_captured is false for seat 0"):
        Position(**position([52], [], NEITHER), rules="master")


@pytest.mark.parametrize("observation", ["position", "moves", "network"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_environments(observation):
    check_env(ludo_rl.Env(3, "master", "hard", observation=observation), skip_render_check=True)
    api_test(ludo_rl.env(2, "master", observation=observation), num_cycles=1000)


@pytest.mark.parametrize(("players", "rules"), [(2, PRESETS["master"]), (4, LAPPING | {"teams": True, "pieces": 2})])
def test_a_network_learns_the_marks_and_is_exported_with_them(players, rules, played_positions, tmp_path):
    run = ludo_rl.train(tmp_path / "run", players=players, rules=rules, games=64, warm_up_steps=0, monitor_games=0)
    net = ludo_rl.load(run["folder"])
    net.export(file := tmp_path / "net.onnx")
    positions = played_positions(players, rules)
    assert (positions["pieces"] == -2).any()
    values = net.evaluate(**positions)
    assert np.abs(onnxruntime.InferenceSession(file).run(["win"], positions)[0] - values).max() < 1e-4
    all_marked = positions | {"has_captured": np.ones_like(positions["has_captured"])}
    assert np.abs(net.evaluate(**all_marked) - values).max() > 0.001

    ludo_rl.self_play(net, 2).save(tmp_path / "set")
    assert ludo_rl.Samples.load(tmp_path / "set").positions.has_captured.any()


def test_the_command_plays_records_and_solves(ludo, tmp_path):
    report = ludo(
        "match", "hard", "beginner", "--rules", "master", "--games", 400, "--json", "--record", tmp_path / "games"
    )
    assert json.loads(report)["interval"][0] > 0.5
    assert "past its closed column" in "".join(
        ludo("replay", tmp_path / "games", "--game", n, input="") for n in range(1, 20)
    )
    (tmp_path / "rules.toml").write_text("must_capture = true\npieces = 1")
    solved = json.loads(ludo("solve", "--rules", tmp_path / "rules.toml", "--check", "--json"))
    assert solved["check"]["bellman_error"] < 2e-6
