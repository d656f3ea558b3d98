"""Named axes, and positions computed from them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import chain
from math import ceil

from msgspec import Struct


class _IndexArithmetic(Struct, frozen=True, array_like=True):
    def __add__(self, other: IndexLike) -> Index:
        left, right = as_index(self), as_index(other)
        steps = dict(left.steps)
        for axis, step in right.steps:
            steps[axis] = steps.get(axis, 0) + step
        return Index(left.offset + right.offset, tuple(steps.items()))

    __radd__ = __add__

    def __mul__(self, factor: int) -> Index:
        index = as_index(self)
        steps = tuple((axis, step * factor) for axis, step in index.steps if factor)
        return Index(index.offset * factor, steps)

    __rmul__ = __mul__


class Axis(_IndexArithmetic, frozen=True, cache_hash=True):
    """A direction in which a quantity varies. In an index it stands for each of its positions."""

    name: str
    size: int
    first: int = 1  # the number by which people know position 0

    def shortened(self, size: int) -> Axis:
        return Axis(self.name, size, self.first)

    def thinned(self, name: str, most: int) -> tuple[Axis, int]:
        """An axis for at most so many evenly spaced positions of this one, and their gap."""
        gap = ceil(self.size / most)
        return Axis(name, ceil(self.size / gap)), gap


class Index(_IndexArithmetic, frozen=True):
    """offset + Σ step·axis: always a strided view of an array, and a regular pattern of cells."""

    offset: int = 0
    steps: tuple[tuple[Axis, int], ...] = ()

    @property
    def axes(self) -> tuple[Axis, ...]:
        return tuple([axis for axis, _ in self.steps])

    @property
    def lowest(self) -> int:
        return self.offset + sum([step * (axis.size - 1) for axis, step in self.steps if step < 0])

    @property
    def highest(self) -> int:
        return self.offset + sum([step * (axis.size - 1) for axis, step in self.steps if step > 0])

    def step(self, along: Axis | None) -> int:
        for axis, step in self.steps:
            if axis == along:
                return step
        return 0

    def substitute(self, positions: Mapping[Axis, IndexLike]) -> Index:
        if not self.steps:
            return self
        offset = self.offset
        steps: dict[Axis, int] = {}
        for axis, step in self.steps:
            position = positions.get(axis, axis)
            if isinstance(position, int):
                offset += step * position
                continue
            index = as_index(position)
            offset += step * index.offset
            for inner, inner_step in index.steps:
                steps[inner] = steps.get(inner, 0) + step * inner_step
        return Index(offset, tuple(steps.items()))


IndexLike = int | _IndexArithmetic


def as_index(position: IndexLike) -> Index:
    if isinstance(position, Index):
        return position
    if isinstance(position, Axis):
        return Index(0, ((position, 1),))
    assert isinstance(position, int)
    return Index(position)


def merged(groups: Iterable[Iterable[Axis]]) -> tuple[Axis, ...]:
    """Each axis once, in order of appearance."""
    return tuple(dict.fromkeys(chain.from_iterable(groups)))
