"""Fills in gaps and brings each column to a common scale, by the training rows alone."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from xlnet.calc import Axis, Expr, Index, Model, Operand, Ref
from xlnet.calc.entries import is_filled, or_zero
from xlnet.calc.functions import absolute, larger, largest, smallest, sqrt, total, where
from xlnet.nn.scores import mean, variance

_Kind = TypeVar("_Kind")
_ROUNDING = 1e-11  # of its mean: the deviation that a constant column may seem to have


class Scaling(NamedTuple):
    centre: Ref
    spread: Ref

    def apply(self, raw: Expr) -> Expr:
        return (raw - self.centre) / self.spread

    def undo(self, scaled: Expr) -> Expr:
        return scaled * self.spread + self.centre


class Sample(NamedTuple):
    """The training rows of a table: all its rows, or those that a 1 marks."""

    table: Ref  # row, column
    size: int
    marks: Ref | None = None
    # By column, cells that may be blank. They are the typed ones: a formula's "" is no number.
    gappy: Mapping[int, Ref] = {}

    def means(self, model: Model) -> Ref:
        rows, axis = self.table.axes
        means = model.declare("mean", axis)
        for place, cells, has_gaps in self._columns([True] * axis.size):
            count: Operand = self.size
            if has_gaps:
                count = larger(total(self._marked(is_filled(cells), 1), rows), 1)
            amount = total(self._marked(or_zero(cells) if has_gaps else cells), rows)
            model.assign(means.at(axis, place), amount / count)
        return means

    def deviations(self, model: Model, means: Ref, wanted: Sequence[bool]) -> Ref:
        """A gap counts as the mean. 0 for a column that is not wanted."""
        rows, axis = self.table.axes
        deviations = model.declare("standard deviation", axis)
        for place, cells, has_gaps in self._columns(wanted):
            off = (or_zero(cells) if has_gaps else cells) - means.at(axis, place)
            squares = self._marked(*([is_filled(cells)] if has_gaps else []), off, off)
            model.assign(deviations.at(axis, place), sqrt(total(squares, rows) / self.size))
        for place, is_wanted in stretches(axis, wanted):
            if not is_wanted:
                model.assign(deviations.at(axis, place), 0)
        return deviations

    def _marked(self, first: Expr, *factors: Operand) -> Expr:
        product = self.marks * first if self.marks else first
        for factor in factors:
            product = product * factor
        return product

    def _columns(self, wanted: Sequence[bool]) -> Iterator[tuple[Index, Ref, bool]]:
        axis = self.table.axes[1]
        complete = [each and k not in self.gappy for k, each in enumerate(wanted)]
        for place, is_complete in stretches(axis, complete):
            if is_complete:
                yield place, self.table.at(axis, place), False
        yield from ((Index(k), cells, True) for k, cells in self.gappy.items() if wanted[k])


def stretches(axis: Axis, kinds: Sequence[_Kind]) -> Iterator[tuple[Index, _Kind]]:
    """Neighbouring positions of one kind, which one rule can serve."""
    first = 0
    for kind, same in groupby(kinds):
        size = len(list(same))
        yield axis.shortened(size) + first, kind
        first += size


def standard(means: Ref, deviations: Ref, is_shared: bool) -> tuple[Expr, Expr]:
    """The centre and the spread. Shared, they are those of all columns together."""
    (axis,) = means.axes
    centre: Expr = means
    spread: Expr = deviations
    if is_shared:
        centre = mean(means, axis)
        spread = sqrt(mean(deviations * deviations, axis) + variance(means, centre, axis))
    return centre, where(spread > _ROUNDING * absolute(centre), spread, 1)


def minmax(table: Ref, is_shared: bool) -> tuple[Expr, Expr]:
    over = table.axes if is_shared else table.axes[:1]
    low, high = smallest(table, *over), largest(table, *over)
    return low, where(high > low, high - low, 1)


def scaling_of(
    model: Model, centre: Expr, spread: Expr, axis: Axis, wanted: Sequence[bool]
) -> Scaling:
    """A column that is not wanted keeps its values."""
    scaling = Scaling(model.declare("centre", axis), model.declare("spread", axis))
    for place, is_wanted in stretches(axis, wanted):
        for ref, value, neutral in (scaling.centre, centre, 0), (scaling.spread, spread, 1):
            model.assign(ref.at(axis, place), value.at(axis, place) if is_wanted else neutral)
    return scaling
