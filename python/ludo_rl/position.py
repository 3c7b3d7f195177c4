"""Positions, singly and as arrays."""

import functools
import json
import weakref
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ludo_rl import _native
from ludo_rl._arguments import Rules, integers, kind_of_game, roll_of, to_json, whole

__all__ = ["PRESETS", "RULE_OPTIONS", "Position", "Positions", "Rules", "step_at"]

_CHOICES = json.loads(_native.rule_choices())
RULE_OPTIONS: list[dict[str, Any]] = _CHOICES["options"]
"""Each rule option's `name`, `meaning`, `values` and `classic` value."""
PRESETS: dict[str, dict[str, Any]] = _CHOICES["presets"]
"""Each preset's options, so that `PRESETS["german"] | {"three_tries": False}` changes one."""

STATE: dict[str, dict[str, Any]] = {field["name"]: field for field in _CHOICES["state"]}
"""What a position can remember beside its pieces and its turn: numbers of the mover's, and of each seat."""

Numbers: TypeAlias = NDArray[np.int32]


def check_state_names(names: Iterable[str]) -> None:
    if unknown := [name for name in names if name not in STATE]:
        raise TypeError(f"unexpected argument {unknown[0]!r}; a position's state is {', '.join(STATE)}")


class _Unpacked(NamedTuple):
    pieces: Numbers
    """`[positions, players, pieces]`: -1 yard, 0 to 50 track, 51 to 55 column, 56 home.

    Other boards have other lengths.
    """
    turn: Numbers
    sixes: Numbers


class Positions(_Unpacked):
    """Many positions of one game, by seat, with all their state and their rules. Pass it whole.

    It also unpacks into `pieces, turn, sixes`. The rest of the state is there by name, such as `tries`: as
    `[positions]`, or `[positions, players]` if each seat has one. No piece or no seat is -1. Under rules without it
    it is as a game begins, and if it is not known it is None.
    """

    rules: Rules | None = None
    state: dict[str, Numbers]
    """What is known of the state beyond the sixes, by name."""

    def __new__(
        cls,
        pieces: Numbers,
        turn: Numbers,
        sixes: Numbers,
        tries: Numbers | None = None,
        rules: Rules | None = None,
        **state: Numbers | None,
    ) -> "Positions":
        check_state_names(state)
        positions = super().__new__(cls, pieces, turn, sixes)
        positions.state = {name: values for name, values in ({"tries": tries} | state).items() if values is not None}
        positions.rules = rules
        remember_rules(pieces, rules)
        return positions

    @classmethod
    def _of(cls, arrays: tuple[Numbers, Numbers, dict[str, Numbers]], rules: Rules) -> "Positions":
        pieces, turn, columns = arrays
        state = {name: columns[name] if field["is_per_seat"] else columns[name][:, 0] for name, field in STATE.items()}
        return cls(pieces, turn, rules=rules, **state)

    def __getattr__(self, name: str) -> Any:
        if name not in STATE:
            raise AttributeError(f"Positions have no {name}")
        return self.state.get(name)

    def take(self, rows: ArrayLike | slice) -> "Positions":
        """Some of the positions: by their indices, by a mask, or a slice."""
        chosen: Any = rows if isinstance(rows, slice) or np.ndim(rows) else [rows]
        return self._replace(**{name: values[chosen] for name, values in (self._asdict() | self.state).items()})

    def position(self, row: int) -> "Position":
        """One of them."""
        state: dict[str, Any] = {name: values[row] for name, values in self.state.items()}
        return Position(self.pieces[row], self.turn[row], self.sixes[row], self.rules or "classic", **state)

    def _replace(self, **changes: Any) -> "Positions":
        whole: dict[str, Any] = self._asdict() | self.state | {"rules": self.rules}
        return Positions(**whole | changes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Positions, (*self, None, self.rules), {"state": self.state}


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
    """A legal position, before the side to move rolls. It cannot be changed, and shows as a picture in Jupyter.

    Its state is given and read by name: `sixes`, `tries`, and whatever else the rules keep, such as `bonus`.
    """

    def __init__(
        self,
        pieces: ArrayLike,
        turn: int = 0,
        sixes: int = 0,
        rules: Rules = "classic",
        tries: int = 0,
        **state: ArrayLike | None,
    ) -> None:
        check_state_names(state)
        steps = integers(pieces, "pieces")
        if steps.ndim != 2:
            raise ValueError(f"pieces must have shape (players, pieces), not {steps.shape}")
        written: dict[str, object] = {"pieces": steps.tolist(), "turn": whole(turn, "turn", 0, 5)}
        for name, value in ({"sixes": sixes, "tries": tries} | state).items():
            field = STATE[name]
            if value is not None and field["is_per_seat"]:
                numbers = for_each_seat(value, name, steps.shape[:1])
                written[name] = (numbers != 0 if field["holds"] == "mark" else numbers).tolist()
            elif value is not None or field["holds"] == "count":
                written[name] = whole(value, name, field["lowest"], field["highest"])
        self._board = _native.Board(to_json(written), _native.resolve_rules(to_json(rules)))

    @classmethod
    def start(cls, players: int | None = None, rules: Rules | None = None, turn: int = 0) -> "Position":
        """The opening, with the seat `turn` to roll."""
        return cls._of(_native.Board.start(kind_of_game(rules, players), whole(turn, "turn", 0, 5)))

    @classmethod
    def _of(cls, board: _native.Board) -> "Position":
        position = cls.__new__(cls)
        position._board = board
        return position

    @functools.cached_property
    def _written(self) -> dict[str, Any]:
        """As files write it."""
        return dict(json.loads(self._board.parts()[0]))

    @property
    def pieces(self) -> list[list[int]]:
        """The steps of each seat's pieces."""
        return [list(side) for side in self._written["pieces"]]

    @property
    def turn(self) -> int:
        """The seat to roll; once the game is over, the seat that ended it."""
        return int(self._written["turn"])

    @property
    def sixes(self) -> int:
        """The mover's sixes in a row."""
        return int(self._written["sixes"])

    def __getattr__(self, name: str) -> Any:
        if name not in STATE:
            raise AttributeError(f"a Position has no {name}")
        at_first = {"mark": False, "piece": None, "seat": None}.get(STATE[name]["holds"], 0)
        if STATE[name]["is_per_seat"]:
            return list(self._written.get(name, [at_first] * len(self.pieces)))
        return self._written.get(name, at_first)

    def __dir__(self) -> Iterable[str]:
        return {*super().__dir__(), *STATE}

    @property
    def moving_side(self) -> int:
        """The seat whose pieces the roll moves: `turn`, or in a team game its partner once it has finished."""
        return self._board.moving_side()

    @property
    def rules(self) -> dict[str, Any]:
        """The rule options, as files write them."""
        return dict(json.loads(self._board.parts()[1]))

    @property
    def is_over(self) -> bool:
        return self._board.is_over()

    def movable(self, roll: int) -> list[int]:
        """The pieces that can play `roll`."""
        return self._board.movable(roll_of(roll))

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
        return self._board.play(roll_of(roll), None if piece is None else whole(piece, "a piece", 0, 3))

    def _repr_svg_(self) -> str:
        return self.svg()

    def __str__(self) -> str:
        return self._board.text()

    def __repr__(self) -> str:
        further = {name: value for name, value in self._written.items() if name not in _Unpacked._fields}
        state = "".join(f", {name}={value}" for name, value in further.items() if value or _is_a_piece(name, value))
        preset = next((name for name, options in PRESETS.items() if options == self.rules), None)
        rules = "" if preset == "classic" else f", rules={preset or self.rules!r}"
        return f"Position({self.pieces}, turn={self.turn}, sixes={self.sixes}{rules}{state})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and self._board.parts() == other._board.parts()

    def __hash__(self) -> int:
        return hash(self._board.parts())

    def __deepcopy__(self, memo: dict[int, Any]) -> "Position":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _read_position, self._board.parts()


def checked(position: Position) -> Position:
    if not isinstance(position, Position):
        raise TypeError(f"position is a Position, not {type(position).__name__}")
    return position


def _read_position(written: str, rules: str) -> Position:
    return Position._of(_native.Board(written, rules))


def _is_a_piece(name: str, value: object) -> bool:
    return STATE[name]["holds"] == "piece" and value is not None


def as_numbers(values: object) -> Any:
    """With -1 in place of each None, which stands for no piece or no seat."""
    if isinstance(values, list | tuple):
        return [as_numbers(value) for value in values]
    return -1 if values is None else values


def for_each_seat(values: object, name: str, shape: tuple[int, ...]) -> NDArray[np.int64]:
    """A field's numbers, with a column for each seat. One row stands for all positions."""
    field = STATE[name]
    array = np.asarray(as_numbers(values))
    numbers = range(field["lowest"], field["highest"] + 1)
    if array.shape not in (shape, shape[-1:]) or not np.isin(array, numbers).all():
        each = "a boolean" if field["holds"] == "mark" else "a seat or None"
        raise ValueError(f"{name} is {each} for each seat, in the shape {shape}")
    return np.broadcast_to(array, shape).astype(np.int64)


def step_at(
    square: int, start_square: int, *, reversed: bool = False, rules: Rules = "classic", players: int | None = None
) -> int:
    """The step of a piece on `square` of another program's ring, where its side enters on `start_square`.

    The numbers may begin anywhere. They rise in the direction of play, unless they are `reversed`.
    """
    square, start_square = (whole(number, "a square", -(2**31), 2**31 - 1) for number in (square, start_square))
    return _native.step_at(square, start_square, bool(reversed), kind_of_game(rules, players))
