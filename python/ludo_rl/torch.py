"""Any network of this toolkit as a PyTorch module, and back. It needs `pip install torch`."""

import json
from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from ludo_rl import _native
from ludo_rl._arguments import MAX_SEED, Path, Rules, kind_of_game, to_json, whole
from ludo_rl.agents import Evaluator, load
from ludo_rl.batches import AnyPositions, read_positions
from ludo_rl.weights import Description, Weights, describe, layers_of

# Added to the logit of a side that has finished, which leaves it no chance.
FINISHED_LOGIT = -1e4

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu,
    "squared_relu": lambda sums: torch.relu(sums).square(),
    "clipped_relu": lambda sums: sums.clamp(0, 1),
    "silu": nn.functional.silu,
    "tanh": torch.tanh,
}


class Layer(nn.Module):  # type: ignore[misc, unused-ignore]
    """A matrix with a row for each number that goes in, as in an evaluator's file, and a bias."""

    def __init__(self, rows: int, columns: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(rows, columns))
        self.bias = nn.Parameter(torch.zeros(columns))

    def forward(self, units: Tensor) -> Tensor:
        return units @ self.weight + self.bias


class Network(nn.Module):  # type: ignore[misc, unused-ignore]
    """The network of a `description`, by default the one that `train` makes, with the first weights of `seed`.

    Its `state_dict` has the names and shapes of `Evaluator.weights()`.
    """

    def __init__(
        self,
        description: Description | None = None,
        *,
        players: int | None = None,
        rules: Rules | None = None,
        seed: int = 0,
    ) -> None:
        super().__init__()
        options, self.players = kind_of_game(rules, players)
        self.rules: dict[str, Any] = json.loads(options)
        self.description = dict(describe(self.players, rules=self.rules) if description is None else description)
        self._design = _native.Design(to_json(self.description), self.players)
        for name, rows, columns in self._design.matrices():
            self.add_module(name, Layer(rows, columns))
        first = self._design.first_weights(whole(seed, "a seed", 0, MAX_SEED))
        self.load_weights(Weights._of(first, self.description, self.players, self.rules))

    @classmethod
    def from_evaluator(
        cls, evaluator: Path | Evaluator = "net", players: int | None = None, rules: Rules | None = None
    ) -> "Network":
        """A copy of a trained network. The arguments are those of `load`."""
        weights = load(evaluator, players, rules).weights()
        network = cls(weights.description, players=weights.players, rules=weights.rules)
        network.load_weights(weights)
        return network

    def load_weights(self, weights: Mapping[str, ArrayLike]) -> None:
        """Takes weights as `Evaluator.weights()` gives them. Wrong ones change nothing."""
        if isinstance(weights, Weights) and weights.description != self.description:
            raise ValueError("these weights have another description; use Network.from_evaluator")
        arrays = [array for layer in layers_of(weights, self._design) for array in layer]
        with torch.no_grad():
            for parameter, array in zip(self.parameters(), arrays, strict=True):
                parameter.copy_(torch.tensor(array).view_as(parameter))

    def forward(
        self,
        pieces: AnyPositions,
        turn: ArrayLike | None = None,
        sixes: ArrayLike | None = None,
        tries: ArrayLike | None = None,
        **state: ArrayLike | None,
    ) -> Tensor:
        """The logits of games in progress, given as `Positions` or as their arrays: `[positions, players]`, by seat.

        Partners have the same logit, so in a team game a seat's win chance is twice its softmax.
        """
        on_host = {name: _on_host(values) for name, values in ({"tries": tries} | state).items()}
        batch, kind = read_positions(_on_host(pieces), _on_host(turn), _on_host(sixes), on_host, self.rules)
        first, *hidden, output = self.children()
        designs = self.description["layers"]

        def tensor(array: Any) -> Tensor:
            return torch.as_tensor(array, device=first.weight.device)

        # Few inputs are on, so the first layer adds up their rows.
        rows, view_starts = self._design.input_rows(batch, kind)
        sums = nn.functional.embedding_bag(tensor(rows), first.weight, tensor(view_starts), mode="sum") + first.bias
        views = ACTIVATIONS[designs[0]["activation"]](sums)
        units = views.reshape(len(batch[0]), len((*hidden, output)[0].weight))
        for layer, design in zip(hidden, designs[1:], strict=True):
            own = ACTIVATIONS[design["activation"]](layer(units))
            units = own + units if design["residual"] else own

        # The outputs go round from the mover.
        places = (np.arange(self.players) - batch[1][:, None]) % self.players
        if self.rules.get("teams"):
            return output(units).gather(1, tensor(places % 2))
        has_finished = (batch[0] >= json.loads(_native.position_form(kind))["goal"]).all(axis=2)
        return output(units).gather(1, tensor(places)) + FINISHED_LOGIT * tensor(has_finished)

    def evaluator(self, name: str = "torch", *, rounded: bool = True) -> Evaluator:
        """Its present weights as an `Evaluator`. `rounded` is as for `Evaluator.from_weights`."""
        weights = {key: _on_host(tensor.float()) for key, tensor in self.state_dict().items()}
        return Evaluator.from_weights(weights, self.description, rules=self.rules, rounded=rounded, name=name)

    def export(self, path: Path, format: Literal["safetensors", "onnx"] | None = None) -> None:
        """Writes the file that search, C and wasm read, or ONNX, as `Evaluator.export` does."""
        self.evaluator().export(path, format)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in self.__dict__.items() if key != "_design"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._design = _native.Design(to_json(self.description), self.players)


def _on_host(values: Any) -> Any:
    return values.detach().cpu().numpy() if isinstance(values, Tensor) else values
