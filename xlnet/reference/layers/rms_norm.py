"""The features, divided by their root mean square."""

import numpy as np

from xlnet.reference.arrays import Array, Named
from xlnet.reference.layer import Layer
from xlnet.reference.layers.layer_norm import EPSILON
from xlnet.spec import layers


class RmsNorm(Layer[layers.RmsNorm]):
    output = "normalised"

    def forward(self, p: Named, x: Array) -> Named:
        root = np.sqrt((x**2).mean(axis=-1, keepdims=True) + EPSILON)
        return {"root_mean_square": root, "normalised": x / root}

    def backward(self, p: Named, x: Array, v: Named, by_output: Array) -> Named:
        by_root = -(by_output * x).sum(axis=-1, keepdims=True) / v["root_mean_square"] ** 2
        return {"normalised": by_output, "root_mean_square": by_root}

    def by_input(self, p: Named, x: Array, v: Named, d: Named) -> Array:
        through_root = d["root_mean_square"] * x / self.shape[-1]
        return (d["normalised"] + through_root) / v["root_mean_square"]
