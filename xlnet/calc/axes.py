"""Named axes, and positions computed from them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import chain
from math import ceil, prod

from msgspec import Struct


class _IndexArithmetic(Struct, frozen=True, array_like=True):
    def __add__(self, other: IndexLike) -> Index:
        left, right = as_index(self), as_index(other)
        if not left.steps or not right.steps:
            return Index(left.offset + right.offset, left.steps or right.steps)
        steps = dict(left.steps)
        for axis, step in right.steps:
            steps[axis] = steps.get(axis, 0) + step
        return _index(left.offset + right.offset, steps)

    __radd__ = __add__

    def __mul__(self, factor: int) -> Index:
        index = as_index(self)
        steps = tuple((axis, step * factor) for axis, step in index.steps if factor)
        return Index(index.offset * factor, steps)

    __rmul__ = __mul__

    def __sub__(self, other: IndexLike) -> Index:
        return self + as_index(other) * -1

    def __rsub__(self, other: int) -> Index:
        return self * -1 + other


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

    @property
    def is_one_to_one(self) -> bool:
        """Whether each step is longer than all the shorter ones reach, so that none meet."""
        reach = 0
        for step, size in sorted((abs(step), axis.size) for axis, step in self.steps):
            if size > 1 and step <= reach:
                return False
            reach += step * (size - 1)
        return True

    def step(self, along: Axis | None) -> int:
        for axis, step in self.steps:
            if axis == along:
                return step
        return 0

    def each(self, axes: Iterable[Axis]) -> list[int]:
        """Its value at every position of `axes`, the last running fastest, and 0 of any other."""
        found = [self.offset]
        for axis in axes:
            step = self.step(axis)
            found = [start + step * position for start in found for position in range(axis.size)]
        return found

    def solved_for(self, wanted: Index) -> dict[Axis, Index] | None:
        """The positions of its axes that give `wanted`, like digits; None if there are none."""
        if not self.lowest <= wanted.offset <= self.highest:
            return None
        digits = {axis: Index() for axis in self.axes}
        places = sorted(
            (each for each in self.steps if each[0].size > 1), key=lambda each: -each[1]
        )
        rest = wanted.offset - self.offset
        for axis, step in places:
            digit, rest = divmod(rest, step)
            digits[axis] = Index(digit)
        for moving, stride in (each for each in wanted.steps if each[0].size > 1):
            fitting = [(axis, stride // step) for axis, step in places if stride % step == 0]
            if not fitting:
                return None
            digits[fitting[0][0]] += moving * fitting[0][1]
        is_inside = all(0 <= at.lowest <= at.highest < axis.size for axis, at in digits.items())
        return digits if is_inside and not rest else None

    def substitute(self, positions: Mapping[Axis, IndexLike]) -> Index:
        if not self.steps:
            return self
        offset = self.offset
        steps: dict[Axis, int] = {}
        for axis, step in self.steps:
            position = positions.get(axis, axis)
            if isinstance(position, int):
                offset += step * position
            elif isinstance(position, Index):
                offset += step * position.offset
                for inner, inner_step in position.steps:
                    steps[inner] = steps.get(inner, 0) + step * inner_step
            else:
                steps[position] = steps.get(position, 0) + step
        return _index(offset, steps)


IndexLike = int | Axis | Index


def as_index(position: int | _IndexArithmetic) -> Index:
    if isinstance(position, Index):
        return position
    if isinstance(position, Axis):
        return Index(0, ((position, 1),))
    assert isinstance(position, int)
    return Index(position)


def _index(offset: int, steps: dict[Axis, int]) -> Index:
    return Index(offset, tuple([each for each in steps.items() if each[1]]))


def size_of(axes: Iterable[Axis]) -> int:
    """How many positions they have together."""
    return prod(axis.size for axis in axes)


def flattened(axes: Iterable[Axis]) -> Index:
    """The place in a list of all positions of these axes, the last running fastest."""
    index = Index()
    for axis in axes:
        index = index * axis.size + axis
    return index


def merged(groups: Iterable[Iterable[Axis]]) -> tuple[Axis, ...]:
    """Each axis once, in order of appearance."""
    return tuple(dict.fromkeys(chain.from_iterable(groups)))
