"""What both kinds of pooling share: a window that moves over each channel."""

from typing import TypeVar

from xlnet.reference.arrays import Shape, window_counts
from xlnet.reference.layer import Layer
from xlnet.spec import layers

P = TypeVar("P", bound=layers.MaxPool | layers.MeanPool)


class Pooling(Layer[P]):
    output = "pooled"

    @property
    def stride(self) -> int:
        return self.spec.stride or self.spec.size

    @property
    def output_shape(self) -> Shape:
        return (self.shape[0], *window_counts(self.shape, self.spec.size, self.stride))
