"""Positions, singly and as arrays."""

import json
import weakref
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ludo_rl import _native
from ludo_rl._arguments import Rules, integers, to_json, whole

__all__ = ["PRESETS", "RULE_OPTIONS", "Position", "Positions", "Rules", "step_at"]

_CHOICES = json.loads(_native.rule_choices())
RULE_OPTIONS: list[dict[str, Any]] = _CHOICES["options"]
"""Each rule option's `name`, `meaning` and `values`."""
PRESETS: dict[str, dict[str, Any]] = _CHOICES["presets"]
"""Each preset's options, so that `PRESETS["german"] | {"three_tries": False}` changes one."""

Numbers: TypeAlias = NDArray[np.int32]


class _Unpacked(NamedTuple):
    pieces: Numbers
    """`[positions, players, pieces]`: -1 yard, 0 to 50 track, 51 to 55 column, 56 home.

    On the German board the track is 0 to 39, and the goal 40 to 43.
    """
    turn: Numbers
    sixes: Numbers


class Positions(_Unpacked):
    """Many positions of one game, by seat, with all their state and their rules. Pass it whole.

    It also unpacks into `pieces, turn, sixes`, as an exported ONNX graph takes them.
    """

    tries: Numbers | None = None
    """Each mover's tries so far, which are 0 without `three_tries`. None if they are not known."""
    rules: Rules | None = None

    def __new__(
        cls, pieces: Numbers, turn: Numbers, sixes: Numbers, tries: Numbers | None = None, rules: Rules | None = None
    ) -> "Positions":
        positions = super().__new__(cls, pieces, turn, sixes)
        positions.tries = tries
        positions.rules = rules
        remember_rules(pieces, rules)
        return positions

    def take(self, rows: ArrayLike | slice) -> "Positions":
        """Some of the positions: by their indices, by a mask, or a slice."""
        chosen: Any = rows if isinstance(rows, slice) or np.ndim(rows) else [rows]
        tries = None if self.tries is None else self.tries[chosen]
        return Positions(self.pieces[chosen], self.turn[chosen], self.sixes[chosen], tries, self.rules)

    def _replace(self, **changes: Any) -> "Positions":
        whole: dict[str, Any] = self._asdict() | {"tries": self.tries, "rules": self.rules}
        return Positions(**whole | changes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Positions, (*self, self.tries, self.rules)


_made_under: dict[int, Rules] = {}


def remember_rules(pieces: object, rules: Rules | None) -> None:
    """Steps could be of any rules, so an array that has been unpacked is still known by its `id` while it lives."""
    if isinstance(pieces, np.ndarray) and rules is not None and id(pieces) not in _made_under:
        _made_under[id(pieces)] = rules
        weakref.finalize(pieces, _made_under.pop, id(pieces), None)


def rules_of(pieces: object) -> Rules | None:
    """The rules that this package made an array under, or the array that it is a view of."""
    return _made_under.get(id(pieces), _made_under.get(id(getattr(pieces, "base", None))))


class Position:
    """A legal position, before the side to move rolls. It cannot be changed, and shows as a picture in Jupyter."""

    def __init__(
        self, pieces: ArrayLike, turn: int = 0, sixes: int = 0, rules: Rules = "classic", tries: int = 0
    ) -> None:
        steps = integers(pieces, "pieces")
        if steps.ndim != 2:
            raise ValueError(f"pieces must have shape (players, pieces), not {steps.shape}")
        turn, sixes = whole(turn, "turn", 0, 3), whole(sixes, "sixes", 0, 2)
        options = _native.resolve_rules(to_json(rules))
        self._board = _native.Board(steps.tolist(), turn, sixes, options, whole(tries, "tries", 0, 2))

    @classmethod
    def _of(cls, board: _native.Board) -> "Position":
        position = cls.__new__(cls)
        position._board = board
        return position

    @property
    def pieces(self) -> list[list[int]]:
        """The steps of each seat's pieces."""
        return self._board.parts()[0]

    @property
    def turn(self) -> int:
        """The seat to roll; once the game is over, the seat that ended it."""
        return self._board.parts()[1]

    @property
    def sixes(self) -> int:
        """The mover's sixes in a row."""
        return self._board.parts()[2]

    @property
    def tries(self) -> int:
        """The mover's tries so far, under `three_tries`."""
        return self._board.parts()[4]

    @property
    def moving_side(self) -> int:
        """The seat whose pieces the roll moves: `turn`, or in a team game its partner once it has finished."""
        return self._board.moving_side()

    @property
    def rules(self) -> dict[str, Any]:
        """The rule options, as files write them."""
        return dict(json.loads(self._board.parts()[3]))

    @property
    def is_over(self) -> bool:
        return self._board.is_over()

    def movable(self, roll: int) -> list[int]:
        """The pieces that can play `roll`."""
        return self._board.movable(whole(roll, "a roll", 1, 6))

    def play(self, roll: int, piece: int | None) -> "Position":
        """The position after `piece` plays `roll`, or after the roll passes if `piece` is None."""
        return self._of(self._move(roll, piece)[0])

    def captures(self, roll: int, piece: int) -> list[tuple[int, int]]:
        """The seat and index of each piece that this move sends to its yard."""
        return self._move(roll, piece)[1]

    def svg(self) -> str:
        return self._board.svg()

    def pixels(self) -> NDArray[np.uint8]:
        """The board as `[480, 480, 3]` RGB."""
        return self._board.pixels()

    def _move(self, roll: int, piece: int | None) -> tuple[_native.Board, list[tuple[int, int]]]:
        return self._board.play(whole(roll, "a roll", 1, 6), None if piece is None else whole(piece, "a piece", 0, 3))

    def _repr_svg_(self) -> str:
        return self.svg()

    def __str__(self) -> str:
        return self._board.text()

    def __repr__(self) -> str:
        tries = f", tries={self.tries}" if self.tries else ""
        preset = next((name for name, options in PRESETS.items() if options == self.rules), None)
        rules = "" if preset == "classic" else f", rules={preset or self.rules!r}"
        return f"Position({self.pieces}, turn={self.turn}, sixes={self.sixes}{rules}{tries})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and self._board.parts() == other._board.parts()

    def __hash__(self) -> int:
        return hash(str(self._board.parts()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Position, (self.pieces, self.turn, self.sixes, self.rules, self.tries)


def step_at(square: int, start_square: int, *, reversed: bool = False, rules: Rules = "classic") -> int:
    """The step of a piece on `square` of another program's ring, where its side enters on `start_square`.

    The numbers may begin anywhere. They rise in the direction of play, unless they are `reversed`.
    """
    square, start_square = (whole(number, "a square", -(2**31), 2**31 - 1) for number in (square, start_square))
    return _native.step_at(square, start_square, bool(reversed), _native.resolve_rules(to_json(rules)))
