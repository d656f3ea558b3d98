"""x + layers(x). The gradient takes both ways back, and the two add up."""

from functools import cached_property

from xlnet.reference import chain
from xlnet.reference.arrays import Array, Named, Shape
from xlnet.reference.layer import Layer
from xlnet.spec import layers


class Residual(Layer[layers.Residual]):
    output = "sum"

    @cached_property
    def parts(self) -> chain.Chain:
        return chain.chain_of(self.spec.layers, self.shape, self.tokens)

    @property
    def parameters(self) -> dict[str, Shape]:
        return chain.parameters(self.parts)

    def forward(self, p: Named, x: Array) -> Named:
        v = chain.forward(self.parts, p, x)
        return v | {"sum": x + v[f"{len(self.parts) - 1}.{self.parts[-1].output}"]}

    def backward(self, p: Named, x: Array, v: Named, by_output: Array) -> Named:
        last = len(self.parts) - 1
        of_last = self.parts[last].backward(*chain.given(self.parts, last, p, x, v), by_output)
        return {"sum": by_output} | chain.backward(self.parts, p, x, v, of_last)

    def by_input(self, p: Named, x: Array, v: Named, d: Named) -> Array:
        first = chain.given(self.parts, 0, p, x, v)
        return d["sum"] + self.parts[0].by_input(*first, chain.within(0, d))

    def gradient(self, p: Named, x: Array, v: Named, d: Named) -> Named:
        return chain.gradient(self.parts, p, x, v, d)
