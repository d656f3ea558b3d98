"""The features get mean 0 and deviation 1, and then a learned gain and bias."""

import numpy as np

from xlnet.reference.arrays import Array, Named, Shape, shared, total
from xlnet.reference.layer import Layer
from xlnet.spec import layers

EPSILON = 1e-5


class LayerNorm(Layer[layers.LayerNorm]):
    output = "scaled"

    @property
    def parameters(self) -> dict[str, Shape]:
        return {"weight": self.shape[-1:], "bias": self.shape[-1:]}

    def is_penalised(self, parameter: str) -> bool:
        return False

    def forward(self, p: Named, x: Array) -> Named:
        depth = len(self.shape)
        mean = x.mean(axis=-1, keepdims=True)
        centred = x - mean
        deviation = np.sqrt((centred**2).mean(axis=-1, keepdims=True) + EPSILON)
        normalised = centred / deviation
        return {
            "mean": mean,
            "centred": centred,
            "deviation": deviation,
            "normalised": normalised,
            "scaled": normalised * shared(p["weight"], depth) + shared(p["bias"], depth),
        }

    def backward(self, p: Named, x: Array, v: Named, by_output: Array) -> Named:
        n, centred, deviation = self.shape[-1], v["centred"], v["deviation"]
        d = {"scaled": by_output, "normalised": by_output * shared(p["weight"], len(self.shape))}
        d["deviation"] = -(d["normalised"] * centred).sum(axis=-1, keepdims=True) / deviation**2
        d["centred"] = (d["normalised"] + d["deviation"] * centred / n) / deviation
        d["mean"] = -d["centred"].sum(axis=-1, keepdims=True)
        return d

    def by_input(self, p: Named, x: Array, v: Named, d: Named) -> Array:
        return d["centred"] + d["mean"] / self.shape[-1]

    def gradient(self, p: Named, x: Array, v: Named, d: Named) -> Named:
        depth = len(self.shape)
        by_gain = d["scaled"] * v["normalised"]
        return {"weight": total(by_gain, depth), "bias": total(d["scaled"], depth)}
