"""An evaluator brings its own game to every entry point that takes an agent, in every language.

Each entry point is asked with nothing but the evaluator, and must show the game that it was trained for.
"""

import ctypes
import inspect
import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import ludo_rl
from ludo_rl import PRESETS

QUICK = {"games": 8, "monitor_games": 0}
TRAIN = "train --games 8 --monitor-games 0 --no-benchmark"


class Walk:
    """A run, and what it should make of a position in its game and of one in another."""

    def __init__(self, folder, rules, players):
        self.rules, self.players = rules, players
        self.game = (PRESETS[rules], players)
        self.run, self.twin = (str(folder / name) for name in ("run", "twin"))
        for seed, out in enumerate((self.run, self.twin)):
            ludo_rl.train(out, rules=rules, players=players, widths=[4, 4], seed=seed, **QUICK)
        self.file = f"{self.run}/evaluator.safetensors"
        self.net = ludo_rl.load(self.run)
        self.steps = [[1 + seat, 5 + seat, -1, -1] for seat in range(players)]
        self.position = ludo_rl.Position(self.steps, rules=rules)
        self.foreign = ludo_rl.Position(self.steps, rules="sprint")
        self.values = self.net.evaluate(self.position).tolist()
        self.record, self.foreign_record = (str(folder / name) for name in ("own.jsonl", "foreign.jsonl"))
        for record, its_rules in ((self.record, rules), (self.foreign_record, "sprint")):
            ludo_rl.match("easy", "fast", 1, rules=its_rules, players=players, record=record)


@pytest.fixture(scope="module", params=[("german", 2), ("classic", 4)], ids=["german", "four players"])
def walk(request, tmp_path_factory):
    return Walk(tmp_path_factory.mktemp("walk"), *request.param)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def game_in(report):
    return report["rules"], report["players"]


def game_of(thing):
    return thing.rules, thing.players


def game_at(position):
    return position.rules, len(position.pieces)


def game_of_samples(samples):
    return samples.rules, samples.pieces.shape[1]


def first_line(file):
    return Path(file).read_text().splitlines()[0]


def game_of_record(file):
    record = json.loads(first_line(file))
    return record["rules"], len(record["agents"])


def trained(report):
    return game_of(ludo_rl.load(report["evaluator"]))


COMMANDS = {
    "match {run}@1 easy --games 4": game_in,
    "match easy {run}@1 --games 4": game_in,
    "match easy hard --games 4 --luck-adjusted --judge {run}": game_in,
    "benchmark {run}@1 --games 1": lambda report: game_in(report["matches"][0]),
    "tournament easy {run}@1 --games 4": lambda report: game_in(report["matches"][0]),
    "compare {run} --vs {twin} --opponent easy --games 4": game_in,
    "export {run} --out a.onnx": game_in,
    "distil {run} --max-kb 40 --time 0.05 --out small.safetensors": trained,
    "exploit {run}@1 --games 4 --match-games 4": trained,
    "speed --network {run} --only search --seconds 0.01": game_in,
    "self-play {run} --games 2 --out set.safetensors": lambda it: game_of_samples(ludo_rl.Samples.load(it["out"])),
    TRAIN + " --init {run}": trained,
    TRAIN + " --teacher {run}": trained,
    TRAIN + " --opponent easy --opponent {run}@1": trained,
    TRAIN + " --monitor-opponent {run}": trained,
}


def refusal(ludo, *words):
    with pytest.raises(subprocess.CalledProcessError) as refused:
        ludo(*words, input="")
    assert refused.value.returncode == 2
    return refused.value.stderr


@pytest.mark.parametrize("line", COMMANDS)
def test_the_command(line, walk, ludo):
    words = line.format(run=walk.run, twin=walk.twin).split()
    assert COMMANDS[line](json.loads(ludo(*words, "--json"))) == walk.game
    assert f"trained for {walk.players} players, not 3" in refusal(ludo, *words, "--players", 3)


def test_the_commands_that_have_a_game_in_hand(walk, ludo, root):
    ludo("play", "human", f"{walk.run}@1", "--save", "game.jsonl", input="q\n")
    assert game_of_record("game.jsonl") == walk.game
    seats = ["human", *[walk.run] * (walk.players - 1)]
    Path("foreign.jsonl").write_text(first_line(walk.foreign_record))
    assert 'does not know "sprint"' in refusal(ludo, "play", *seats, "--resume", "foreign.jsonl")

    assert json.loads(ludo("analyse", walk.record, "--judge", f"{walk.run}@1", "--json"))["choices"]
    assert 'does not know "sprint"' in refusal(ludo, "analyse", walk.foreign_record, "--judge", walk.run)

    position = {"pieces": walk.steps, "turn": 0}
    judged = json.loads(ludo("position", json.dumps(position), "--judge", f"{walk.run}@1", "--json"))
    assert (judged["rules"], judged["win"]) == (PRESETS[walk.rules], pytest.approx(walk.values))
    foreign = json.dumps(position | {"rules": "sprint"})
    assert 'does not know "sprint"' in refusal(ludo, "position", foreign, "--judge", walk.run)
    assert (
        game_in(json.loads(ludo("rules", walk.rules, "--agent", f"{walk.run}@1", "--games", 2, "--json"))) == walk.game
    )

    ludo("self-play", "--rules", "sprint", "--players", walk.players, "--games", 2, "--out", "set.safetensors")
    assert 'does not know "sprint"' in refusal(ludo, "train", "--data", "set.safetensors", "--init", walk.run)

    mobile = root / f"checkpoints/mobile-{walk.players}.safetensors"
    assert "say which rules to play" in refusal(ludo, "match", walk.run, mobile)
    asked = json.loads(ludo("match", f"{walk.run}@1", f"{mobile}@1", "--rules", "stars", "--games", 4, "--json"))
    assert game_in(asked) == (PRESETS["stars"], walk.players)

    ludo("exploit", "easy", "--games", 4, "--match-games", 4, "--rules", walk.rules, "--players", walk.players)
    assert trained(json.loads(ludo("exploit", "easy", "--match-games", 4, "--resume", "--json"))) == walk.game


def test_solving_and_grading(walk, ludo):
    if walk.players > 2:
        assert "4 players with 1 pieces" in refusal(ludo, "solve", "--pieces", 1, "--grade", walk.run)
        return
    small = PRESETS[walk.rules] | {"pieces": 1}
    ludo_rl.train("small", rules=small, widths=[4, 4], **QUICK)
    assert json.loads(ludo("solve", "--grade", "small@1", "--json"))["rules"] == small
    assert ludo_rl.grade("small@1") == ludo_rl.grade("small@1", small)
    with pytest.raises(ValueError, match="does not know"):
        ludo_rl.match(ludo_rl.load("exact", rules=small), "easy", 2, rules={"pieces": 1})


def test_no_command_is_left_out(ludo):
    commands = set(re.findall(r"^  (\S+)", ludo("--help").split("Commands:")[1].split("Options:")[0], re.MULTILINE))
    takes_an_agent = {name for name in commands - {"help"} if re.search("AGENT|Agents:", ludo("help", name))}
    with_a_game_in_hand = {"play", "analyse", "position", "rules"}
    assert takes_an_agent == {line.split()[0] for line in COMMANDS} | with_a_game_in_hand | {"solve", "engine"}


def test_the_protocol(walk, ludo):
    def answer(request, *flags):
        return json.loads(ludo("engine", f"{walk.run}@1", *flags, input=json.dumps(request)))

    request = {"op": "evaluate", "position": {"pieces": walk.steps, "turn": 0}}
    assert answer(request)["win"] == pytest.approx(walk.values)
    assert len(answer({"op": "start", "seed": 1})["position"]["pieces"]) == walk.players
    for op in ("evaluate", "choose", "explain"):
        foreign = request | {"op": op, "rules": "sprint"} | ({} if op == "evaluate" else {"roll": 6})
        assert 'does not know "sprint"' in answer(foreign)["error"]
        assert "error" not in answer(foreign, "--rules", "sprint")
    assert "does not know" in answer({"op": "review", "record": json.loads(first_line(walk.foreign_record))})["error"]


def saved(samples):
    samples.save("set.safetensors")
    return "set.safetensors"


CALLS = {
    "load": lambda agent: game_of(ludo_rl.load(agent)),
    "match": lambda agent: game_in(ludo_rl.match("easy", agent, 4)),
    "match with a judge": lambda agent: game_in(ludo_rl.match("easy", "hard", 4, luck_adjusted=True, judge=agent)),
    "benchmark": lambda agent: game_in(ludo_rl.benchmark(agent, 1)[0]),
    "distil": lambda agent: trained(ludo_rl.distil(agent, "small.safetensors", 40, time=0.05)),
    "tournament": lambda agent: game_in(ludo_rl.tournament(["easy", agent], 4)["matches"][0]),
    "self_play": lambda agent: game_of_samples(ludo_rl.self_play(agent, 2)),
    "train on its samples": lambda agent: trained(ludo_rl.train(data=saved(ludo_rl.self_play(agent, 2)), **QUICK)),
    "train with a teacher": lambda agent: trained(ludo_rl.train(teacher=agent, **QUICK)),
    "train with a pool": lambda agent: trained(ludo_rl.train(opponent=["easy", agent], **QUICK)),
    "VectorEnv": lambda agent: game_of(ludo_rl.VectorEnv(2, opponent={"easy": 1, agent: 1})),
    "Env": lambda agent: game_at(gymnasium.make("Ludo-v0", opponent=agent).unwrapped.position()),
}


@pytest.mark.parametrize("call", CALLS)
def test_python(call, walk):
    shipped = pickle.loads(pickle.dumps(ludo_rl.load("net", walk.players, walk.rules)))
    for agent in (f"{walk.run}@1", walk.net.at(1), shipped.at(1)):
        assert CALLS[call](agent) == walk.game


def test_no_python_call_is_left_out():
    calls = {name: getattr(ludo_rl, name) for name in ludo_rl.__all__ if name not in ("Agent", "Rules")}
    parameters = {
        name: inspect.signature(call).parameters for name, call in calls.items() if callable(call) and name != "Weights"
    }
    takes_an_agent = {name for name in parameters if parameters[name].keys() & {"agent", "agents", "opponent"}}
    assert takes_an_agent <= {call.split()[0] for call in CALLS} | {"choose", "compare", "grade", "study_rules"}


def test_python_with_a_position_in_hand(walk):
    net = walk.net
    assert trained(ludo_rl.train(init=net, **QUICK)) == walk.game
    assert game_in(ludo_rl.study_rules(walk.rules, agent=net.at(1), games=2)) == walk.game
    assert game_in(ludo_rl.compare([walk.run, walk.twin], opponent="easy", games=4)) == walk.game
    assert net.evaluate([walk.steps])[0].tolist() == walk.values
    assert ludo_rl.choose(walk.run, 6, [walk.steps]).tolist() == [net.choose(walk.position, 6)]
    for ask in (
        lambda it: it.evaluate(walk.foreign),
        lambda it: it.choose(walk.foreign, 6),
        lambda it: it.explain(walk.foreign, 6),
        lambda it: it.move_values(walk.foreign, 6),
        lambda it: it.at(1).review(first_line(walk.foreign_record)),
        lambda it: ludo_rl.choose(it, 6, walk.foreign),
        lambda it: ludo_rl.assess(walk.foreign, 6, judge=it.at(1)),
    ):
        with pytest.raises(ValueError, match=r'does not know "sprint".*under\(rules\)'):
            ask(net)
        ask(pickle.loads(pickle.dumps(net.under("sprint"))))
    with pytest.raises(ValueError, match="exporting cannot change that"):
        net.under("sprint").export("a.onnx")


def test_a_shipped_network_keeps_the_rules_that_it_was_loaded_for():
    report = ludo_rl.match(ludo_rl.load("net", rules="sprint").at(1), "medium", 1000)
    asked_for = ludo_rl.match("net@1", "medium", 1000, rules="sprint")
    assert (report["rules"], report["wins"]) == (PRESETS["sprint"], asked_for["wins"])
    assert ludo_rl.load(ludo_rl.train(rules={"teams": True}, **QUICK)["evaluator"]).players == 4
    assert ludo_rl.match("easy", ["hard", "fast"], 3)["players"] == 3


@pytest.mark.ray
def test_ray(walk):
    from ludo_rl import cluster

    Path("sweep.toml").write_text(f"[settings]\ninit = '{walk.run}'\ngames = 8\n[benchmark]\ngames = 4")
    folder = cluster.sweep("sweep.toml", "out", cpus=1, progress=False)["rows"][0]["folder"]
    assert game_of(ludo_rl.load(f"out/{folder}/seed-0")) == walk.game
    words = [Path(sys.executable).parent / "ludo-cluster", "match", f"{walk.run}@1", "easy", "--games", "4", "--json"]
    assert game_in(json.loads(subprocess.run(words, capture_output=True, check=True).stdout)) == walk.game


def test_c(walk, c_library):
    other_rules = 5
    file = Path(walk.file).read_bytes()
    agent, game = ctypes.c_void_p(), ctypes.c_void_p()
    info, sprint, out = (ctypes.create_string_buffer(4096) for _ in range(3))
    assert c_library.ludo_agent_load(file, ctypes.c_size_t(len(file)), ctypes.byref(agent)) == 0
    assert c_library.ludo_agent_info(agent, info) == c_library.ludo_rules_parse(b"sprint", sprint) == 0
    position = np.array(
        [*np.ravel(walk.steps), *[56] * (24 - 4 * walk.players), walk.players, *[0] * 23], np.int8
    ).tobytes()

    def statuses(rules):
        assert c_library.ludo_game_new(rules, walk.players, 0, ctypes.byref(game)) == 0
        found = {
            c_library.ludo_game_choose(game, agent, 6, None, out),
            c_library.ludo_game_evaluate(game, agent, None, out),
            c_library.ludo_game_explain(game, agent, 6, None, out),
            c_library.ludo_game_review(game, agent, None, out),
            c_library.ludo_choose(agent, rules, position, 6, 1, ctypes.c_uint64(0), out),
            c_library.ludo_move_values(agent, rules, position, 6, 1, out),
            c_library.ludo_evaluate(agent, rules, position, 1, out),
        }
        c_library.ludo_game_free(game)
        return found

    # The info begins with the rules, and then has the players.
    assert statuses(info) == {0} and info.raw[32] == walk.players
    assert np.frombuffer(out, np.float32, walk.players).tolist() == walk.values
    assert statuses(sprint) == {other_rules}
    assert c_library.ludo_agent_allow_rules(agent, sprint) == 0
    assert statuses(sprint) == statuses(info) == {0}
    c_library.ludo_agent_free(agent)


JAVASCRIPT = """
const [package_, file, steps] = process.argv.slice(1);
const ludo = await (await import(package_)).Ludo.load();
const net = ludo.evaluator((await import("node:fs")).readFileSync(file));
const position = { pieces: JSON.parse(steps), turn: 0 };
const sprint = ludo.game({ rules: "sprint", players: net.players });
const calls = [
  () => sprint.choose(net, 6), () => sprint.evaluate(net), () => sprint.explain(net, 6), () => sprint.review(net),
  () => net.choose(sprint.position, 6), () => net.moveValues(sprint.position, 6),
  () => net.evaluate(position, { rules: "sprint" }),
];
const codeOf = (call) => { try { call(); return "ok"; } catch (error) { return error.code; } };
const codes = () => [...new Set(calls.map(codeOf))];
const before = codes();
net.allowRules("sprint");
console.log(JSON.stringify([net.rules, net.players, net.evaluate(position, { depth: 1 }), before, codes()]));
"""


def test_javascript(walk, root):
    words = [
        "node",
        "--input-type=module",
        "--eval",
        JAVASCRIPT,
        root / "web/dist/index.js",
        walk.file,
        str(walk.steps),
    ]
    rules, players, values, before, after = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    assert (rules, players) == walk.game and values == pytest.approx(walk.values, abs=1e-4)
    assert (before, after) == (["other_rules"], ["ok"])
