import json

import numpy as np
import onnx
import onnxruntime
import pytest

import ludo_rl

OTHER_RULES = {"pieces": 3, "safe_squares": "starts", "blocks": "none", "play_on": True, "third_six_lost": True}


@pytest.mark.parametrize(
    ("players", "rules"),
    [(2, "classic"), (3, "classic"), (4, "classic"), (2, "stars"), (4, "stars"), (3, OTHER_RULES), (2, {"pieces": 1})],
)
def test_onnx_runtime_agrees_with_the_native_evaluator(players, rules, ludo, played_positions, tmp_path):
    name = "net"
    if isinstance(rules, dict):
        name = ludo_rl.train(tmp_path / "run", players=players, rules=rules, init="net", games=64, monitor_games=0)[
            "folder"
        ]
    net, file = ludo_rl.load(name, players, rules), tmp_path / "net.onnx"
    preset = rules if isinstance(rules, str) else "classic"
    ludo("export", name, "--players", players, "--rules", preset, "--format", "onnx", "--out", file)

    model = onnx.load(file)
    onnx.checker.check_model(model, full_check=True)
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    assert (json.loads(metadata["rules"]), metadata["checksum"]) == (net.rules, net.version)
    assert {node.domain for node in model.graph.node} == {""}

    positions = played_positions(players, rules)
    expected = net.evaluate(*positions)
    assert len(expected) > 3000 and (expected == 1).any()
    (found,) = onnxruntime.InferenceSession(file).run(["win"], positions._asdict())
    assert np.abs(found - expected).max() < 1e-4
