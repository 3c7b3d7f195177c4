"""Trains sb3-contrib's MaskablePPO against Medium, and benchmarks it against the five levels.

pip install sb3-contrib
python python/examples/maskable_ppo.py --steps 3000000
"""

import argparse
import time

import torch
from sb3_contrib import MaskablePPO

import ludo_rl.sb3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--steps", type=int, default=3_000_000, help="choices to learn from")
    parser.add_argument("--games", type=int, default=10_000, help="games against each level")
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    envs = ludo_rl.sb3.VecEnv(256, opponent="medium", observation="moves", threads=1)
    settings = {
        "n_steps": 64,
        "batch_size": 1024,
        "n_epochs": 3,
        "gamma": 1.0,
        "gae_lambda": 0.7,
        "learning_rate": 1e-3,
    }
    model = MaskablePPO("MlpPolicy", envs, seed=0, device="cpu", **settings)
    began = time.process_time()
    model.learn(arguments.steps)
    print(f"{arguments.steps} steps in {time.process_time() - began:.0f} CPU-seconds")

    policy = ludo_rl.Policy(
        lambda observations, masks: model.predict(observations, action_masks=masks, deterministic=True)[0],
        observation="moves",
    )
    for report in ludo_rl.benchmark(policy, arguments.games, seed=2027):
        low, high = report["interval"]
        print(
            f"v {report['opponent']:<8} {report['win_rate']:.1%} ({low:.1%} to {high:.1%}) of {report['games']} games"
        )


if __name__ == "__main__":
    main()
