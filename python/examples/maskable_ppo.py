"""Trains sb3-contrib's MaskablePPO against Medium, and benchmarks it against the five levels.

pip install sb3-contrib
python python/examples/maskable_ppo.py --steps 1000000
"""

import argparse
import time

import gymnasium
import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

import ludo_rl

PLACES, FACES = np.eye(58, dtype=np.float32), np.eye(7, dtype=np.float32)


def encode(observations: NDArray[np.int8]) -> NDArray[np.float32]:
    """Each piece's step as one-hot and as progress, and the roll. An action is an index, so pieces keep theirs."""
    steps, rolls = observations[..., :-2], observations[..., -2]
    one_hot = PLACES[steps + 1].reshape(*rolls.shape, -1)
    return np.concatenate([one_hot, steps / 28 - 1, FACES[rolls]], axis=-1, dtype=np.float32)


def make_env() -> gymnasium.Env[NDArray[np.float32], np.int64]:
    env = ludo_rl.Env(opponent="medium")
    space = gymnasium.spaces.Box(-2, 2, encode(env.reset()[0]).shape)
    return gymnasium.wrappers.TransformObservation(env, encode, space)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--steps", type=int, default=1_000_000, help="choices to learn from")
    parser.add_argument("--games", type=int, default=10_000, help="games against each level")
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    envs = make_vec_env(make_env, n_envs=64, seed=0)
    model = MaskablePPO("MlpPolicy", envs, n_steps=128, batch_size=1024, n_epochs=4, gamma=1.0, seed=0, device="cpu")
    began = time.process_time()
    model.learn(arguments.steps)
    print(f"{arguments.steps} steps in {time.process_time() - began:.0f} CPU-seconds")

    policy = ludo_rl.Policy(lambda rows, masks: model.predict(encode(rows), action_masks=masks, deterministic=True)[0])
    for report in ludo_rl.benchmark(policy, arguments.games, seed=2027):
        low, high = report["interval"]
        print(
            f"v {report['opponent']:<8} {report['win_rate']:.1%} ({low:.1%} to {high:.1%}) of {report['games']} games"
        )


if __name__ == "__main__":
    main()
