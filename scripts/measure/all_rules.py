"""Prints the model card's tables for other rules: python scripts/measure/all_rules.py [presets] [fits] [boards]"""

import argparse
import random
import tempfile
from collections.abc import Callable
from typing import Any

import ludo_rl

SEED = 2027
GAMES = 960
# A game that is won with one piece is short and nearly all luck.
SPRINT_GAMES = 9600
# Two networks play each other sooner than either plays Expert.
NETWORK_GAMES = 2400
FIT_GAMES = 20_000
DRAWS = 10

Rules = dict[str, Any]


def drawn(chance: random.Random, fixed: Rules, players: int) -> Rules:
    """Playable rules with three or four pieces. Each other option is drawn on its own, and a clash draws all again."""
    while True:
        rules = {option["name"]: chance.choice(option["values"]) for option in ludo_rl.RULE_OPTIONS}
        rules |= {"pieces": chance.randint(3, 4)} | fixed
        try:
            ludo_rl.match("random", "random", players, players=players, rules=rules, unmirrored=True, progress=False)
        except ValueError:
            continue
        return rules


def wins(agent: str, opponent: str, games: int, rules: Rules, players: int) -> str:
    """The luck-adjusted win rate and its margin, in percent."""
    report = ludo_rl.match(
        agent, opponent, games, players=players, rules=rules, seed=SEED, luck_adjusted=True, progress=False
    )
    low, high = report["luck_adjusted"]["interval"]
    return f"{100 * report['luck_adjusted']['win_rate']:.1f} ±{50 * (high - low):.1f}"


def label(rules: Rules) -> str:
    classic = {option["name"]: option["classic"] for option in ludo_rl.RULE_OPTIONS}
    changed = [(name, value) for name, value in rules.items() if value != classic[name]]
    return ", ".join(name if value is True else f"{name}={value}" for name, value in changed)


def presets() -> None:
    """net against Expert on every preset."""
    print("| against Expert | 2 players | 3 | 4 | teams |\n|---|---|---|---|---|")
    for name, rules in ludo_rl.PRESETS.items():
        games = SPRINT_GAMES if rules.get("pieces_to_win") == 1 else GAMES
        cells = [wins("net@1", "expert", games, rules, players) for players in (2, 3, 4)]
        cells.append("" if name == "parchis" else wins("net@1", "expert", games, rules | {"teams": True}, 4))
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


def fits() -> None:
    """What a short fit to one set of house rules gains on net."""
    print("| rules | players | even share | the fit against `net` |\n|---|---|---|---|")
    chance = random.Random(SEED)
    for board in ["ludo", "ludo", "ludo", "danish", "german"] * (DRAWS // 5):
        players = chance.randint(2, 4)
        rules = drawn(chance, {"board": board, "arm_length": 6, "skipped": 1}, players)
        with tempfile.TemporaryDirectory() as run:
            ludo_rl.train(
                run, init="net", rules=rules, players=players, games=FIT_GAMES, monitor_games=0, progress=False
            )
            result = wins(f"{run}@1", "net@1", NETWORK_GAMES, rules, players)
        print(f"| {label(rules)} | {players} | {50 if rules['teams'] else 100 / players:.3g} | {result} |", flush=True)


def boards() -> None:
    """The default run against Expert, on boards that net does not play."""
    print("| rules | the default run against Expert |\n|---|---|")
    chance = random.Random(SEED)
    sizes = [(length, skipped) for length in range(3, 9) for skipped in range(min(length, 5))]
    sizes.remove((6, 1))
    for length, skipped in chance.sample(sizes, DRAWS):
        rules = drawn(chance, {"board": "ludo", "arm_length": length, "skipped": skipped}, 2)
        with tempfile.TemporaryDirectory() as run:
            # The monitor changes nothing that is learnt.
            ludo_rl.train(run, rules=rules, players=2, monitor_games=0, progress=False)
            print(f"| {label(rules)} | {wins(f'{run}@1', 'expert', GAMES, rules, 2)} |", flush=True)


TABLES: dict[str, Callable[[], None]] = {"presets": presets, "fits": fits, "boards": boards}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"of {', '.join(TABLES)}; the default is all")
    names = parser.parse_args().tables or list(TABLES)
    if unknown := set(names) - set(TABLES):
        parser.error(f"there is no table {unknown.pop()}")
    for name in names:
        TABLES[name]()


if __name__ == "__main__":
    main()
