"""The largest value in each window. Of equal ones, the first takes the whole gradient."""

import numpy as np

from xlnet.reference.arrays import Array, Named, Shape, overlaid, window_counts, windows
from xlnet.reference.layer import Layer
from xlnet.spec import layers


class MaxPool(Layer[layers.MaxPool]):
    output = "pooled"

    @property
    def stride(self) -> int:
        return self.spec.stride or self.spec.size

    @property
    def output_shape(self) -> Shape:
        return (self.shape[0], *window_counts(self.shape, self.spec.size, self.stride))

    def forward(self, p: Named, x: Array) -> Named:
        return {"pooled": self.candidates(x).max(axis=0)}

    def by_input(self, p: Named, x: Array, v: Named, d: Named) -> Array:
        size = self.spec.size
        winner = self.candidates(x).argmax(axis=0)[..., None, None]
        wins = winner == np.arange(size * size).reshape(size, size)
        return overlaid(wins * d["pooled"][..., None, None], self.stride, self.shape)

    def candidates(self, x: Array) -> Array:
        """The places in a window, in reading order, along a new first axis."""
        seen = windows(x, self.spec.size, self.stride)
        return np.stack([seen[..., i, j] for i, j in np.ndindex(seen.shape[-2:])])
