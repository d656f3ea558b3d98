"""Multi-head attention: softmax(Q·Kᵀ / √d)·V in each head, and one projection of all heads.

Queries, keys, values and their mixture are (..., step, head, feature). The scores and the attention
are (..., head, step, key step), and 0 wherever a step may not look.
"""

from math import sqrt

import numpy as np

from xlnet.reference.activations import softmax, through_softmax
from xlnet.reference.arrays import Array, Named, Shape, merged, outer, times
from xlnet.reference.layer import Layer
from xlnet.spec import layers

PROJECTIONS = {"queries": "query", "keys": "key", "values": "value"}  # each step and its weights


class Attention(Layer[layers.Attention]):
    output = "projected"

    @property
    def parameters(self) -> dict[str, Shape]:
        return dict.fromkeys([*PROJECTIONS.values(), "output"], (self.shape[1], self.shape[1]))

    @property
    def features(self) -> int:
        return self.shape[1] // self.spec.heads

    @property
    def visible(self) -> Array:
        """The causal mask: 1 where a step may attend to a key step."""
        is_causal = self.tokens > 0 if self.spec.causal is None else self.spec.causal
        return np.tri(self.shape[0]) if is_causal else np.ones(1)

    def forward(self, p: Named, x: Array) -> Named:
        v = {step: self.split(times(x, p[name].mT, 2)) for step, name in PROJECTIONS.items()}
        queries, keys, values = (swapped(v[step]) for step in PROJECTIONS)
        v["scores"] = queries @ keys.mT / sqrt(self.features) * self.visible
        softmax_steps, attention = softmax(np.where(self.visible, v["scores"], -np.inf))
        v |= softmax_steps | {"attention": attention, "mixed": swapped(attention @ values)}
        return v | {"projected": times(merged(v["mixed"], 2), p["output"].mT, 2)}

    def backward(self, p: Named, x: Array, v: Named, by_output: Array) -> Named:
        queries, keys, values = (swapped(v[step]) for step in PROJECTIONS)
        d = {"projected": by_output, "mixed": self.split(times(by_output, p["output"], 2))}
        d["values"] = swapped(v["attention"].mT @ swapped(d["mixed"]))
        d["attention"] = swapped(d["mixed"]) @ values.mT * self.visible
        d["scores"] = through_softmax(v["attention"], d["attention"])
        d["queries"] = swapped(d["scores"] @ keys) / sqrt(self.features)
        d["keys"] = swapped(d["scores"].mT @ queries) / sqrt(self.features)
        return d

    def by_input(self, p: Named, x: Array, v: Named, d: Named) -> Array:
        query, key, value = (times(merged(d[s], 2), p[name], 2) for s, name in PROJECTIONS.items())
        return query + key + value

    def gradient(self, p: Named, x: Array, v: Named, d: Named) -> Named:
        found = {name: outer(merged(d[step], 2), x, 2) for step, name in PROJECTIONS.items()}
        return found | {"output": outer(d["projected"], merged(v["mixed"], 2), 2)}

    def split(self, x: Array) -> Array:
        return x.reshape(*x.shape[:-1], self.spec.heads, self.features)


def swapped(x: Array) -> Array:
    """From (step, head, feature) to a matrix for each head, and back."""
    return x.swapaxes(-3, -2)
