"""What every kind of layer offers. The arguments have the same short names throughout:

p   the layer's parameters                x   its input
v   the values of its steps               d   the loss's derivatives by those steps
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from xlnet.reference.arrays import Array, Named, Shape

S = TypeVar("S")


@dataclass(frozen=True)
class Layer(ABC, Generic[S]):
    spec: S
    shape: Shape  # of one observation's input
    tokens: int  # how many there are, or 0 unless the net reads text

    @property
    @abstractmethod
    def output(self) -> str:
        """The step that the next layer reads."""

    @property
    def output_shape(self) -> Shape:
        return self.shape

    @property
    def parameters(self) -> dict[str, Shape]:
        return {}

    @property
    def parts(self) -> "Sequence[Layer[Any]]":
        """The layers inside it."""
        return ()

    def is_penalised(self, parameter: str) -> bool:
        return parameter != "bias"

    @abstractmethod
    def forward(self, p: Named, x: Array) -> Named:
        """The value of each step."""

    def backward(self, p: Named, x: Array, v: Named, by_output: Array) -> Named:
        """From the derivative by the last step to those by all."""
        return {self.output: by_output}

    @abstractmethod
    def by_input(self, p: Named, x: Array, v: Named, d: Named) -> Array:
        """The derivative by x, for the layer before."""

    def gradient(self, p: Named, x: Array, v: Named, d: Named) -> Named:
        """The derivative by each parameter, summed over the observations."""
        return {}
