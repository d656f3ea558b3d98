"""A trained network apart from any workbook."""

from dataclasses import dataclass
from importlib import import_module
from typing import NamedTuple

import numpy as np

from xlnet import reference
from xlnet.data import Codebook
from xlnet.errors import InputError
from xlnet.reference.arrays import Array, Named, merged

_AT_ONCE = 200  # rows; a convolution's values for all would fill the memory


class Scaling(NamedTuple):
    """A number for each column. The network works with (value − centre) / spread."""

    centre: Array
    spread: Array
    fill: Array | None = None  # what stands in for a missing value

    @property
    def is_neutral(self) -> bool:
        return not self.centre.any() and bool((self.spread == 1).all())

    def filled(self, rows: Array) -> Array:
        return rows if self.fill is None else np.where(np.isnan(rows), self.fill, rows)

    def apply(self, rows: Array) -> Array:
        return (self.filled(rows) - self.centre) / self.spread


def unscaled(columns: int) -> Scaling:
    return Scaling(np.zeros(columns), np.ones(columns))


@dataclass(frozen=True)
class Model:
    net: reference.Net
    parameters: Named
    inputs: Scaling
    targets: Scaling
    input_names: tuple[str, ...] = ()
    target_names: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()  # for text, the tokens
    codebook: Codebook | None = None  # of the table that it was trained on
    gives_logarithms: bool = False  # of the softmax's probabilities
    notes: tuple[str, ...] = ()

    def predict(self, observations: Array) -> Array:
        """From (observation, *shape) or (observation, input), in the user's units, to the same."""
        rows = self.inputs.apply(merged(observations, observations.ndim - 1))
        parts = np.split(rows.reshape(-1, *self.net.shape), range(_AT_ONCE, len(rows), _AT_ONCE))
        outputs = np.vstack([reference.predict(self.net, self.parameters, x) for x in parts])
        return outputs * self.targets.spread + self.targets.centre


def require(package: str, purpose: str) -> None:
    """Before a module is imported that needs the extra."""
    try:
        import_module(package)
    except ImportError:
        raise InputError(
            f'{purpose} needs the package {package}. Install it with: pip install "xlnet[onnx]"'
        ) from None
