"""Parchís against the real glParchis."""

import random
import runpy
from collections import Counter
from pathlib import Path

import pytest

from ludo_rl import Position

Table = runpy.run_path(Path(__file__).parents[1] / "examples/glparchis_player.py")["Table"]

FULL_SQUARE = "lands on a full square"
BONUS_OPENS = "a bonus must open a barrier"
SPARED = "a third six spares a piece"


def other_moves(table, position, ours):
    """Which of glParchis's own ways gives it other legal moves than ours."""
    theirs = table.movable()
    if table.mover.hayDosJugadoresDistintosEnRuta1() and any(map(table.overfills, theirs)):
        return FULL_SQUARE
    own = position.pieces[position.turn]
    in_barriers = [piece for piece in ours if own.count(own[piece]) == 2]
    if position.bonus and position.sixes and theirs == in_barriers:
        return BONUS_OPENS
    return "different"


def compare(players, rolls, play=Position.play):
    """Plays at random on both boards, and counts each roll as the same, as one of its own ways, or as different."""
    chance = random.Random(players)
    counts = Counter()
    table = None
    while counts.total() < rolls:
        if table is None or table.is_over:
            table, position = Table(players), Position([[-1] * 4] * players, rules="parchis")
        roll = table.throw(chance.randint(1, 6))
        ours, theirs = position.movable(roll), table.movable()
        verdict = "same" if ours == theirs else other_moves(table, position, ours)
        shared = [piece for piece in ours if piece in theirs]
        if verdict != "same" and not shared:
            counts[verdict] += 1
            table = None
            continue

        is_third_six = table.is_third_six()
        last_moved = table.mover.LastFichaMovida
        is_stuck = is_third_six and last_moved and not last_moved.estaAutorizadaAMover()[0]
        piece = chance.choice(shared) if shared else None
        table.play(piece)
        before, position = position, play(position, roll, piece)
        if table.is_over:
            agrees = position.is_over and (position.pieces, position.turn) == (table.steps(), table.turn)
        else:
            agrees = position == table.position()
        if not agrees:
            verdict = SPARED if is_stuck and table.steps() == before.pieces else "different"
            position = None if table.is_over else table.position()
        elif verdict == "same" and (is_third_six or roll > 6):
            verdict = "same third six" if is_third_six else f"same bonus of {roll}"
        counts[verdict] += 1
    return counts


@pytest.mark.parametrize("players", [2, 3, 4, 6])
def test_parchis_is_glparchis_but_for_three_of_its_ways(players):
    counts = compare(players, 15_000)
    assert counts["different"] == 0, counts
    assert counts[FULL_SQUARE] + counts[BONUS_OPENS] + counts[SPARED] < 0.005 * counts.total(), counts
    assert min(counts["same third six"], counts["same bonus of 10"], counts["same bonus of 20"]) > 10, counts


def test_a_game_without_bonuses_is_not():
    def play_without_bonus(position, roll, piece):
        after = position.play(roll, piece)
        return Position(after.pieces, after.turn, rules="parchis") if after.bonus else after

    assert compare(4, 2000, play_without_bonus)["different"] > 10
