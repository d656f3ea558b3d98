"""A learned vector for each token, and perhaps one for each position, added to it."""

from xlnet.reference.arrays import Array, Named, Shape, one_hot, outer, times
from xlnet.reference.layer import Layer
from xlnet.spec import layers


class Embedding(Layer[layers.Embedding]):
    @property
    def output(self) -> str:
        return "positioned" if self.spec.positions else "embedded"

    @property
    def output_shape(self) -> Shape:
        return (self.shape[0], self.spec.size)

    @property
    def parameters(self) -> dict[str, Shape]:
        table: dict[str, Shape] = {"weight": (self.tokens, self.spec.size)}
        return table | ({"positions": self.output_shape} if self.spec.positions else {})

    def forward(self, p: Named, x: Array) -> Named:
        v = {"embedded": times(one_hot(x, self.tokens), p["weight"], 2)}
        if self.spec.positions:
            v["positioned"] = v["embedded"] + p["positions"][..., None, :, :]
        return v

    def backward(self, p: Named, x: Array, v: Named, by_output: Array) -> Named:
        return {self.output: by_output, "embedded": by_output}

    def by_input(self, p: Named, x: Array, v: Named, d: Named) -> Array:
        raise ValueError("a token's number has no derivative, so an embedding comes first")

    def gradient(self, p: Named, x: Array, v: Named, d: Named) -> Named:
        found = {"weight": outer(one_hot(x, self.tokens), d["embedded"], 2)}
        return found | ({"positions": d["positioned"].sum(axis=-3)} if self.spec.positions else {})
