"""Plays the shipped network inside glParchis, against its computer players.

pip install --no-deps glparchis
python python/examples/glparchis_player.py --games 1000
"""

import argparse
import contextlib
import functools
import importlib
import importlib.util
import io
import math
import random
import sys
import types
from typing import Any
from unittest import mock

import ludo_rl

# Which of its colours play, by the number of players. It has boards with four arms and with six.
COLOURS = {2: [0, 2], 3: [0, 1, 2], 4: [0, 1, 2, 3], 6: [0, 1, 2, 3, 4, 5]}


class Silent:
    """Stands in for a Qt object, which the rules use only to translate their messages."""

    def tr(self, message: str) -> str:
        return message


@functools.cache
def rules_module() -> Any:
    """The module that holds glParchis's rules, without its graphics and without its windows, which call a server."""
    installed = importlib.util.find_spec("glparchis")
    if installed is None:
        sys.exit("glParchis is not installed; run: pip install --no-deps glparchis")
    bare_package = types.ModuleType("glparchis")
    bare_package.__path__ = list(installed.submodule_search_locations or [])
    graphics = ["OpenGL.GL", "OpenGL.GLU", "PyQt6.QtGui", "PyQt6.QtWidgets", "PyQt6.QtMultimedia", "colorama"]
    stand_ins: dict[str, Any] = {name: mock.MagicMock() for name in graphics}
    stand_ins["PyQt6.QtCore"] = mock.MagicMock(QObject=Silent)
    with mock.patch.dict(sys.modules, stand_ins, glparchis=bare_package):
        module: Any = importlib.import_module("glparchis.libglparchis")
    module.Jugador.log = lambda *_: None
    # Its computer player would seed `random` from the clock before every choice.
    module.seed = lambda _: None
    return module


class Table:
    """One game of glParchis. It passes the turn as the program's window would, and asks the program all the rest."""

    def __init__(self, players: int, difficulty: int = 100) -> None:
        self.game = rules_module().Mem6() if players == 6 else rules_module().Mem4()
        self.game.difficulty = difficulty
        self.sides = [self.game.jugadores.arr[colour] for colour in COLOURS[players]]
        self.pieces = [list(side.fichas.arr) for side in self.sides]
        for side in self.game.jugadores.arr:
            side.plays = side in self.sides
        for piece in (piece for own in self.pieces for piece in own):
            piece.mover(0, controllastficha=False, startgame=True)
        self.game.jugadores.actual = self.sides[0]

    @property
    def mover(self) -> Any:
        return self.game.jugadores.actual

    @property
    def turn(self) -> int:
        return self.sides.index(self.mover)

    @property
    def bonus(self) -> int:
        return int(self.mover.movimientos_acumulados or 0)

    @property
    def is_over(self) -> bool:
        return bool(self.mover.HaGanado())

    def steps(self) -> list[list[int]]:
        """Its routes begin in the yard, so its index of a square is our step plus one."""
        return [[piece.posruta - 1 for piece in own] for own in self.pieces]

    def position(self) -> ludo_rl.Position:
        """The position before the next roll, or before the bonus that is due."""
        sixes = self.mover.tiradaturno.numThrows() if self.mover.tiradaturno.ultimoEsSeis() else 0
        last_moved = self.mover.LastFichaMovida
        return ludo_rl.Position(
            self.steps(),
            turn=self.turn,
            sixes=sixes,
            rules="parchis",
            bonus=self.bonus,
            last_moved=last_moved.number if sixes and last_moved else None,
            came_second=[self.second_on_start(side) for side in self.sides],  # type: ignore[arg-type]
        )

    def second_on_start(self, owner: Any) -> int | None:
        start = owner.ruta.squareFirst()
        visitors = {piece.jugador for _, piece in start.buzon_fichas()} - {owner}
        return self.sides.index(start.UltimaFichaEnLlegar.jugador) if len(visitors) == 2 else None

    def throw(self, face: int) -> int:
        """The number to play: the bonus if one is due, and otherwise `face`."""
        return self.bonus or int(self.mover.tirarDado(face))

    def is_third_six(self) -> bool:
        return bool(self.mover.tiradaturno.tresSeises())

    def movable(self) -> list[int]:
        if self.is_third_six():
            return []
        return [piece.number for piece in self.pieces[self.turn] if piece.estaAutorizadaAMover()[0]]

    def computer_choice(self) -> int:
        with contextlib.redirect_stdout(io.StringIO()):
            return int(self.mover.IASelectFicha().number)

    def play(self, number: int | None) -> None:
        """Moves the piece with that number, or passes."""
        if self.is_third_six():
            self.punish()
        elif number is not None and self.move_earns_bonus(self.pieces[self.turn][number]):
            return
        self.mover.movimientos_acumulados = None
        if self.is_third_six() or not self.mover.tiradaturno.ultimoEsSeis():
            self.game.jugadores.cambiarJugador()

    def move_earns_bonus(self, piece: Any) -> bool:
        landing = piece.posruta + piece.estaAutorizadaAMover()[1]
        with contextlib.redirect_stdout(io.StringIO()):
            if piece.come(self.game, landing) or piece.mete(landing):
                return True
        piece.mover(landing)
        return False

    def punish(self) -> None:
        piece = self.mover.LastFichaMovida
        if piece and not piece.casilla().rampallegada and piece.estaAutorizadaAMover()[0]:
            piece.mover(0)

    def overfills(self, number: int) -> bool:
        """Whether the move lands on a full square. The program sometimes allows that, and then loses a piece."""
        piece = self.pieces[self.turn][number]
        landing = piece.casilla(piece.posruta + piece.estaAutorizadaAMover()[1])
        return not piece.estaEnCasa() and landing.posicionLibreEnBuzon() == -1


def wins(table: Table, own_seat: int, agent: ludo_rl.Evaluator, depth: int) -> bool | None:
    """Whether the agent wins the game, or None if the program spoils it by overfilling a square."""
    while not table.is_over:
        position = table.position()
        roll = table.throw(random.randint(1, 6))
        movable = table.movable()
        if len(movable) < 2:
            choice = movable[0] if movable else None
        elif table.turn == own_seat:
            chances = agent.move_values(position, roll, depth=depth)
            choice = max(movable, key=lambda piece: chances[piece] or 0.0)
        else:
            choice = table.computer_choice()
        if choice is not None and table.overfills(choice):
            return None
        table.play(choice)
    return table.turn == own_seat


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--agent", default="net", help="a network, by its name or its file")
    parser.add_argument("--players", type=int, default=4, choices=COLOURS)
    parser.add_argument("--games", type=int, default=2000, help="the network takes each seat in turn")
    parser.add_argument("--depth", type=int, default=1, help="rolls searched")
    parser.add_argument("--difficulty", type=int, default=100, help="the program's own setting: 100 is its hardest")
    parser.add_argument("--seed", type=int, default=2027, help="feeds the die and the computer players")
    arguments = parser.parse_args()

    random.seed(arguments.seed)
    agent = ludo_rl.load(arguments.agent, arguments.players, "parchis")
    results = [
        wins(Table(arguments.players, arguments.difficulty), game % arguments.players, agent, arguments.depth)
        for game in range(arguments.games)
    ]
    spoilt = results.count(None)
    games = len(results) - spoilt
    rate = results.count(True) / games
    margin = 1.96 * math.sqrt(rate * (1 - rate) / games)
    print(f"won {rate:.1%} ±{100 * margin:.1f} of {games} games; glParchis overfilled a square in {spoilt} more")


if __name__ == "__main__":
    main()
