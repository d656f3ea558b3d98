"""A dense layer that looks through a window, and uses the same weights wherever that stands."""

import numpy as np

from xlnet.reference import activations, arrays
from xlnet.reference.arrays import Array, Named, Shape, merged, outer, times, total
from xlnet.reference.layer import Layer
from xlnet.spec import layers

DEPTH = 3  # axes that share the filters: the observation, the row and the column


class Conv(Layer[layers.Conv]):
    output = "activation"

    @property
    def output_shape(self) -> Shape:
        s = self.spec
        return (s.filters, *arrays.window_counts(self.shape, s.size, s.stride, s.padding))

    @property
    def parameters(self) -> dict[str, Shape]:
        s = self.spec
        weight = (s.filters, self.shape[0], s.size, s.size)
        return {"weight": weight} | ({"bias": (s.filters,)} if s.bias else {})

    def forward(self, p: Named, x: Array) -> Named:
        v = {}
        if border := self.spec.padding:
            x = v["padded"] = np.pad(x, [(0, 0)] * (x.ndim - 2) + [(border, border)] * 2)
        weighted_sum = np.moveaxis(times(self.patches(x), merged(p["weight"], 3).mT, DEPTH), -1, -3)
        bias = p["bias"][..., None, :, None, None] if self.spec.bias else None
        return v | activations.forward(self.spec.activation, weighted_sum, bias)

    def backward(self, p: Named, x: Array, v: Named, by_output: Array) -> Named:
        d = activations.backward(self.spec.activation, v, by_output)
        return d | ({"padded": self.by_image(p, v["padded"], d)} if self.spec.padding else {})

    def by_input(self, p: Named, x: Array, v: Named, d: Named) -> Array:
        if border := self.spec.padding:
            return d["padded"][..., border:-border, border:-border]
        return self.by_image(p, x, d)

    def gradient(self, p: Named, x: Array, v: Named, d: Named) -> Named:
        delta = np.moveaxis(d["weighted_sum"], -3, -1)
        by_weight = outer(delta, self.patches(v.get("padded", x)), DEPTH)
        found = {"weight": by_weight.reshape(*by_weight.shape[:-2], *self.parameters["weight"])}
        return found | ({"bias": total(delta, DEPTH)} if self.spec.bias else {})

    def patches(self, image: Array) -> Array:
        """What each window shows, in all channels: (..., row, column, weight of a filter)."""
        seen = arrays.windows(image, self.spec.size, self.spec.stride)
        return merged(np.moveaxis(seen, -5, -3), 3)

    def by_image(self, p: Named, image: Array, d: Named) -> Array:
        """The derivative by each pixel of the image that the filters were laid on."""
        by_patch = times(np.moveaxis(d["weighted_sum"], -3, -1), merged(p["weight"], 3), DEPTH)
        by_window = by_patch.reshape(*by_patch.shape[:-1], *self.parameters["weight"][1:])
        return arrays.overlaid(np.moveaxis(by_window, -3, -5), self.spec.stride, image.shape)
