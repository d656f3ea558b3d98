"""a = f(W·x + b), at each step of a sequence. An image is flattened first."""

from math import prod

import numpy as np

from xlnet.reference import activations
from xlnet.reference.arrays import Array, Named, Shape, merged, outer, shared, times, total
from xlnet.reference.layer import Layer
from xlnet.spec import layers


class Dense(Layer[layers.Dense]):
    output = "activation"

    @property
    def output_shape(self) -> Shape:
        return (self.shape[0], self.spec.size) if self.depth == 2 else (self.spec.size,)

    @property
    def parameters(self) -> dict[str, Shape]:
        size, inputs = self.spec.size, self.shape[1] if len(self.shape) == 2 else prod(self.shape)
        return {"weight": (size, inputs)} | ({"bias": (size,)} if self.spec.bias else {})

    @property
    def depth(self) -> int:
        """How many axes share the weights: the observation, and any steps."""
        return 2 if len(self.shape) == 2 else 1

    def read(self, x: Array) -> Array:
        return merged(x, 3) if len(self.shape) == 3 else x

    def forward(self, p: Named, x: Array) -> Named:
        weighted_sum = times(self.read(x), p["weight"].mT, self.depth)
        bias = shared(p["bias"], self.depth) if self.spec.bias else None
        return activations.forward(self.spec.activation, weighted_sum, bias)

    def backward(self, p: Named, x: Array, v: Named, by_output: Array) -> Named:
        return activations.backward(self.spec.activation, v, by_output)

    def by_input(self, p: Named, x: Array, v: Named, d: Named) -> Array:
        by_x = times(d["weighted_sum"], p["weight"], self.depth)
        return by_x.reshape(*by_x.shape[:-1], *self.shape) if len(self.shape) == 3 else by_x

    def gradient(self, p: Named, x: Array, v: Named, d: Named) -> Named:
        found = {"weight": outer(d["weighted_sum"], self.read(x), self.depth)}
        return found | ({"bias": total(d["net_input"], self.depth)} if self.spec.bias else {})


class LastStep(Dense):
    """The output layer after a sequence of numbers."""

    @property
    def depth(self) -> int:
        return 1

    def read(self, x: Array) -> Array:
        return x[..., -1, :]

    def by_input(self, p: Named, x: Array, v: Named, d: Named) -> Array:
        by_last = super().by_input(p, x, v, d)
        by_x = np.zeros((*by_last.shape[:-1], *self.shape))
        by_x[..., -1, :] = by_last
        return by_x
