"""Plays net@1 against Expert on every preset and on rules drawn at random: python scripts/measure/all_rules.py"""

import random
from collections.abc import Iterator
from typing import Any

import ludo_rl

GAMES = 960
# A game that is won with one piece is short and nearly all luck.
SPRINT_GAMES = 9600
RANDOM_SETS = 30
SEED = 2027


def drawn_games() -> Iterator[tuple[dict[str, Any], int]]:
    """Playable rules with three or four pieces. Each option is drawn on its own, and a clash draws all again."""
    chance = random.Random(SEED)
    for board in ["ludo", "ludo", "ludo", "danish", "german"] * (RANDOM_SETS // 5):
        players = chance.randint(2, 4)
        while True:
            rules = {option["name"]: chance.choice(option["values"]) for option in ludo_rl.RULE_OPTIONS}
            rules |= {"board": board, "pieces": chance.randint(3, 4)}
            try:
                ludo_rl.load("net", players, rules)
            except ValueError:
                continue
            yield rules, players
            break


def measure(rules: dict[str, Any], players: int) -> tuple[float, float, float]:
    """The win rate, its margin, and an even share, in percent."""
    games = SPRINT_GAMES if rules.get("pieces_to_win") == 1 else GAMES
    report = ludo_rl.match(
        "net@1", "expert", games, players=players, rules=rules, seed=SEED, luck_adjusted=True, progress=False
    )
    low, high = report["luck_adjusted"]["interval"]
    return 100 * report["luck_adjusted"]["win_rate"], 50 * (high - low), 50 if rules.get("teams") else 100 / players


def main() -> None:
    print("| against Expert | 2 players | 3 | 4 | teams |\n|---|---|---|---|---|")
    for name, rules in ludo_rl.PRESETS.items():
        results = [measure(rules, players) for players in (2, 3, 4)]
        if name != "parchis":
            results.append(measure(rules | {"teams": True}, 4))
        print(f"| `{name}` | {' | '.join(f'{rate:.1f} ±{margin:.1f}' for rate, margin, _ in results)} |", flush=True)
    for rules, players in drawn_games():
        rate, margin, even = measure(rules, players)
        changed = {key: value for key, value in rules.items() if value != ludo_rl.PRESETS["classic"].get(key, 0)}
        print(f"{rate - even:+.1f} ±{margin:.1f} with {players} players: {changed}", flush=True)


if __name__ == "__main__":
    main()
