import json

import numpy as np
import onnx
import onnxruntime
import pytest
import tract

import ludo_rl
from ludo_rl import PRESETS

OTHER_RULES = {"pieces": 3, "safe_squares": "starts", "blocks": "none", "play_on": True, "third_six_lost": True}
EASY_ENTRY = {"blocks": "rebound", "free_entry": True, "enter_on_one": True, "third_six_lost": True}
EVERY_GROUP = "places,stacks,exposure,pairs,threats,attackers,faces,openings,turn,turn_order,rules,later_rules"
SHIPPED = [(2, "classic"), (3, "classic"), (4, "classic"), (2, "stars"), (4, "stars")]


def in_onnx_runtime(file, inputs):
    return onnxruntime.InferenceSession(file).run(["win"], inputs)[0]


def in_tract(file, inputs):
    model = tract.onnx().load(file)
    for index, array in enumerate(inputs.values()):
        model.set_input_fact(index, ",".join(["batch", *map(str, array.shape[1:]), "i32"]))
    return model.into_model().into_runnable().run(list(inputs.values()))[0].to_numpy()


def check_export(net, file, positions):
    model = onnx.load(file)
    onnx.checker.check_model(model, full_check=True)
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    assert (json.loads(metadata["rules"]), metadata["checksum"]) == (net.rules, net.version)
    assert [(opset.domain, opset.version) for opset in model.opset_import] == [("", 15)]
    assert not [node.op_type for node in model.graph.node if node.domain or "Scatter" in node.op_type]
    # A whole number as a factor can hang tract, so this must fail first.
    numbers = {
        each.name for each in model.graph.initializer if not each.dims and each.data_type == onnx.TensorProto.INT32
    }
    assert not [node.output for node in model.graph.node if node.op_type == "Mul" and numbers & set(node.input)]

    expected = net.evaluate(**positions)
    assert len(expected) > 3000 and (expected == 1).any()
    assert np.abs(in_onnx_runtime(file, positions) - expected).max() < 1e-4
    some = {name: np.ascontiguousarray(array[::8]) for name, array in positions.items()}
    assert np.abs(in_tract(file, some) - expected[::8]).max() < 1e-4


@pytest.mark.parametrize("name", ["net", "net-v1"])
@pytest.mark.parametrize(("players", "rules"), SHIPPED)
def test_a_shipped_network_gives_its_native_values(name, players, rules, ludo, played_positions, tmp_path):
    file = tmp_path / "net.onnx"
    ludo("export", name, "--players", players, "--rules", rules, "--format", "onnx", "--out", file)
    check_export(ludo_rl.load(name, players, rules), file, played_positions(players, rules))


@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (2, "sprint"),
        (4, "mobile"),
        (3, "danish"),
        (4, "german"),
        (2, PRESETS["german"] | {"adjacent": True, "pieces": 3, "free_entry": True}),
        (2, {"adjacent": True, "bounce": True, "must_enter": True, "three_tries": True, "third_six_lost": True}),
        (4, {"teams": True, "pieces": 3, "enter_on_one": True}),
        (4, PRESETS["danish"] | {"teams": True, "pieces_to_win": 2}),
        (4, PRESETS["german"] | {"teams": True, "pieces": 2}),
        (3, PRESETS["german"] | {"play_on": True, "pieces": 2}),
    ],
)
def test_a_general_network_is_exported_for_the_rules_asked_for(players, rules, played_positions, tmp_path):
    net = ludo_rl.load("net", players, rules)
    net.export(tmp_path / "net.onnx")
    check_export(net, tmp_path / "net.onnx", played_positions(players, rules))


@pytest.mark.parametrize(
    ("players", "rules", "settings"),
    [
        (3, OTHER_RULES, {"init": "net"}),
        (3, OTHER_RULES, {"init": "net-v1"}),
        (2, {"pieces": 1}, {"init": "net"}),
        (2, {"pieces": 1}, {"init": "net-v1"}),
        (4, EASY_ENTRY, {"inputs": EVERY_GROUP, "widths": [40, 20, 20, 7], "activation": "silu,tanh,clipped_relu"}),
        (3, "stars", {"inputs": EVERY_GROUP, "widths": [24], "views": "mover"}),
        (4, PRESETS["german"] | {"teams": True, "pieces": 2}, {"init": "net-v1"}),
        (2, EASY_ENTRY, {"inputs": "v1", "views": "mover", "widths": [16, 8, 8]}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*was trained under the rules")
def test_any_description_under_any_rules_gives_its_native_values(players, rules, settings, played_positions, tmp_path):
    # A hasty run with a teacher leaves every input with weights large enough to show.
    ludo_rl.load("net", players, rules).export(teacher := tmp_path / "teacher.safetensors")
    hasty = {} if "init" in settings else {"teacher": str(teacher), "learning_rate": 0.02}
    run = ludo_rl.train(
        tmp_path / "run", players=players, rules=rules, games=64, warm_up_steps=0, monitor_games=0, **settings | hasty
    )
    net = ludo_rl.load(run["folder"])
    net.export(tmp_path / "net.onnx")
    check_export(net, tmp_path / "net.onnx", played_positions(players, rules))
