"""Masked PPO in one file. It learns against Medium on observation="moves", and is benchmarked against the five levels.

pip install torch
python python/examples/ppo.py --seed 1
"""

import argparse
import time
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

import ludo_rl

ENVS = 512
ROLLOUT_STEPS = 32
EPOCHS = 3
MINIBATCH_SIZE = 1024
LEARNING_RATE = 3e-3
# A game has one reward, at its end, and nothing is discounted. A short trace leans on the critic, not on later dice.
GAE_LAMBDA = 0.6
CLIP = 0.2
ENTROPY_WEIGHT = 0.003
VALUE_WEIGHT = 0.5
MAX_GRADIENT_NORM = 0.5
WIDTH = 48


class ActorCritic(nn.Module):  # type: ignore[misc, unused-ignore]
    """One small network scores each piece's move, so what it learns about one piece holds for all four."""

    def __init__(self) -> None:
        super().__init__()
        self.move = nn.Sequential(
            nn.Linear(len(ludo_rl.MOVE_FEATURES), WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()
        )
        self.actor = nn.Linear(WIDTH, 1)
        self.critic = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1))

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """The log-probability of each piece, and the position's value."""
        moves = self.move(4 * observations - 1)
        logits = self.actor(moves).squeeze(2).masked_fill(~masks, -1e9)
        mean_move = (moves * masks[..., None]).sum(1) / masks.sum(1, keepdim=True)
        return logits.log_softmax(1), self.critic(mean_move).squeeze(1)


class Rollout(NamedTuple):
    observations: Tensor
    masks: Tensor
    actions: Tensor
    log_probabilities: Tensor
    advantages: Tensor
    returns: Tensor


@torch.no_grad()  # type: ignore[untyped-decorator, unused-ignore]
def collect(model: ActorCritic, envs: ludo_rl.VectorEnv, observations: Tensor) -> tuple[Rollout, Tensor]:
    """Plays on from `observations`, and returns the rollout with the observations after it."""
    steps = []
    for _ in range(ROLLOUT_STEPS):
        masks = torch.from_numpy(envs.action_masks())
        log_policy, values = model(observations, masks)
        actions = torch.multinomial(log_policy.exp(), 1)
        following, rewards, terminated, _, _ = envs.step(actions.squeeze(1).numpy())
        outcome = torch.from_numpy(rewards).float(), torch.from_numpy(terminated)
        steps.append((observations, masks, actions, log_policy.gather(1, actions).squeeze(1), values, *outcome))
        observations = torch.from_numpy(following)
    *played, values, rewards, terminated = map(torch.stack, zip(*steps, strict=True))

    advantages = torch.zeros_like(values)
    advantage = torch.zeros(ENVS)
    _, next_value = model(observations, torch.from_numpy(envs.action_masks()))
    for step in reversed(range(ROLLOUT_STEPS)):
        goes_on = ~terminated[step]
        error = rewards[step] + goes_on * next_value - values[step]
        advantage = error + GAE_LAMBDA * goes_on * advantage
        advantages[step] = advantage
        next_value = values[step]
    columns = (*played, advantages, advantages + values)
    return Rollout(*(column.flatten(0, 1) for column in columns)), observations


def update(model: ActorCritic, optimiser: torch.optim.Optimizer, rollout: Rollout) -> None:
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(rollout.actions)).split(MINIBATCH_SIZE):
            batch = Rollout(*(column[rows] for column in rollout))
            log_policy, values = model(batch.observations, batch.masks)
            ratios = (log_policy.gather(1, batch.actions).squeeze(1) - batch.log_probabilities).exp()
            advantages = (batch.advantages - batch.advantages.mean()) / batch.advantages.std()
            policy_loss = -torch.min(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages).mean()
            value_loss = (values - batch.returns).square().mean()
            entropy = -(log_policy.exp() * log_policy).sum(1).mean()

            optimiser.zero_grad()
            (policy_loss + VALUE_WEIGHT * value_loss - ENTROPY_WEIGHT * entropy).backward()
            nn.utils.clip_grad_norm_(model.parameters(), MAX_GRADIENT_NORM)
            optimiser.step()


def train(steps: int, seed: int) -> ActorCritic:
    torch.manual_seed(seed)
    model = ActorCritic()
    optimiser = torch.optim.Adam(model.parameters())
    envs = ludo_rl.VectorEnv(ENVS, opponent="medium", observation="moves", autoreset_mode="SameStep", threads=1)
    # Game i gets this seed plus i, so runs are kept far apart.
    observations = torch.from_numpy(envs.reset(seed=seed << 32)[0])
    updates = max(steps // (ENVS * ROLLOUT_STEPS), 1)
    for done in range(updates):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / updates)
        rollout, observations = collect(model, envs, observations)
        update(model, optimiser, rollout)
    return model


def greedy(model: ActorCritic) -> ludo_rl.Policy:
    def choose(observations: NDArray[np.float32], masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        with torch.no_grad():
            log_policy, _ = model(torch.from_numpy(observations), torch.from_numpy(masks))
        return np.asarray(log_policy.argmax(1).numpy())

    return ludo_rl.Policy(choose, observation="moves", name="ppo")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--steps", type=int, default=3_000_000, help="the most choices to learn from")
    parser.add_argument("--seed", type=int, default=1, help="feeds the first weights and the training games")
    parser.add_argument("--games", type=int, default=10_000, help="games against each level")
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    began = time.process_time()
    model = train(arguments.steps, arguments.seed)
    print(f"Trained in {time.process_time() - began:.0f} CPU-seconds")
    for report in ludo_rl.benchmark(greedy(model), arguments.games, seed=2027):
        low, high = report["interval"]
        print(f"v {report['opponent']:<8} {report['win_rate']:.1%} ({low:.1%} to {high:.1%}) of {report['games']}")


if __name__ == "__main__":
    main()
