"""These need PyTorch, which is large: `scripts/test torch` installs it and runs them."""

import copy
import pickle
import re
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import ludo_rl

torch = pytest.importorskip("torch")

GERMAN_PLACES = ludo_rl.PRESETS["german"] | {"pieces": 2, "play_on": True}
DESIGNS = [
    {},
    {"widths": [24], "activation": "tanh"},
    {"widths": [20, 12, 12, 12], "activation": ["silu", "clipped_relu", "squared_relu"], "views": "mover"},
    {"inputs": ["v1"], "views": "mover", "widths": [32, 16], "activation": "relu"},
    {"inputs": ["places", "rules", "turn", "turn_order"]},
]


@pytest.fixture
def unfinished(played_positions):
    def positions(players, rules="classic"):
        arrays = played_positions(players, rules, games=6, steps=900)
        rows = zip(arrays["pieces"], arrays["turn"], strict=True)
        goes_on = [not ludo_rl.Position(pieces, turn, rules=rules).is_over for pieces, turn in rows]
        return {name: array[goes_on] for name, array in arrays.items()}

    return positions


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(
    ("players", "rules"),
    [(2, "classic"), (3, "classic"), (4, {"pieces": 2, "play_on": True}), (3, GERMAN_PLACES), (4, {"teams": True})],
)
def test_the_module_and_its_evaluator_agree(design, players, rules, unfinished):
    network = ludo_rl.torch.Network(ludo_rl.describe(players, **design), players=players, rules=rules)
    torch.manual_seed(0)
    with torch.no_grad():
        for parameter in network.parameters():
            parameter += 0.08 * torch.randn_like(parameter)
    arrays = unfinished(players, rules)
    chances = network(**arrays).softmax(1).detach().numpy() * (1 + network.rules.get("teams", False))
    assert chances.std(axis=0).min() > 0.002
    assert network.evaluator(rounded=False).evaluate(**arrays) == pytest.approx(chances, abs=1e-4)
    assert network.evaluator().evaluate(**arrays) == pytest.approx(chances, abs=0.01)


def test_a_shipped_network_goes_through_pytorch_to_a_file_and_to_onnx(tmp_path, unfinished):
    import onnxruntime

    net, arrays = ludo_rl.load("net", 4), unfinished(4)
    network = pickle.loads(pickle.dumps(copy.deepcopy(ludo_rl.torch.Network.from_evaluator(net))))
    network.export(tmp_path / "a.safetensors")
    network.export(tmp_path / "a.onnx")
    assert ludo_rl.load(tmp_path / "a.safetensors").version == net.version
    chances = onnxruntime.InferenceSession(tmp_path / "a.onnx").run(["win"], arrays)[0]
    assert network(*map(torch.from_numpy, arrays.values())).softmax(1).detach().numpy() == pytest.approx(
        chances, abs=1e-4
    )


def test_wrong_input_changes_nothing():
    network = ludo_rl.torch.Network()
    before = network.evaluator().version
    weights = network.evaluator().weights()
    with pytest.raises(ValueError, match=r"output\.bias must have shape"):
        network.load_weights({name: 0 * array for name, array in weights.items()} | {"output.bias": [0.0]})
    with pytest.raises(ValueError, match="plays 2 players, not 3"):
        network([[[0, 1, 2, 3]] * 3])
    assert network.evaluator().version == before


def test_the_vec_env_agrees_with_stable_baselines_own():
    from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
    from stable_baselines3.common.vec_env import DummyVecEnv

    options = {"rules": {"pieces": 2}, "observation": "moves", "max_steps": 6}
    ours, theirs = ludo_rl.sb3.VecEnv(5, **options), DummyVecEnv([lambda: ludo_rl.Env(**options)] * 5)
    assert ours.seed(3) == theirs.seed(3) and is_masking_supported(ours)
    assert np.array_equal(ours.reset(), theirs.reset())
    endings = set()
    for _ in range(300):
        masks = get_action_masks(ours)
        assert np.array_equal(masks, get_action_masks(theirs))
        (*found, infos), (*expected, their_infos) = ours.step(masks.argmax(axis=1)), theirs.step(masks.argmax(axis=1))
        assert all(map(np.array_equal, found, expected))
        for game in np.flatnonzero(found[2]):
            endings.add(infos[game]["TimeLimit.truncated"])
            for key in ("terminal_observation", "TimeLimit.truncated"):
                assert np.array_equal(infos[game][key], their_infos[game][key])
    assert endings == {True, False}


@pytest.mark.parametrize("options", [{}, {"mask_in_observation": True}, {"observation": "network"}], ids=str)
def test_stable_baselines3s_wrappers_keep_what_they_work_out(options):
    from stable_baselines3 import PPO
    from stable_baselines3.common import vec_env

    envs = ludo_rl.sb3.VecEnv(8, illegal_action="random", max_steps=20, **options)
    wrapped = vec_env.VecNormalize(vec_env.VecCheckNan(vec_env.VecFrameStack(vec_env.VecMonitor(envs), 2)))
    model = PPO(
        "MultiInputPolicy" if "mask_in_observation" in options else "MlpPolicy", wrapped, n_steps=32, device="cpu"
    )
    stored = model.learn(256).rollout_buffer.observations
    stored = stored["observation"] if isinstance(stored, dict) else stored
    assert stored.dtype == np.float32 and (stored != stored.round()).any() and model.ep_info_buffer


def test_stable_baselines3_renders_and_checks(capsys):
    from stable_baselines3.common.env_checker import check_env

    def rendered(mode):
        envs = ludo_rl.sb3.VecEnv(2, render_mode=mode)
        envs.reset()
        capsys.readouterr()
        return envs.render()

    assert rendered("rgb_array").shape == (960, 480, 3)
    assert all("roll: " in frame for frame in rendered("ansi"))
    assert rendered("human") is None and capsys.readouterr().out.count("roll: ") == 2
    for options in ({}, {"rules": "german", "skip_forced": False}, {"mask_in_observation": True}):
        check_env(ludo_rl.Env(**options), warn=False)


def test_plain_ppo_runs_without_masks():
    from stable_baselines3 import PPO

    envs = ludo_rl.sb3.VecEnv(8, observation="moves", mask_in_observation=True, illegal_action="random")
    assert PPO("MultiInputPolicy", envs, n_steps=64, n_epochs=1, device="cpu").learn(1024).num_timesteps == 1024


@pytest.mark.parametrize("is_vector", [True, False])
def test_a_torchrl_collector_gathers_legal_moves_and_rewards(is_vector):
    from torchrl.collectors import Collector
    from torchrl.envs import GymWrapper, SerialEnv

    def first_legal(step):
        return step.set("action", step["action_mask"].int().argmax(-1))

    def wrapped(env):
        return GymWrapper(env, categorical_action_encoding=True)

    # TorchRL's wrapper begins with a trial step that ignores the mask.
    options = {"observation": "moves", "illegal_action": "random"}
    if is_vector:
        env = wrapped(gymnasium.make_vec("Ludo-v0", 16, autoreset_mode="SameStep", **options))
    else:
        env = SerialEnv(4, lambda: wrapped(gymnasium.make("Ludo-v0", mask_in_observation=True, **options)))
    collector = Collector(env, first_legal, frames_per_batch=800, total_frames=1600, trust_policy=True)
    steps = torch.cat([batch.clone() for batch in collector], dim=1)
    collector.shutdown()
    rewards = steps["next", "reward"][steps["next", "done"]]
    assert steps["action_mask"].gather(-1, steps["action"][..., None]).all()
    assert len(rewards) > 30 and set(rewards.tolist()) == {-1, 1}


@pytest.mark.parametrize(("example", "steps", "least"), [("ppo.py", 300_000, 70), ("maskable_ppo.py", 300_000, 60)])
def test_an_example_learns_to_beat_beginner(example, steps, least, root):
    words = [sys.executable, root / "python/examples" / example, "--steps", str(steps), "--games", "400"]
    printed = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    assert float(re.search(r"beginner +([\d.]+)%", printed)[1]) > least
