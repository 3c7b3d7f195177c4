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
from ludo_rl.position import as_numbers

LAPPING = {"must_capture": True}
NEITHER, RED = [False, False], [True, False]


def yarded(*sides):
    return [[*steps, *[-1] * (4 - len(steps))] for steps in sides]


def position(red, white, marks, turn=0):
    return {"pieces": yarded(red, white), "turn": turn, "sixes": 0, "has_captured": marks}


def plain(*sides, turn=0):
    return {"pieces": yarded(*sides), "turn": turn, "sixes": 0}


def parchis(*sides, turn=0, **state):
    return plain(*sides, turn=turn) | {"bonus": 0, "last_moved": None, "came_second": [None] * len(sides)} | state


# The rules, a position, a roll, and the position after each legal move.
CASES = [
    (LAPPING, position([49], [], NEITHER), 2, [position([-2], [], NEITHER, 1)]),
    (LAPPING, position([49], [], NEITHER), 4, [position([1], [], NEITHER, 1)]),
    (LAPPING, position([49], [25], NEITHER), 2, [position([-2], [], RED, 1)]),
    (LAPPING, position([49, -2], [], RED), 3, [position([52, -2], [], RED, 1), position([49, 2], [], RED, 1)]),
    (LAPPING, position([22], [-2], NEITHER), 3, [position([25], [], RED, 1)]),
    (LAPPING, position([49], [25, 25], NEITHER), 4, []),
    ("master", position([1], [30], NEITHER), 3, [position([4], [], RED)]),
    # Red's step 66 is purple's step 1, on a ring of 78.
    ("classic", plain([63], [], [], [], [], [1]), 3, [plain([66], [], [], [], [], [], turn=1)]),
    ("classic", plain([], [], [], [], [68], turn=4), 1, [plain([], [], [], [], [69])]),
    ({"arm_length": 3, "skipped": 0}, plain([27], []), 3, [plain([30], [], turn=1)]),
    ({"safe_squares": [0, 4]}, plain([1], [30]), 3, [plain([4], [30], turn=1)]),
    ({"blocks": "forbidden"}, plain([1, 4], []), 3, [plain([1, 7], [], turn=1)]),
    ({"blocks": "barrier"}, plain([1, 55, 3, 3], [30, 30]), 3, []),
    ("parchis", parchis([1], [38]), 3, [parchis([4], [], bonus=20)]),
    ("parchis", parchis([4], [], bonus=20), 20, [parchis([24], [], turn=1)]),
    ("parchis", parchis([1], []), 6, [parchis([7], [], sixes=1, last_moved=0)]),
    (
        "parchis",
        parchis([71, 71, 71], [51], [34], came_second=[2, None, None]),
        5,
        [parchis([71, 71, 71, 0], [51], [], bonus=20)],
    ),
]
each_case = pytest.mark.parametrize(("rules", "before", "roll", "after"), CASES)


def positions(written, rules):
    return [Position(**one, rules=rules) for one in written]


@each_case
def test_the_protocol(rules, before, roll, after, ludo):
    request = {"op": "moves", "rules": rules, "position": before, "roll": roll}
    answer = json.loads(ludo("engine", input=json.dumps(request)))
    assert positions([move["position"] for move in answer["moves"]], rules) == positions(after, rules)
    assert answer["pass"] == (None if after else before | {"turn": 1})


@each_case
def test_python(rules, before, roll, after):
    start = pickle.loads(pickle.dumps(Position(**before, rules=rules)))
    assert [start.play(roll, piece) for piece in start.movable(roll)] == positions(after, rules)
    reached = ludo_rl.successors(roll, start)
    for name in before:
        assert getattr(reached, name)[reached.mask].tolist() == [as_numbers(one[name]) for one in after], name


JAVASCRIPT = """
const [package_, cases] = process.argv.slice(1);
const ludo = await (await import(package_)).Ludo.load();
const after = ([rules, position, roll]) => ludo.moves(position, roll, rules).moves.map((move) => move.position);
console.log(JSON.stringify(JSON.parse(cases).map(after)));
"""


def test_javascript(root):
    words = ["node", "--input-type=module", "--eval", JAVASCRIPT, root / "web/dist/index.js", json.dumps(CASES)]
    answers = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    for (rules, _, _, after), answer in zip(CASES, answers, strict=True):
        assert positions(answer, rules) == positions(after, rules)


POSITION_BYTES, MOVE_BYTES = 48, 55


def state_numbers(written):
    """Each number of the state, with its name and its seat."""
    for name in written.keys() - {"pieces", "turn"}:
        for seat, number in enumerate(np.atleast_1d(as_numbers(written[name]))):
            yield name.encode(), seat, int(number)


@each_case
def test_c(rules, before, roll, after, c_library):
    options, moves, got = ctypes.create_string_buffer(32), ctypes.create_string_buffer(512), ctypes.c_int32()
    steps = np.ravel(before["pieces"])
    fields = [*steps, *[0] * (24 - len(steps)), len(before["pieces"]), before["turn"]]
    start = ctypes.create_string_buffer(np.int8(fields).tobytes(), POSITION_BYTES)
    assert c_library.ludo_rules_parse(json.dumps(rules).encode(), options) == 0
    for name, seat, number in state_numbers(before):
        assert c_library.ludo_position_set(start, name, seat, number) == 0
    assert c_library.ludo_moves(options, start, roll, moves) == 0
    assert moves.raw[0] == len(after)
    for index, expected in enumerate(after):
        reached = moves.raw[1 + MOVE_BYTES * index :]
        assert np.frombuffer(reached, np.int8, len(steps)).reshape(-1, 4).tolist() == expected["pieces"]
        for name, seat, number in state_numbers(expected):
            assert c_library.ludo_position_get(reached, name, seat, ctypes.byref(got)) == 0
            assert got.value == number, name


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
    played = played_positions(players, rules)
    assert (played["pieces"] == -2).any()
    values = net.evaluate(**played)
    assert np.abs(onnxruntime.InferenceSession(file).run(["win"], played)[0] - values).max() < 1e-4
    all_marked = played | {"has_captured": np.ones_like(played["has_captured"])}
    assert np.abs(net.evaluate(**all_marked) - values).max() > 0.001

    ludo_rl.self_play(net, 2).save(tmp_path / "set")
    assert ludo_rl.Samples.load(tmp_path / "set").positions.has_captured.any()


SMALL = {"arm_length": 4, "skipped": 2, "safe_squares": [0, 3], "blocks": "barrier", "must_capture": True}
NEW_GAMES = [(2, "parchis"), (3, "parchis"), (6, "parchis"), (6, "mobile"), (5, SMALL), (2, {"arm_length": 8})]
each_new_game = pytest.mark.parametrize(("players", "rules"), NEW_GAMES)


@each_new_game
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_environments_of_other_boards(players, rules):
    for observation in ("position", "moves"):
        check_env(ludo_rl.Env(players, rules, "hard", observation=observation), skip_render_check=True)
        api_test(ludo_rl.env(players, rules, observation=observation), num_cycles=300)
    with pytest.raises(ValueError, match="only boards of the standard size"):
        ludo_rl.Env(players, rules, observation="network")


@each_new_game
def test_a_network_for_another_board_is_trained_exported_and_judges(players, rules, played_positions, ludo, tmp_path):
    quick = {"games": 32, "widths": [16, 16], "warm_up_steps": 0, "monitor_games": 0}
    folder = ludo_rl.train(tmp_path / "run", players=players, rules=rules, **quick)["folder"]
    net = ludo_rl.load(folder)
    net.export(file := tmp_path / "net.onnx")
    played = played_positions(players, rules, games=6)
    values = net.evaluate(**played)
    assert values.std() > 0.01
    session = onnxruntime.InferenceSession(file)
    inputs = {given.name: played[given.name] for given in session.get_inputs()}
    assert np.abs(session.run(["win"], inputs)[0] - values).max() < 1e-4

    samples = ludo_rl.self_play(net, 2)
    samples.save(tmp_path / "set")
    assert np.array_equal(
        net.evaluate(ludo_rl.Samples.load(tmp_path / "set").positions), net.evaluate(samples.positions)
    )

    records = tmp_path / "games.jsonl"
    ludo("match", f"{folder}@1", "medium", "--games", players, "--luck-adjusted", "--record", records)
    analysis = json.loads(ludo("analyse", records, "--judge", f"{folder}@2", "--json"))
    assert len(analysis["sides"]) == players and len(analysis["choices"]) > 10


def test_a_board_without_a_shipped_network_is_refused_with_the_command_that_trains_one():
    with pytest.raises(ValueError, match=r"train\(rules=\.\.\., players=2\)"):
        ludo_rl.load("net", 2, {"arm_length": 4})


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
