"""An outside bot: ludo match "cmd:python3 eval/examples/bot.py" medium"""

import json
import sys


def choose(pieces: list[list[int]], turn: int, roll: int, movable: list[int]) -> int:
    """Capture if it can, else enter, else move the piece that has come furthest."""
    spacing = 26 if len(pieces) == 2 else 13
    enemies = {
        (seat * spacing + step) % 52
        for seat, side in enumerate(pieces)
        for step in side
        if seat != turn and 0 <= step <= 50
    }

    def worth(piece: int) -> tuple[bool, bool, int]:
        step = pieces[turn][piece]
        target = 0 if step < 0 else step + roll
        return target <= 50 and (turn * spacing + target) % 52 in enemies, step < 0, step

    return max(movable, key=worth)


for line in sys.stdin:
    request = json.loads(line)
    position = request["position"]
    piece = choose(position["pieces"], position["turn"], request["roll"], request["movable"])
    print(json.dumps({"piece": piece}), flush=True)
