"""Each step asks (query) what each step offers (key), and takes a weighted mean of the values.

Queries, keys, values and their mixture are (..., step, head, feature). The scores and the attention
are (..., head, step, key step), and 0 wherever a step may not look.
"""

from math import sqrt

import numpy as np

from xlnet.reference.activations import softmax, through_softmax
from xlnet.reference.arrays import Array, Named, Shape, merged, outer, times
from xlnet.reference.layer import Layer
from xlnet.spec import layers

MADE_BY = {"queries": "query", "keys": "key", "values": "value"}


class Attention(Layer[layers.Attention]):
    output = "projected"

    @property
    def parameters(self) -> dict[str, Shape]:
        return dict.fromkeys([*MADE_BY.values(), "output"], (self.shape[1], self.shape[1]))

    @property
    def features(self) -> int:
        return self.shape[1] // self.spec.heads

    @property
    def visible(self) -> Array:
        is_causal = self.tokens > 0 if self.spec.causal is None else self.spec.causal
        return np.tri(self.shape[0]) if is_causal else np.ones(1)

    def forward(self, p: Named, x: Array) -> Named:
        v = {step: self.split(times(x, p[name].mT, 2)) for step, name in MADE_BY.items()}
        queries, keys, values = (swapped(v[step]) for step in MADE_BY)
        v["scores"] = queries @ keys.mT / sqrt(self.features) * self.visible
        on_the_way, attention = softmax(np.where(self.visible, v["scores"], -np.inf))
        v |= on_the_way | {"attention": attention, "mixed": swapped(attention @ values)}
        return v | {"projected": times(merged(v["mixed"], 2), p["output"].mT, 2)}

    def backward(self, p: Named, x: Array, v: Named, by_output: Array) -> Named:
        queries, keys, values = (swapped(v[step]) for step in MADE_BY)
        d = {"projected": by_output, "mixed": self.split(times(by_output, p["output"], 2))}
        d["values"] = swapped(v["attention"].mT @ swapped(d["mixed"]))
        d["attention"] = swapped(d["mixed"]) @ values.mT * self.visible
        d["scores"] = through_softmax(v["attention"], d["attention"])
        d["queries"] = swapped(d["scores"] @ keys) / sqrt(self.features)
        d["keys"] = swapped(d["scores"].mT @ queries) / sqrt(self.features)
        return d

    def by_input(self, p: Named, x: Array, v: Named, d: Named) -> Array:
        query, key, value = (times(merged(d[s], 2), p[name], 2) for s, name in MADE_BY.items())
        return query + key + value

    def gradient(self, p: Named, x: Array, v: Named, d: Named) -> Named:
        found = {name: outer(merged(d[step], 2), x, 2) for step, name in MADE_BY.items()}
        return found | {"output": outer(d["projected"], merged(v["mixed"], 2), 2)}

    def split(self, x: Array) -> Array:
        return x.reshape(*x.shape[:-1], self.spec.heads, self.features)


def swapped(x: Array) -> Array:
    """From (step, head, feature) to a matrix for each head, and back."""
    return x.swapaxes(-3, -2)
