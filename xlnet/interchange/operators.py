"""What each ONNX operator does to the network that is being read.

A function's positional arguments are the node's inputs, and its keyword arguments are all the
attributes that it understands.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import isclose, prod
from typing import Any, TypeVar

import numpy as np
from onnx import TensorProto

from xlnet.interchange import constants
from xlnet.interchange.folding import MAX_PARAMETERS, Partial, Unsupported
from xlnet.reference.activations import LEAK
from xlnet.reference.arrays import Array, Shape
from xlnet.spec import layers as kinds

Ints = Sequence[int]
_F = TypeVar("_F", bound=Callable[..., Any])
OPERATORS: dict[str, Callable[..., Any]] = {}
ON_INTEGERS = {"Cast", "Scaler", "Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Shape"}
_LARGEST_WINDOW = 8


def _reads(name: str) -> Callable[[_F], _F]:
    def register(function: _F) -> _F:
        OPERATORS[name] = function
        return function

    return register


def _need(condition: object, otherwise: str) -> None:
    if not condition:
        raise Unsupported(otherwise)


def _each(x: Partial, constant: Array, dims: Shape | None = None) -> Array:
    """A constant's number for each value of one observation."""
    dims = dims or x.dims
    fitted = np.broadcast_to(constant, (1,) * (constant.ndim - len(dims)) + dims)
    by_observation = fitted.reshape(x.batch, -1)
    _need((by_observation == by_observation[0]).all(), "treats the rows of a batch differently")
    return np.array(by_observation[0], float)


def _with_constant(x: Partial, constant: Array) -> tuple[Partial, Array]:
    return replace(x, dims=(1,) * (constant.ndim - len(x.dims)) + x.dims), _each(x, constant)


# Dense layers


@_reads("MatMul")
def matmul(x: Partial, b: Array) -> Partial:
    _need(x.dims[-1] == x.size and b.ndim in (1, 2), "does not multiply one row by one matrix")
    return replace(x.dense(np.atleast_2d(b.T).astype(float), None), dims=x.dims[:-1] + b.shape[1:])


@_reads("Gemm")
def gemm(
    x: Partial,
    b: Array,
    c: Array | None = None,
    *,
    alpha: float = 1,
    beta: float = 1,
    transA: int = 0,
    transB: int = 0,
) -> Partial:
    _need(not transA and x.dims == (x.batch, x.size), "does not multiply each row by one matrix")
    weight = alpha * (b if transB else b.T).astype(float)
    dims = (x.batch, len(weight))
    return replace(x.dense(weight, None if c is None else beta * _each(x, c, dims)), dims=dims)


# Images


def _image(x: Partial) -> Shape:
    _need(len(x.dims) == 4 and x.dims[0] == x.batch, "does not work on two-dimensional images")
    _need(x.dims[1:] == x.held, f"takes the shape {x.held} for {x.dims[1:]}")
    return x.dims[2:]


def _same(numbers: Ints, what: str) -> int:
    _need(len(set(numbers)) == 1 and numbers[0] > 0, f"has {what} of {tuple(numbers)}")
    return numbers[0]


def _pads(image: Shape, window: Ints, stride: int, pads: Ints, auto_pad: str) -> list[int]:
    """Top, left, bottom, right."""
    if auto_pad in ("NOTSET", "VALID"):
        return list(pads)
    _need(auto_pad in ("SAME_UPPER", "SAME_LOWER"), f"has the padding {auto_pad}")
    totals = [max(k - 1 - (n - 1) % stride, 0) for n, k in zip(image, window, strict=True)]
    less, more = [total // 2 for total in totals], [total - total // 2 for total in totals]
    return less + more if auto_pad == "SAME_UPPER" else more + less


def _as_image(x: Partial) -> Partial:
    return replace(x, dims=(x.batch, *x.held))


@_reads("Conv")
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
    _need(is_square, f"has a window of {window[0]}×{window[1]} and a padding of {tuple(pads)}")
    filters, channels = len(w), x.held[0]
    _need(channels == group * w.shape[1] and not filters % group, "does not fit its input")
    _need(filters * channels * size**2 <= MAX_PARAMETERS, "makes the model too large")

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
        _need(not any(_pads(image, kernel_shape, stride, pads, auto_pad)), "has padding")
        _need(set(dilations) == {1}, "has gaps in its window")
        next_starts = [((n - size) // stride + 1) * stride for n in image]
        overhangs = any(
            (n - size) % stride and at < n for n, at in zip(image, next_starts, strict=True)
        )
        _need(not (ceil_mode and overhangs), "has windows that hang over the edge")
        is_small = kind is kinds.MeanPool or size <= _LARGEST_WINDOW
        _need(is_small, f"has a window of {size}, and the limit is {_LARGEST_WINDOW}")
        return _as_image(x.passed(kind(size, stride)))

    return pool


OPERATORS |= {
    "MaxPool": _pool(kinds.MaxPool),
    "AveragePool": _pool(kinds.MeanPool),
    "GlobalMaxPool": lambda x: _pool(kinds.MaxPool)(x, kernel_shape=x.dims[2:]),
    "GlobalAveragePool": lambda x: _pool(kinds.MeanPool)(x, kernel_shape=x.dims[2:]),
}


@_reads("ReduceMean")
def reduce_mean(
    x: Partial,
    given_axes: Array | None = None,
    *,
    axes: Ints = (),
    keepdims: int = 1,
    noop_with_empty_axes: int = 0,
) -> Partial:
    over = {int(axis) % len(x.dims) for axis in (axes if given_axes is None else given_axes)}
    _need(over == {2, 3}, "takes another mean than that of each channel of an image")
    pooled = _pool(kinds.MeanPool)(x, kernel_shape=x.dims[2:])
    return pooled if keepdims else replace(pooled, dims=pooled.dims[:2])


# Activations

OPERATORS |= {
    "Relu": lambda x: x.activated("relu"),
    "Sigmoid": lambda x: x.activated("sigmoid"),
    "Tanh": lambda x: x.activated("tanh"),
}


@_reads("LeakyRelu")
def leaky_relu(x: Partial, *, alpha: float = LEAK) -> Partial:
    _need(isclose(alpha, LEAK, rel_tol=1e-7), f"has the slope {alpha:g}, where xlnet has {LEAK}")
    return x.activated("leaky_relu")


@_reads("Softmax")
def softmax(x: Partial, *, opset: int, axis: int | None = None) -> Partial:
    """Before version 13 it spans all axes from `axis` on."""
    axis = range(len(x.dims))[(-1 if opset >= 13 else 1) if axis is None else axis]
    span = x.dims[axis] if opset >= 13 else prod(x.dims[axis:])
    is_whole = span == x.size and prod(x.dims[:axis]) == x.batch
    _need(is_whole, "does not span exactly the outputs of one observation")
    return x.activated("softmax")


@_reads("LogSoftmax")
def log_softmax(x: Partial, *, opset: int, axis: int | None = None) -> Partial:
    return replace(softmax(x, opset=opset, axis=axis), gives_logarithms=True)


@_reads("Dropout")
def dropout(
    x: Partial,
    given_ratio: Array | None = None,
    training_mode: Array | None = None,
    *,
    ratio: float = 0.5,
    seed: int = 0,
) -> Partial:
    _need(not training_mode, "is in training mode (call model.eval() before exporting)")
    rate = round(ratio if given_ratio is None else float(given_ratio.item()), 6)
    _need(0 <= rate < 1, f"has the rate {rate:g}")
    return x.passed(kinds.Dropout(rate)) if rate and x.layers else x


# Scaling


@_reads("Add")
def add(a: Partial | Array, b: Partial | Array) -> Partial:
    if not isinstance(a, Partial):
        return add(b, a)
    if isinstance(b, Partial):
        return a.joined(b)
    x, offset = _with_constant(a, b)
    return x.shifted(offset)


@_reads("Sub")
def subtract(a: Partial | Array, b: Partial | Array) -> Partial:
    if not isinstance(b, Partial):
        return add(a, -b)
    _need(not isinstance(a, Partial), "subtracts one branch from another")
    return add(b.scaled(-1, 0), a)


@_reads("Mul")
def multiply(a: Partial | Array, b: Partial | Array) -> Partial:
    if not isinstance(a, Partial):
        return multiply(b, a)
    if isinstance(b, Partial):
        raise Unsupported("multiplies two branches")
    x, factor = _with_constant(a, b)
    return x.scaled(factor, 0)


@_reads("Div")
def divide(x: Partial, b: Array) -> Partial:
    _need(b.all(), "divides by 0")
    return multiply(x, 1 / b.astype(float))


@_reads("Scaler")
def scaler(x: Partial, *, offset: Sequence[float] = (0,), scale: Sequence[float] = (1,)) -> Partial:
    centred = replace(x, is_integer=False).scaled(1, -_each(x, np.array(offset)))
    return multiply(centred, np.array(scale))


@_reads("BatchNormalization")
def batch_normalisation(
    x: Partial,
    gain: Array,
    bias: Array,
    mean: Array,
    variance: Array,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
    spatial: int = 1,
    training_mode: int = 0,
) -> Partial:
    _need(not training_mode, "is in training mode (call model.eval() before exporting)")
    _need(spatial and x.dims[0] == x.batch, "does not work on channels")
    gain, bias, mean, variance = (
        _each(x, each.reshape(-1, *[1] * (len(x.dims) - 2)))
        for each in (gain, bias, mean, variance)
    )
    factor = gain / np.sqrt(variance + epsilon)
    folded = x.scaled(factor, bias - mean * factor)
    return folded.noting("Batch normalisation is folded into the weights or the scaling.")


class Missing:
    """Which inputs are NaN."""

    def __init__(self, of: Partial) -> None:
        self.of = of


OPERATORS["IsNaN"] = lambda x: Missing(x)


@_reads("Where")
def where(missing: Missing, fill: Array, x: Partial) -> Partial:
    is_filling = missing.of is x and not (x.inputs or x.is_scaled or x.fill is not None)
    _need(is_filling, "does more than fill in missing inputs")
    return replace(x, fill=_each(x, fill))


# Shapes and types


@_reads("Cast")
def cast(x: Partial, *, to: int, saturate: int = 1, round_mode: str = "") -> Partial:
    _need(to in (TensorProto.FLOAT, TensorProto.DOUBLE), "rounds its input")
    return replace(x, is_integer=False)


def _reshaping(name: str) -> Callable[..., Partial]:
    def reshape(x: Partial, *inputs: Array, **attributes: Any) -> Partial:
        stand_in = np.broadcast_to(False, x.dims)
        return x.reshaped(constants.OPERATORS[name](stand_in, *inputs, **attributes).shape)

    return reshape


OPERATORS |= {n: _reshaping(n) for n in ("Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze")}
OPERATORS["Shape"] = lambda x, *, start=0, end=None: np.array(x.dims[start:end], np.int64)


# The end of scikit-learn's classifiers


@_reads("Concat")
def both_classes(no: Partial, yes: Partial, *, axis: int) -> Partial:
    """[1 − p, p] says no more than p."""
    is_sigmoid = yes.layers and getattr(yes.layers[-1].spec, "activation", "") == "sigmoid"
    is_complement = no.layers is yes.layers and (*no.factor, *no.offset) == (-1, 1)
    _need(is_sigmoid and is_complement and not yes.is_scaled and axis, "joins two branches")
    return replace(yes, is_last=True).noting("The output is the probability of the second class.")


@_reads("ZipMap")
def zip_map(
    x: Partial, *, classlabels_strings: Sequence[str] = (), classlabels_int64s: Ints = ()
) -> Partial:
    return x
