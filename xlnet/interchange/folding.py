"""Gathers a model's small operations into xlnet's layers, without changing what they compute.

A graph has a node each for the product, the bias, a batch normalisation and the activation, where
xlnet has one layer. So a scaling waits until there are weights to fold it into.
"""

from dataclasses import dataclass, replace
from math import prod
from typing import NamedTuple, get_args

import numpy as np
from msgspec import structs

from xlnet import reference
from xlnet.interchange.model import TrainedNet, scaling, unscaled
from xlnet.reference.arrays import Array, Named, Shape
from xlnet.reference.chain import chain_of
from xlnet.spec import Training
from xlnet.spec import layers as kinds
from xlnet.spec.schema import Output

MAX_PARAMETERS = 250_000
MAX_VALUES = 100_000  # of one observation, in all layers
MAX_LAYERS = 30


class Unsupported(Exception):
    """Why a node can't be read, as the end of a sentence about it."""


def need(condition: object, otherwise: str) -> None:
    if not condition:
        raise Unsupported(otherwise)


class Filled(NamedTuple):
    spec: kinds.LayerSpec
    parameters: Named
    output_shape: Shape


@dataclass(frozen=True, eq=False)
class Partial:
    """A tensor of the graph: factor · (the output of these layers) + offset."""

    dims: Shape  # as the graph sees it, with the batch
    batch: int
    shape: Shape  # of the network's input
    factor: Array  # for each value of one observation
    offset: Array
    layers: tuple[Filled, ...] = ()
    inputs: reference.Preparation | None = None  # settled by the first layer
    fill: Array | None = None
    is_integer: bool = False
    gives_logarithms: bool = False
    is_last: bool = False  # only reshaping may follow
    notes: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return len(self.factor)

    @property
    def held(self) -> Shape:
        """The shape that a further layer would be given."""
        return self.layers[-1].output_shape if self.layers else self.shape

    @property
    def is_scaled(self) -> bool:
        return bool((self.factor != 1).any() or self.offset.any())

    def noting(self, note: str) -> "Partial":
        return self if note in self.notes else replace(self, notes=(*self.notes, note))

    def reshaped(self, dims: Shape) -> "Partial":
        """An input that is an image at any time before the first layer stays one, to draw in."""
        if not self.layers and dims[:1] == (self.batch,) and len(dims) in (3, 4):
            return replace(self, dims=dims, shape=(1, *dims[1:])[-3:])
        return replace(self, dims=dims)

    def scaled(self, factor: Array | float, offset: Array | float) -> "Partial":
        return replace(self, factor=self.factor * factor, offset=self.offset * factor + offset)

    def shifted(self, offset: Array) -> "Partial":
        """The first sum after a product is its bias."""
        last = self.layers[-1] if self.layers else None
        moved = self.scaled(1, offset)
        is_bias = last and "bias" not in last.parameters and not self.is_scaled
        return moved._folded_back() if is_bias else moved

    def dense(self, weight: Array, bias: Array | None) -> "Partial":
        ready = self._settled()
        parameters = _with_bias(weight * ready.factor, weight @ ready.offset, bias)
        return ready._then(kinds.Dense(len(weight), bias="bias" in parameters), parameters)

    def conv(self, weight: Array, bias: Array | None, stride: int, padding: int) -> "Partial":
        ready = self._settled()
        if padding and ready._by_channel()[1].any():  # the border is not shifted
            ready = ready._with_own_layer()
        factor, offset = ready._by_channel()
        parameters = _with_bias(weight * factor[:, None, None], weight.sum((2, 3)) @ offset, bias)
        spec = kinds.Conv(len(weight), weight.shape[-1], stride, padding, bias="bias" in parameters)
        return ready._then(spec, parameters)

    def passed(self, spec: kinds.MaxPool | kinds.MeanPool | kinds.Dropout) -> "Partial":
        """Through a layer without weights, which a scaling can wait behind."""
        ready = self._settled()
        if isinstance(spec, kinds.Dropout):
            return ready._then(spec, {}).scaled(ready.factor, ready.offset)
        if isinstance(spec, kinds.MaxPool) and (ready._by_channel()[0] < 0).any():
            ready = ready._with_own_layer()
        pooled = ready._then(spec, {})
        return pooled.scaled(*(np.repeat(a, prod(pooled.held[1:])) for a in ready._by_channel()))

    def activated(self, name: str) -> "Partial":
        ready = self._settled()
        # A rising function gives the same before a maximum as after it.
        between = () if name == "softmax" else (kinds.MaxPool,)
        layers = list(ready.layers)
        k = len(layers) - 1
        while k >= 0 and isinstance(layers[k].spec, (kinds.Dropout, *between)):
            k -= 1
        is_open = k >= 0 and _is_linear(layers[k].spec) and not ready.is_scaled
        needs_dense = name == "softmax"
        if not is_open or (needs_dense and not isinstance(layers[k].spec, kinds.Dense)):
            ready = ready._with_own_layer(as_dense=needs_dense)
            layers, k = list(ready.layers), len(layers)
        layers[k] = layers[k]._replace(spec=structs.replace(layers[k].spec, activation=name))
        return replace(ready, layers=tuple(layers))

    def joined(self, other: "Partial") -> "Partial":
        """self + other, where one is worked out from the other."""
        short, long = sorted((self._flushed(), other._flushed()), key=lambda p: len(p.layers))
        count, inner = len(short.layers), long.layers[len(short.layers) :]
        mine, theirs = (
            [*(p.inputs or ())[1:], *_contents(p.layers[:count])] for p in (short, long)
        )
        is_same = len(mine) == len(theirs) and all(map(np.array_equal, mine, theirs))
        if not (inner and is_same and short.dims == long.dims and short.held == long.held):
            raise Unsupported("adds two branches, neither of which is the start of the other")
        return short._then(kinds.Residual(tuple(each.spec for each in inner)), _named(inner))

    def finished(self) -> TrainedNet:
        done = self
        while done.layers and isinstance(done.layers[-1].spec, kinds.Dropout):
            done = replace(done, layers=done.layers[:-1])
        last = done.layers[-1].spec if done.layers else None
        is_output = isinstance(last, kinds.Dense) and last.activation in get_args(Output)
        if not is_output or not done.factor.all():
            done = done._settled()._with_own_layer(as_dense=True)
        net = reference.Net(tuple(each.spec for each in done.layers), done.shape, Training())
        assert done.inputs
        return TrainedNet(
            net,
            _named(done.layers),
            done.inputs,
            scaling(done.offset, done.factor),
            gives_logarithms=done.gives_logarithms,
            notes=done.notes,
        )

    def _settled(self) -> "Partial":
        """The scaling so far goes into the inputs' own, or into the last layer if that can be."""
        if self.inputs:
            return self._folded_back()
        fill = np.full(self.size, np.nan) if self.fill is None else self.fill
        if not self.factor.all():
            return replace(self, inputs=unscaled(self.size)._replace(fill=fill))
        inputs = reference.Preparation(fill, 0 - self.offset / self.factor, 1 / self.factor)
        return replace(self._plain(), inputs=inputs)

    def _flushed(self) -> "Partial":
        ready = self._settled()
        return ready._with_own_layer() if ready.is_scaled else ready

    def _folded_back(self) -> "Partial":
        is_open = self.layers and _is_linear(self.layers[-1].spec)
        if not (is_open and self.is_scaled and self._is_by_channel):
            return self
        (factor, offset), last = self._by_channel(), self.layers[-1]
        bias = last.parameters["bias"] * factor if "bias" in last.parameters else None
        parameters = _with_bias((last.parameters["weight"].T * factor).T, offset, bias)
        last = Filled(structs.replace(last.spec, bias="bias" in parameters), parameters, self.held)
        return replace(self._plain(), layers=(*self.layers[:-1], last))

    def _with_own_layer(self, as_dense: bool = False) -> "Partial":
        """A layer whose neurons each read one value: for what has no weights to go with."""
        is_image = len(self.held) == 3 and self._is_by_channel and not as_dense
        factor, offset = self._by_channel() if is_image else (self.factor, self.offset)
        _check_size(len(factor) ** 2, "parameters", MAX_PARAMETERS)
        weight = np.diag(factor)[..., None, None] if is_image else np.diag(factor)
        parameters = _with_bias(weight, offset, None)
        has_bias = "bias" in parameters
        spec = (
            kinds.Conv(len(factor), 1, bias=has_bias)
            if is_image
            else kinds.Dense(len(factor), bias=has_bias)
        )
        return self._then(spec, parameters).noting(
            "A scaling, an activation or the output has no weights to go with, so it has a layer "
            "of its own, in which each neuron reads one value."
        )

    @property
    def _is_by_channel(self) -> bool:
        return not np.ptp(np.reshape([self.factor, self.offset], (2, self.held[0], -1)), 2).any()

    def _by_channel(self) -> tuple[Array, Array]:
        if not self._is_by_channel:
            raise Unsupported("follows a scaling that differs from pixel to pixel")
        pixels = prod(self.held[1:])
        return self.factor[::pixels], self.offset[::pixels]

    def _plain(self) -> "Partial":
        return replace(self, factor=np.ones(prod(self.held)), offset=np.zeros(prod(self.held)))

    def _then(self, spec: kinds.LayerSpec, parameters: Named) -> "Partial":
        if self.layers and getattr(self.layers[-1].spec, "activation", "") == "softmax":
            raise Unsupported("follows a softmax, which only the output layer can have")
        shape = chain_of([spec], self.held, 0)[0].output_shape
        if min(shape) < 1:
            raise Unsupported(f"has a window that is larger than its input, {self.held}")
        layers = (*self.layers, Filled(spec, parameters, shape))
        _check_size(len(layers), "layers", MAX_LAYERS)
        _check_size(sum(a.size for a in _named(layers).values()), "parameters", MAX_PARAMETERS)
        _check_size(sum(prod(each.output_shape) for each in layers), "neurons", MAX_VALUES)
        return replace(self, layers=layers)._plain()


def start(dims: Shape, batch: int, is_integer: bool) -> Partial:
    size = prod(dims) // batch
    _check_size(size, "inputs", MAX_VALUES)
    flat = Partial(dims, batch, (size,), np.ones(size), np.zeros(size), is_integer=is_integer)
    return flat.reshaped(dims)


def _check_size(count: int, things: str, limit: int) -> None:
    if count > limit:
        raise Unsupported(f"makes the model too large: {count:,} {things}, of at most {limit:,}")


def _is_linear(spec: kinds.LayerSpec) -> bool:
    return isinstance(spec, kinds.Dense | kinds.Conv) and spec.activation == "linear"


def _with_bias(weight: Array, shift: Array, bias: Array | None) -> Named:
    if bias is None and not shift.any():
        return {"weight": weight}
    return {"weight": weight, "bias": shift if bias is None else shift + bias}


def _named(layers: tuple[Filled, ...]) -> Named:
    return {
        f"{k}.{name}": a for k, each in enumerate(layers) for name, a in each.parameters.items()
    }


def _contents(layers: tuple[Filled, ...]) -> list[Array]:
    return [np.array(repr([each.spec for each in layers])), *_named(layers).values()]
