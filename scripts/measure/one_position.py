"""Times `evaluate` on one position beside `move_values`: python scripts/measure/one_position.py"""

import timeit
from collections.abc import Callable

from timing import medians

import ludo_rl

CALLS = 20_000


def microseconds(call: Callable[[], object]) -> Callable[[], float]:
    return lambda: 1e6 * timeit.timeit(call, number=CALLS) / CALLS


def main() -> None:
    net = ludo_rl.load("net").at(1)
    position = ludo_rl.Position([[-1, 8, 30, 56], [-1, -1, 1, 37]])
    calls = [lambda: net.evaluate(position), lambda: net.move_values(position, 3)]
    evaluating, valuing_moves = medians([microseconds(call) for call in calls])
    print(f"evaluate {evaluating:.2f} µs, move_values {valuing_moves:.2f} µs: {evaluating / valuing_moves:.2f} times")


if __name__ == "__main__":
    main()
