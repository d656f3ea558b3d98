"""Convolution and pooling nodes, in the form that `operators` describes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from xlnet.interchange.folding import MAX_PARAMETERS, Partial, need
from xlnet.reference.arrays import Array, Shape
from xlnet.spec import layers as kinds

Ints = Sequence[int]
_LARGEST_WINDOW = 8


def _image(x: Partial) -> Shape:
    need(len(x.dims) == 4 and x.dims[0] == x.batch, "does not work on two-dimensional images")
    need(x.dims[1:] == x.held, f"takes the shape {x.held} for {x.dims[1:]}")
    return x.dims[2:]


def _same(numbers: Ints, what: str) -> int:
    need(len(set(numbers)) == 1 and numbers[0] > 0, f"has {what} of {tuple(numbers)}")
    return numbers[0]


def _pads(image: Shape, window: Ints, stride: int, pads: Ints, auto_pad: str) -> list[int]:
    """Top, left, bottom, right."""
    if auto_pad in ("NOTSET", "VALID"):
        return list(pads)
    need(auto_pad in ("SAME_UPPER", "SAME_LOWER"), f"has the padding {auto_pad}")
    totals = [max(k - 1 - (n - 1) % stride, 0) for n, k in zip(image, window, strict=True)]
    less, more = [total // 2 for total in totals], [total - total // 2 for total in totals]
    return less + more if auto_pad == "SAME_UPPER" else more + less


def _as_image(x: Partial) -> Partial:
    return replace(x, dims=(x.batch, *x.held))


def conv(
    x: Partial,
    w: Array,
    b: Array | None = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: Ints = (1, 1),
    group: int = 1,
    kernel_shape: Ints = (),
    pads: Ints = (0, 0, 0, 0),
    strides: Ints = (1, 1),
) -> Partial:
    """Groups, dilation and uneven padding are all a larger filter with zeros in it."""
    image, stride = _image(x), _same(strides, "a stride")
    window = [(k - 1) * gap + 1 for k, gap in zip(w.shape[2:], dilations, strict=True)]
    top, left, bottom, right = pads = _pads(image, window, stride, pads, auto_pad)
    padding = max(pads)
    size = window[0] + 2 * padding - top - bottom
    is_square = size == window[1] + 2 * padding - left - right and min(pads) >= 0
    need(is_square, f"has a window of {window[0]}×{window[1]} and a padding of {tuple(pads)}")
    filters, channels = len(w), x.held[0]
    need(channels == group * w.shape[1] and not filters % group, "does not fit its input")
    need(filters * channels * size**2 <= MAX_PARAMETERS, "makes the model too large")

    weight = np.zeros((filters, channels, size, size))
    inside = weight[..., padding - top :: dilations[0], padding - left :: dilations[1]]
    for k, own in enumerate(w):
        first = k // (filters // group) * len(own)
        inside[k, first : first + len(own), : own.shape[1], : own.shape[2]] = own
    if weight.shape != w.shape:
        x = x.noting("Filters with groups, gaps or uneven padding are written out, with zeros.")
    bias = None if b is None else b.astype(float).reshape(filters)
    return _as_image(x.conv(weight, bias, stride, padding))


def _pool(kind: type[kinds.MaxPool | kinds.MeanPool]) -> Callable[..., Partial]:
    def pool(
        x: Partial,
        *,
        kernel_shape: Ints,
        auto_pad: str = "NOTSET",
        ceil_mode: int = 0,
        count_include_pad: int = 0,
        dilations: Ints = (1, 1),
        pads: Ints = (0, 0, 0, 0),
        storage_order: int = 0,
        strides: Ints = (1, 1),
    ) -> Partial:
        image, size, stride = _image(x), _same(kernel_shape, "a window"), _same(strides, "a stride")
        need(not any(_pads(image, kernel_shape, stride, pads, auto_pad)), "has padding")
        need(set(dilations) == {1}, "has gaps in its window")
        next_starts = [((n - size) // stride + 1) * stride for n in image]
        overhangs = any(
            (n - size) % stride and at < n for n, at in zip(image, next_starts, strict=True)
        )
        need(not (ceil_mode and overhangs), "has windows that hang over the edge")
        is_small = kind is kinds.MeanPool or size <= _LARGEST_WINDOW
        need(is_small, f"has a window of {size}, and the limit is {_LARGEST_WINDOW}")
        return _as_image(x.passed(kind(size, stride)))

    return pool


def reduce_mean(
    x: Partial,
    given_axes: Array | None = None,
    *,
    axes: Ints = (),
    keepdims: int = 1,
    noop_with_empty_axes: int = 0,
) -> Partial:
    over = {int(axis) % len(x.dims) for axis in (axes if given_axes is None else given_axes)}
    need(over == {2, 3}, "takes another mean than that of each channel of an image")
    pooled = _pool(kinds.MeanPool)(x, kernel_shape=x.dims[2:])
    return pooled if keepdims else replace(pooled, dims=pooled.dims[:2])


OPERATORS: dict[str, Callable[..., Partial]] = {
    "Conv": conv,
    "ReduceMean": reduce_mean,
    "MaxPool": _pool(kinds.MaxPool),
    "AveragePool": _pool(kinds.MeanPool),
    "GlobalMaxPool": lambda x: _pool(kinds.MaxPool)(x, kernel_shape=x.dims[2:]),
    "GlobalAveragePool": lambda x: _pool(kinds.MeanPool)(x, kernel_shape=x.dims[2:]),
}
