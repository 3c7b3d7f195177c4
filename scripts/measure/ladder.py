"""Prints the table of skill levels in docs/opponent.md: scripts/measure/ladder.py [GAMES]."""

import sys
from itertools import pairwise

import ludo_rl

SKILLS = [f"net:skill={level}" for level in range(1, 11)]
# The searches of three rolls take ten times as long.
SLOW = ("expert", SKILLS[-1])


def main() -> None:
    games = int(sys.argv[1]) if len(sys.argv) > 1 else 24_000
    ratings: dict[int, list[float]] = {players: [] for players in (2, 3, 4)}
    print("| agent | games | 2 players | 3 | 4 |\n|---|---|---|---|---|")
    for agent in [*SKILLS, *(level for level in ludo_rl.LEVELS if level != "medium")]:
        count = games // 4 if agent in SLOW else games
        cells = []
        for players, ladder in ratings.items():
            report = ludo_rl.match(agent, "medium", count, players=players, seed=2027, progress=False)
            cells.append(f"{report['elo']:+.0f} ±{report['elo_margin']:.0f} ({report['win_rate']:.1%})")
            ladder += [report["elo"]] if agent in SKILLS else []
        print(f"| `{agent}` | {count:,} | {' | '.join(cells)} |", flush=True)
    for players, ladder in ratings.items():
        steps = [higher - lower for lower, higher in pairwise(ladder)]
        print(f"{players} players: steps of {min(steps):.0f} to {max(steps):.0f}, mean {sum(steps) / len(steps):.0f}")


if __name__ == "__main__":
    main()
