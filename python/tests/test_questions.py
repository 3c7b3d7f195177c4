"""The Python twins of the commands that answer a question, and what a researcher's own idea builds on."""

import dataclasses
import json

import numpy as np
import pytest

import ludo_rl
from ludo_rl import Position

POSITION = Position([[-1, 8, 30, 56], [-1, -1, 1, 37]])
GAMES = [
    (2, "classic"),
    (3, {"pieces": 2, "play_on": True}),
    (4, {"pieces": 2, "teams": True}),
    (2, "german"),
    (2, "parchis"),
]


def rounded(report):
    """The command prints a 32-bit float with fewer digits."""
    return json.loads(json.dumps(report), parse_float=lambda text: float(np.float32(text)))


def test_each_twin_gives_what_its_command_prints(ludo, tmp_path):
    def same(report, *words):
        assert rounded(report) == rounded(json.loads(ludo(*words, "--json")))

    given = json.dumps({"pieces": POSITION.pieces, "turn": 0})
    same(ludo_rl.assess(POSITION, 3, rollouts=20, seed=4), "position", given, "--roll=3", "--rollouts=20", "--seed=4")
    same(
        ludo_rl.match("easy", "hard", 20, position=POSITION), "match", "easy", "hard", "--games=20", "--position", given
    )
    same(ludo_rl.study_rules("stars", "german", games=50), "rules", "stars", "--vs=german", "--games=50")

    sheet = tmp_path / "sheet.csv"
    sheet.write_text("player,roll,from\nme,6,yard\nme,6,0\nme,2\nZoë,1\n")
    assert ludo_rl.import_games(sheet, tmp_path / "games.jsonl")["games"] == 1
    same(ludo_rl.analyse(tmp_path / "games.jsonl"), "analyse", tmp_path / "games.jsonl", "--all")
    assert len(ludo_rl.analyse(tmp_path / "games.jsonl", 1, rollouts=2)["choices"]) == 1

    runs = [
        ludo_rl.train(tmp_path / f"a{seed}", games=20, width=4, seed=seed, monitor_games=0)["folder"]
        for seed in range(4)
    ]
    found = ludo_rl.compare({"x": runs[:2], "y": runs[2:]}, opponent="easy", games=20)
    same(found, "compare", *runs[:2], "--vs", *runs[2:], "--names=x,y", "--opponent=easy", "--games=20")
    with pytest.warns(UserWarning, match="alone in its group|one point"):
        ludo_rl.compare(runs[0], opponent="easy", games=20, plot=tmp_path / "one.svg")
    assert ">a0<" in (tmp_path / "one.svg").read_text()


def test_the_twins_take_agents_of_ones_own():
    def race(pieces, turn, sixes):
        odds = np.exp(pieces.sum(axis=2) / 30)
        return odds / odds.sum(axis=1, keepdims=True)

    late = Position([[50, 56, 56, 56], [48, 56, 56, 56]])
    judge = ludo_rl.ValueFunction(race, win_chances=True)
    assert ludo_rl.assess(late, judge=judge)["win"] == pytest.approx(judge.evaluate(late))
    own, nets = (ludo_rl.assess(late, judge=one, rollouts=200)["intervals"][0] for one in (judge, ludo_rl.load()))
    assert own[0] < nets[1] and nets[0] < own[1]
    first = ludo_rl.Policy(lambda observations, masks: masks.argmax(axis=1))
    assert ludo_rl.study_rules({"pieces": 2}, agent=first, games=10)["games"] == 10
    with pytest.raises(ValueError, match="does not know"):
        ludo_rl.assess(Position.start(rules="german"), judge=ludo_rl.load())
    with pytest.raises(ValueError, match="leave out the other rules"):
        ludo_rl.match("easy", "hard", position=POSITION, rules="stars")


@pytest.mark.parametrize(("players", "rules"), GAMES)
def test_samples_replay_as_the_games_that_they_come_from(players, rules, tmp_path):
    played = ludo_rl.self_play("net", 5, players, rules, explore=0.2)
    played.save(tmp_path / "samples.safetensors")
    samples = ludo_rl.Samples.load(tmp_path / "samples.safetensors")
    assert np.unique(samples.game).tolist() == [0, 1, 2, 3, 4] and np.array_equal(samples.move, played.move)
    for number in range(5):
        game = samples.take(samples.game == number)
        assert game.games == 1 and game.number.tolist() == list(range(len(game)))
        position = Position.start(players, rules, game.turn[0])
        positions = game.positions
        since_finish = 0
        for row, (roll, move) in enumerate(zip(game.roll, game.move, strict=True)):
            assert position == positions.position(row)
            earlier = position._board.placed_seats()
            position = position.play(roll, None if move < 0 else move)
            if position._board.placed_seats() != earlier:
                winners = [
                    game.turn[row] % 2 == seat % 2 if "teams" in rules else game.turn[row] == seat
                    for seat in range(players)
                ]
                assert (game.outcome[since_finish : row + 1] == winners).all()
                since_finish = row + 1
        assert position.is_over and since_finish == len(game)


def test_samples_without_their_moments_are_still_saved(root, tmp_path):
    earlier = ludo_rl.Samples.load(root / "train/tests/fixtures/samples-v1.safetensors")
    assert earlier.game is None and earlier.take(slice(141)).games == 1
    samples = ludo_rl.self_play("net", 2)
    shorter = {name: getattr(samples, name)[:50] for name in ("pieces", "turn", "sixes", "targets", "tries")}
    with pytest.warns(UserWarning, match="are left out"):
        dataclasses.replace(samples, **shorter, state={}).save(tmp_path / "short.safetensors")
    assert len(ludo_rl.Samples.load(tmp_path / "short.safetensors")) == 50
    with pytest.raises(ValueError, match=r"sample \d+ is wrong"):
        dataclasses.replace(samples, move=samples.move[::-1]).save(tmp_path / "wrong.safetensors")


@pytest.mark.parametrize(
    ("name", "players", "rules"), [("net", 3, "german"), ("net", 2, "mobile"), ("net-v1", 4, "classic")]
)
def test_sparse_inputs_give_a_networks_own_win_chances(name, players, rules):
    network = ludo_rl.load(name, players, rules)
    weights = network.weights()
    description = weights.description
    positions = ludo_rl.self_play(network, 1).positions
    views = range(players if description["views"] == "seats" else 1)
    inputs = [ludo_rl.sparse_inputs(positions, description, view) for view in views]
    units = np.hstack([one.dense() @ weights["input.weight"] + weights["input.bias"] for one in inputs]).clip(0)
    units = units**2 if description["layers"][0]["activation"] == "squared_relu" else units
    for layer, matrix in zip(description["layers"][1:], ["hidden", "hidden2"], strict=False):
        units = (units @ weights[f"{matrix}.weight"] + weights[f"{matrix}.bias"]).clip(0) + (
            units if layer["residual"] else 0
        )
    odds = np.exp(units @ weights["output.weight"] + weights["output.bias"])
    movers_chance = network.evaluate(positions)[np.arange(len(odds)), positions.turn]
    assert odds[:, 0] / odds.sum(axis=1) == pytest.approx(movers_chance, abs=2e-4)


def test_sparse_inputs_go_to_scipy_and_refuse_a_view_that_is_not_there():
    pytest.importorskip("scipy")
    inputs = ludo_rl.sparse_inputs([POSITION, Position.start()])
    assert np.array_equal(inputs.to_scipy().toarray(), inputs.dense()) and inputs.dense().any(axis=1).all()
    with pytest.raises(ValueError, match="view is a whole number from 0 to 1"):
        ludo_rl.sparse_inputs(POSITION, view=2)


@pytest.mark.parametrize("rules", ["german", "master", "parchis"])
def test_a_policy_on_whole_positions_can_play_as_any_agent(rules):
    def as_expert(positions, rolls, masks):
        return ludo_rl.choose("expert", rolls, positions)

    own, experts = (
        ludo_rl.match(agent, "medium", 20, rules=rules) for agent in (ludo_rl.Policy(as_expert, whole=True), "expert")
    )
    assert (own["wins"], own["mean_rolls"]) == (experts["wins"], experts["mean_rolls"])
    envs = ludo_rl.VectorEnv(4, rules=rules, opponent=ludo_rl.Policy(as_expert, whole=True))
    envs.reset(seed=0)
    for _ in range(20):
        envs.step(envs.action_masks().argmax(axis=1))


def test_one_position_is_evaluated_as_a_batch_of_one_is():
    for evaluator in (ludo_rl.load(), ludo_rl.load().at(2)):
        for position in (POSITION, Position([[56] * 4, [3] * 4])):
            assert np.array_equal(evaluator.evaluate(position), evaluator.evaluate([position])[0])
    with pytest.raises(ValueError, match="does not know"):
        ludo_rl.load().evaluate(Position.start(rules="stars"))
