"""A network's description and its weights, as plain Python values."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ludo_rl import _native
from ludo_rl._arguments import Rules, kind_of_game, to_json

Description: TypeAlias = Mapping[str, Any]
"""The groups of inputs, the views and the layers, as an evaluator's file stores them."""
Layers: TypeAlias = list[tuple[NDArray[np.float32], NDArray[np.float32]]]
"""Each layer's matrix, row after row, and its bias."""

DESIGN_KEYS = ("inputs", "views", "widths", "width", "second_width", "activation", "residual")


def describe(players: int | None = None, *, rules: Rules | None = None, **settings: Any) -> dict[str, Any]:
    """The description of the network that `train` would make with these settings, such as `widths=[128, 32]`."""
    if unknown := [key for key in settings if key not in DESIGN_KEYS]:
        raise ValueError(f"{unknown[0]} is no part of a network's design, which has {', '.join(DESIGN_KEYS)}")
    options, players = kind_of_game(rules, players)
    return dict(json.loads(_native.describe(to_json(settings | {"players": players, "rules": json.loads(options)}))))


class Weights(dict[str, NDArray[np.float32]]):
    """Arrays by name: `input.weight`, `input.bias`, `hidden.weight`... A matrix has a row for each number going in."""

    description: dict[str, Any]
    players: int
    rules: dict[str, Any]

    @classmethod
    def _of(cls, layers: Layers, description: Description, players: int, rules: Mapping[str, Any]) -> "Weights":
        shapes = _shapes(_native.Design(to_json(description), players))
        arrays = (array for layer in layers for array in layer)
        weights = cls({name: array.reshape(shape) for (name, shape), array in zip(shapes, arrays, strict=True)})
        weights.description = dict(description)
        weights.players = players
        weights.rules = dict(rules)
        return weights


def _shapes(design: _native.Design) -> Iterator[tuple[str, Sequence[int]]]:
    for layer, rows, columns in design.matrices():
        yield f"{layer}.weight", (rows, columns)
        yield f"{layer}.bias", (columns,)


def layers_of(weights: Mapping[str, ArrayLike], design: _native.Design) -> Layers:
    """Refuses weights that are not just those of `design`."""
    shapes = dict(_shapes(design))
    if weights.keys() != shapes.keys():
        raise ValueError(f"this description's weights are {', '.join(shapes)}, not {', '.join(map(str, weights))}")
    flat = []
    for name, shape in shapes.items():
        array = np.asarray(weights[name])
        if array.dtype.kind not in "fiu":
            raise ValueError(f"{name} must be numbers, not of dtype {array.dtype}")
        if array.shape != shape:
            hint = "; transpose it" if array.shape[::-1] == shape else ""
            raise ValueError(f"{name} must have shape {shape} under this description, not {array.shape}{hint}")
        flat.append(np.require(array, np.float32, ["C", "A"]).reshape(-1))
    return list(zip(flat[::2], flat[1::2], strict=True))
