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

from xlnet.interchange import constants, image_operators
from xlnet.interchange.folding import Partial, Unsupported, need
from xlnet.interchange.image_operators import Ints
from xlnet.reference.activations import LEAK
from xlnet.reference.arrays import Array, Shape
from xlnet.spec import layers as kinds

_F = TypeVar("_F", bound=Callable[..., Any])
OPERATORS: dict[str, Callable[..., Any]] = dict(image_operators.OPERATORS)
ON_INTEGERS = {"Cast", "Scaler", "Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Shape"}


def _reads(name: str) -> Callable[[_F], _F]:
    def register(function: _F) -> _F:
        OPERATORS[name] = function
        return function

    return register


def _each(x: Partial, constant: Array, dims: Shape | None = None) -> Array:
    """A constant's number for each value of one observation."""
    dims = dims or x.dims
    fitted = np.broadcast_to(constant, (1,) * (constant.ndim - len(dims)) + dims)
    by_observation = fitted.reshape(x.batch, -1)
    need((by_observation == by_observation[0]).all(), "treats the rows of a batch differently")
    return np.array(by_observation[0], float)


def _with_constant(x: Partial, constant: Array) -> tuple[Partial, Array]:
    return replace(x, dims=(1,) * (constant.ndim - len(x.dims)) + x.dims), _each(x, constant)


# Dense layers


@_reads("MatMul")
def matmul(x: Partial, b: Array) -> Partial:
    need(x.dims[-1] == x.size and b.ndim in (1, 2), "does not multiply one row by one matrix")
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
    need(not transA and x.dims == (x.batch, x.size), "does not multiply each row by one matrix")
    weight = alpha * (b if transB else b.T).astype(float)
    dims = (x.batch, len(weight))
    return replace(x.dense(weight, None if c is None else beta * _each(x, c, dims)), dims=dims)


# Activations

OPERATORS |= {
    "Relu": lambda x: x.activated("relu"),
    "Sigmoid": lambda x: x.activated("sigmoid"),
    "Tanh": lambda x: x.activated("tanh"),
}


@_reads("LeakyRelu")
def leaky_relu(x: Partial, *, alpha: float = LEAK) -> Partial:
    need(isclose(alpha, LEAK, rel_tol=1e-7), f"has the slope {alpha:g}, where xlnet has {LEAK}")
    return x.activated("leaky_relu")


@_reads("Softmax")
def softmax(x: Partial, *, opset: int, axis: int | None = None) -> Partial:
    """Before version 13 it spans all axes from `axis` on."""
    axis = range(len(x.dims))[(-1 if opset >= 13 else 1) if axis is None else axis]
    span = x.dims[axis] if opset >= 13 else prod(x.dims[axis:])
    is_whole = span == x.size and prod(x.dims[:axis]) == x.batch
    need(is_whole, "does not span exactly the outputs of one observation")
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
    need(not training_mode, "is in training mode (call model.eval() before exporting)")
    rate = round(ratio if given_ratio is None else float(given_ratio.item()), 6)
    need(0 <= rate < 1, f"has the rate {rate:g}")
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
    need(not isinstance(a, Partial), "subtracts one branch from another")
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
    need(b.all(), "divides by 0")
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
    need(not training_mode, "is in training mode (call model.eval() before exporting)")
    need(spatial and x.dims[0] == x.batch, "does not work on channels")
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
    need(missing.of is x, "does more than fill in missing inputs")
    return _filled(x, fill)


@_reads("Imputer")
def imputer(
    x: Partial, *, imputed_value_floats: Sequence[float], replaced_value_float: float = 0
) -> Partial:
    need(np.isnan(replaced_value_float), "replaces other values than missing ones")
    return _filled(x, np.array(imputed_value_floats))


def _filled(x: Partial, fill: Array) -> Partial:
    need(not (x.inputs or x.is_scaled or x.fill is not None), "fills in values after the input")
    return replace(x, fill=_each(x, fill))


# Shapes and types


@_reads("Cast")
def cast(x: Partial, *, to: int, saturate: int = 1, round_mode: str = "") -> Partial:
    need(to in (TensorProto.FLOAT, TensorProto.DOUBLE), "rounds its input")
    return replace(x, is_integer=False)


@_reads("Pad")
def pad(
    x: Partial, given: Array | None = None, *_: Array, pads: Ints = (), **__: object
) -> Partial:
    """PyTorch's older exporter puts a border of no width before a mean pooling."""
    need(not np.any(pads if given is None else given), "adds a border of its own")
    return x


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
    need(is_sigmoid and is_complement and not yes.is_scaled and axis, "joins two branches")
    return replace(yes, is_last=True).noting("The output is the probability of the second class.")


@_reads("ZipMap")
def zip_map(
    x: Partial, *, classlabels_strings: Sequence[str] = (), classlabels_int64s: Ints = ()
) -> Partial:
    return x
