"""The mean of each window, whose pixels share the gradient equally."""

import numpy as np

from xlnet.reference.arrays import Array, Named, overlaid, windows
from xlnet.reference.layers.pooling import Pooling
from xlnet.spec import layers


class MeanPool(Pooling[layers.MeanPool]):
    def forward(self, p: Named, x: Array) -> Named:
        return {"pooled": windows(x, self.spec.size, self.stride).mean(axis=(-2, -1))}

    def by_input(self, p: Named, x: Array, v: Named, d: Named) -> Array:
        shares = np.full((self.spec.size, self.spec.size), 1 / self.spec.size**2)
        return overlaid(shares * d["pooled"][..., None, None], self.stride, self.shape)
