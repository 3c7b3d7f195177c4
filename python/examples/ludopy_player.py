"""Plays the shipped network inside LUDOpy, against three random players.

pip install ludopy
python python/examples/ludopy_player.py --games 1000
"""

import argparse
import math
from typing import Any

import ludopy
import numpy as np

import ludo_rl

# LUDOpy gives extra tries only in the first round.
RULES = ludo_rl.PRESETS["danish"] | {"three_tries": False}
NET = ludo_rl.load("net", 4, RULES)


def choose(observation: Any, depth: int = 3) -> int:
    """The piece to move, for an observation of `ludopy.Game`. Its index of a square is our step plus one."""
    roll, movable, own, enemies, *_ = observation
    try:
        position = ludo_rl.Position(np.vstack([own, enemies]) - 1, rules=RULES)
    except ValueError:
        # Now and then its overshoot puts a piece on an enemy's square.
        return int(movable[0])
    chances = NET.move_values(position, int(roll), depth=depth)
    return int(max(movable, key=lambda piece: chances[piece] or 0.0))


def wins(own_seat: int, depth: int) -> bool:
    game = ludopy.Game()
    while game.get_winner_of_game() < 0:
        observation, seat = game.get_observation()
        movable = observation[1]
        if len(movable) < 2:
            game.answer_observation(movable[0] if len(movable) else -1)
        else:
            game.answer_observation(choose(observation, depth) if seat == own_seat else np.random.choice(movable))
    return bool(game.get_winner_of_game() == own_seat)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, default=10_000, help="the network takes each seat in turn")
    parser.add_argument("--depth", type=int, default=3, help="rolls searched")
    parser.add_argument("--seed", type=int, default=2027, help="feeds LUDOpy's die and the random players")
    arguments = parser.parse_args()

    np.random.seed(arguments.seed)
    rate = sum(wins(game % 4, arguments.depth) for game in range(arguments.games)) / arguments.games
    margin = 1.96 * math.sqrt(rate * (1 - rate) / arguments.games)
    print(f"won {rate:.1%} ±{100 * margin:.1f} of {arguments.games} games")


if __name__ == "__main__":
    main()
