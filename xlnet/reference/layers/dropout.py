"""The input times a mask of 0 or 1 / (1 − rate), which comes in among the parameters."""

from xlnet.reference.arrays import Array, Named
from xlnet.reference.layer import Layer
from xlnet.spec import layers


class Dropout(Layer[layers.Dropout]):
    output = "dropped"

    def forward(self, p: Named, x: Array) -> Named:
        return {"dropped": x * p.get("mask", 1.0)}

    def by_input(self, p: Named, x: Array, v: Named, d: Named) -> Array:
        return d["dropped"] * p.get("mask", 1.0)
