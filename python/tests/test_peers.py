"""The rules against the real OpenSpiel and the real LUDOpy."""

import random
import re
import subprocess
import sys
from collections import Counter

import ludopy
import numpy as np
import pyspiel
import pytest

from ludo_rl import PRESETS, Position

PASS, ENTER, FIRST_STEP = 0, 1, 2
MAEDN = PRESETS["german"] | {"three_tries": False}


def turned(cell, quarters):
    return turned((cell[1], 10 - cell[0]), quarters - 1) if quarters else cell


QUARTER = [(4, 0), (4, 1), (4, 2), (4, 3), (4, 4), (3, 4), (2, 4), (1, 4), (0, 4), (0, 5)]
FIRST_PATH = [turned(cell, quarters) for quarters in range(4) for cell in QUARTER] + [(5, 1), (5, 2), (5, 3), (5, 4)]
# For each corner of OpenSpiel's printed board, the step that each of its cells is.
STEPS = [{turned(cell, corner): step for step, cell in enumerate(FIRST_PATH)} for corner in range(4)]


def printed_steps(state, corners):
    sides = [[] for _ in corners]
    for row, line in enumerate(str(state).splitlines()[:11]):
        for piece in re.finditer(r"\d", line):
            seat = int(piece[0]) - 1
            sides[seat].append(STEPS[corners[seat]].get((row, piece.start() // 2), -1))
    return [sorted(side) for side in sides]


def maedn_disagreement(rules, corners, rolls):
    """The first position in which a legal move, or what comes of one, differs."""
    game = pyspiel.load_game("maedn", {"players": len(corners), "twoPlayersOpposite": corners == [0, 2]})
    chance = random.Random(1)
    state = None
    for _ in range(rolls):
        if state is None or state.is_terminal():
            state, position = game.new_initial_state(), Position([[-1] * 4] * len(corners), rules=rules)
        roll = chance.randint(1, 6)
        state.apply_action(roll - 1)
        own = position.pieces[position.turn]
        pieces = {ENTER if own[piece] < 0 else FIRST_STEP + own[piece]: piece for piece in position.movable(roll)}
        ours = {action: position.play(roll, piece) for action, piece in (pieces or {PASS: None}).items()}
        if (state.current_player(), sorted(state.legal_actions())) != (position.turn, sorted(ours)):
            return position, roll
        for action, after in ours.items():
            theirs = state.child(action)
            winner = int(np.argmax(theirs.returns())) if theirs.is_terminal() else None
            expected = [sorted(side) for side in after.pieces], after.turn if after.is_over else None
            if (printed_steps(theirs, corners), winner) != expected:
                return position, roll
        action = chance.choice(state.legal_actions())
        state.apply_action(action)
        position = ours[action]
    return None


@pytest.mark.parametrize("corners", [[0, 2], [0, 1], [0, 1, 2], [0, 1, 2, 3]])
def test_german_without_tries_is_open_spiels_maedn(corners):
    assert maedn_disagreement(MAEDN | {"adjacent": corners == [0, 1]}, corners, 100_000) is None


@pytest.mark.parametrize("change", [{"three_tries": True}, {"must_enter": False}, {"adjacent": True}])
def test_other_rules_are_not(change):
    assert maedn_disagreement(MAEDN | change, [0, 2], 2000) is not None


def slip(sides, piece, roll):
    """Which of LUDOpy's known slips this move of the first side meets."""
    start = sides[0][piece]
    landing = 0 if start < 0 else start + roll
    if landing > 56:
        return "overshoot"
    for ahead, enemy in enumerate(sides[1:], 1):
        if start < 0 and enemy.count(52 - 13 * ahead) > 1:
            return "entering onto a pair"
        is_on_our_51 = landing == 51 and 51 - 13 * ahead in enemy
        if is_on_our_51 or (51 in enemy and landing in (13 * ahead - 1, 13 * ahead)):
            return "step 51"
    return None


def ludopy_result(sides, piece, roll):
    player = ludopy.player.Player()
    player.set_pieces(np.array(sides[0]) + 1)
    enemies = player.move_piece(piece, roll, np.array(sides[1:]) + 1)
    return (np.vstack([player.pieces, enemies]) - 1).tolist()


def compare_with_ludopy(rules, ghosts, rolls):
    """Counts each move as the same, as a known slip, or as different."""
    np.random.seed(1)
    counts = Counter()
    game = ludopy.Game(ghosts)
    for _ in range(rolls):
        if game.get_winner_of_game() >= 0:
            game.reset()
        (roll, movable, own, enemies, *_), seat = game.get_observation()
        is_first_round = game.round == 1
        sides = (np.vstack([own, enemies]) - 1).tolist()
        picked = np.random.choice(movable) if len(movable) else None
        game.answer_observation(picked)
        try:
            position = Position(sides, rules=rules)
        except ValueError as refusal:
            counts[
                "after an overshoot" if "both stand on" in str(refusal) and 50 in np.ravel(sides) else "different"
            ] += 1
            continue
        for piece in {*movable, *position.movable(roll)}:
            ours = position.play(roll, piece) if piece in position.movable(roll) else None
            theirs = ludopy_result(sides, piece, roll) if piece in movable else None
            if ours is None or ours.pieces != theirs:
                counts[slip(sides, piece, roll) or "different"] += 1
                continue
            counts["same"] += 1
            if piece == picked:
                keeps_turn = is_first_round or ours.is_over or (ours.turn == 0) == (game.current_player == seat)
                counts["different"] += not keeps_turn or ours.is_over != (game.get_winner_of_game() == seat)
    return counts


@pytest.mark.parametrize("ghosts", [[], [1, 3]])
def test_danish_is_ludopys_game_but_for_its_slips(ghosts):
    counts = compare_with_ludopy(PRESETS["danish"], ghosts, 100_000 if not ghosts else 20_000)
    assert counts["different"] == 0 and counts["same"] > 0.8 * counts.total() > 20_000, counts
    assert ghosts or min(counts[name] for name in ("overshoot", "step 51", "entering onto a pair")) > 0


def test_the_standard_board_is_not():
    assert compare_with_ludopy({"bounce": True, "blocks": "rebound"}, [], 2000)["different"] > 100


def test_the_example_beats_random_players_inside_ludopy(root):
    words = [sys.executable, root / "python/examples/ludopy_player.py", "--games", "100", "--depth", "1"]
    printed = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    assert float(re.search(r"won ([\d.]+)%", printed)[1]) > 65
