"""Matrix products that leave the leading axes to broadcasting.

In `x` the features are the last axis. The `depth` axes before it share one set of parameters: the
observation, and any steps or places in an image.
"""

from math import prod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[np.float64]
Named = dict[str, Array]
Shape = tuple[int, ...]


def merged(x: Array, axes: int) -> Array:
    """The last axes as one."""
    return x.reshape(*x.shape[: x.ndim - axes], prod(x.shape[x.ndim - axes :]))


def times(x: Array, matrix: Array, depth: int) -> Array:
    """x·matrix."""
    if depth == 1:
        return x @ matrix
    product = _rows(x, depth) @ matrix
    return product.reshape(*product.shape[:-2], *x.shape[-1 - depth : -1], product.shape[-1])


def outer(d: Array, x: Array, depth: int) -> Array:
    """Σ d·xᵀ over all that shares the parameters: the gradient of W in W·x."""
    return _rows(d, depth).mT @ _rows(x, depth)


def total(d: Array, depth: int) -> Array:
    """Σ d over all that shares the parameters: the gradient of a bias."""
    rows = _rows(d, depth)
    return np.ones(rows.shape[-2], rows.dtype) @ rows


def row_sums(x: Array) -> Array:
    """x.sum(axis=-1, keepdims=True), which NumPy is slow at where rows are short."""
    return x @ np.ones((x.shape[-1], 1), x.dtype)


def row_peaks(x: Array) -> Array:
    """The same for x.max."""
    return np.asarray(x.T.copy().max(axis=0, keepdims=True).T)


def shared(vector: Array, depth: int) -> Array:
    """A bias or a gain, with room for the axes that share it."""
    return vector.reshape(*vector.shape[:-1], *[1] * depth, vector.shape[-1])


def one_hot(tokens: Array, count: int) -> Array:
    """Token 1 is [1, 0, …]. Padding, 0, is all zeros."""
    return np.equal(tokens[..., np.newaxis], np.arange(1, count + 1)).astype(float)


def earlier(sequence: Array) -> Array:
    """What each step of (..., step, unit) inherits: the step before it, and at first 0."""
    return np.concatenate([np.zeros_like(sequence[..., :1, :]), sequence[..., :-1, :]], axis=-2)


def windows(image: Array, size: int, stride: int) -> Array:
    """From (..., row, column) to (..., row, column, row in the window, column in the window)."""
    return sliding_window_view(image, (size, size), axis=(-2, -1))[..., ::stride, ::stride, :, :]


def overlaid(by_window: Array, stride: int, image: Shape) -> Array:
    """The way back from `windows`: each pixel adds up what it gets from every window it is in."""
    *leading, rows, columns, size, _ = by_window.shape
    pixels = np.zeros((*leading, *image[-2:]))
    for i, j in np.ndindex(size, size):
        pixels[..., i::stride, j::stride][..., :rows, :columns] += by_window[..., i, j]
    return pixels


def window_counts(image: Shape, size: int, stride: int, padding: int = 0) -> Shape:
    """How many windows fit down and across."""
    return tuple((length + 2 * padding - size) // stride + 1 for length in image[-2:])


def _rows(x: Array, depth: int) -> Array:
    if depth == 1:
        return x
    return x.reshape(*x.shape[: -1 - depth], prod(x.shape[-1 - depth : -1]), x.shape[-1])
