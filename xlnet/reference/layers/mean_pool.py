"""The mean of each window, whose pixels share the gradient equally."""

import numpy as np

from xlnet.reference.arrays import Array, Named, Shape, overlaid, window_counts, windows
from xlnet.reference.layer import Layer
from xlnet.spec import layers


class MeanPool(Layer[layers.MeanPool]):
    output = "pooled"

    @property
    def stride(self) -> int:
        return self.spec.stride or self.spec.size

    @property
    def output_shape(self) -> Shape:
        return (self.shape[0], *window_counts(self.shape, self.spec.size, self.stride))

    def forward(self, p: Named, x: Array) -> Named:
        return {"pooled": windows(x, self.spec.size, self.stride).mean(axis=(-2, -1))}

    def by_input(self, p: Named, x: Array, v: Named, d: Named) -> Array:
        shares = np.full((self.spec.size, self.spec.size), 1 / self.spec.size**2)
        return overlaid(shares * d["pooled"][..., None, None], self.stride, self.shape)
