"""A trained network apart from any workbook."""

from dataclasses import dataclass
from importlib import import_module
from typing import NamedTuple

import numpy as np

from xlnet import reference
from xlnet.errors import InputError
from xlnet.reference.arrays import Array, Named, merged


class Scaling(NamedTuple):
    """A number for each column. The network works with (value − centre) / spread."""

    centre: Array
    spread: Array
    fill: Array | None = None  # what stands in for a missing value

    @property
    def is_neutral(self) -> bool:
        return not self.centre.any() and bool((self.spread == 1).all())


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
    gives_logarithms: bool = False  # of the softmax's probabilities
    notes: tuple[str, ...] = ()

    def predict(self, observations: Array) -> Array:
        """From (observation, *shape) or (observation, input), in the user's units, to the same."""
        rows = merged(observations, observations.ndim - 1)
        if self.inputs.fill is not None:
            rows = np.where(np.isnan(rows), self.inputs.fill, rows)
        scaled = ((rows - self.inputs.centre) / self.inputs.spread).reshape(-1, *self.net.shape)
        outputs = reference.predict(self.net, self.parameters, scaled)
        return outputs * self.targets.spread + self.targets.centre


def require(package: str, purpose: str) -> None:
    """Before a module is imported that needs the extra."""
    try:
        import_module(package)
    except ImportError:
        raise InputError(
            f'{purpose} needs the package {package}. Install it with: pip install "xlnet[onnx]"'
        ) from None
