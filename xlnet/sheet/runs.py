"""A sheet's cells as runs: one cell's formula, repeated down its column with other values."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import compress
from math import prod
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from xlnet.calc import Array, Axis, Const, Equations, Expr, Index, Ref, Values, view
from xlnet.calc.functions import unmasked
from xlnet.sheet.area import Place, column_letters
from xlnet.sheet.book import Book, Sheet
from xlnet.sheet.formulas import Template, template
from xlnet.sheet.style import FITTING, SCIENTIFIC, Style, decimals


class MovingRow(NamedTuple):
    """A row number, as the first cell of each run has it, and its growth from cell to cell."""

    firsts: list[int]
    step: int


Piece = str | list[str] | MovingRow  # of a formula: the same in all runs, or each run's own


class CellRuns(Struct, frozen=True):
    """Each has `length` cells, one in each of the sheet's row groups from its row on."""

    rows: list[int]
    columns: list[int]
    length: int
    style: Style
    formula: Sequence[Piece] = ()  # empty for a typed value
    values: Array | str | float | None = None  # by run and cell, or the same for all
    may_be_blank: bool = False
    divided: Collection[int] = ()  # the columns that have a left edge

    @property
    def styles(self) -> list[Style]:
        """The plain one, and that of the divided columns if there are any."""
        style = self.style
        return [style, style.but(edges=style.edges + "l")] if self.divided else [style]

    def only(self, are_kept: list[bool]) -> "CellRuns":
        def kept(piece: Piece) -> Piece:
            if isinstance(piece, MovingRow):
                return MovingRow(list(compress(piece.firsts, are_kept)), piece.step)
            return piece if isinstance(piece, str) else list(compress(piece, are_kept))

        return replace(
            self,
            rows=list(compress(self.rows, are_kept)),
            columns=list(compress(self.columns, are_kept)),
            formula=list(map(kept, self.formula)),
            values=self.values[are_kept] if isinstance(self.values, np.ndarray) else self.values,
        )


def runs(book: Book, sheet: Sheet, values: Values) -> list[CellRuns]:
    """An empty cell gives way to whatever else starts in its place."""
    found = [*_label_runs(sheet), *_quantity_runs(book, sheet, values)]
    shown = [each for each in found if each.values is not None]
    taken = {start for each in shown for start in zip(each.rows, each.columns, strict=True)}
    for empty in reversed([each for each in found if each.values is None]):
        starts = list(zip(empty.rows, empty.columns, strict=True))
        shown.append(empty.only([start not in taken for start in starts]))
        taken.update(starts)
    return [each for each in shown if each.rows]


def formula_at_corner(expr: Expr, book: Book, place: Place) -> str:
    """The formula for the top left cell of `place`, anchored for the others."""
    down = next(iter(place.row.axes), None)
    return "".join(map(str, _formula(template(expr, book, place, down), [], None)))


def formula_count(equations: Equations, among: Collection[int] | None = None) -> int:
    count = 0
    for rule in equations.rules:
        if not isinstance(rule.expr, Const) and (among is None or rule.target.quantity in among):
            margin = unmasked(rule.expr)[0] or Index()
            count += sum(at >= 0 for at in margin.each(margin.axes)) * prod(
                axis.size for axis in rule.target.axes if axis not in margin.axes
            )
    return count


def _label_runs(sheet: Sheet) -> Iterator[CellRuns]:
    for place, content, style in sheet.labels:
        axes = place.row.axes + place.column.axes
        down, others = _split_axes(axes, place, sheet) if axes else (None, [])
        rows, columns = place.row.each(others), place.column.each(others)
        yield CellRuns(rows, columns, down.size if down else 1, style, (), content)


def _quantity_runs(book: Book, sheet: Sheet, values: Values) -> Iterator[CellRuns]:
    equations = book.model.equations
    parts: list[tuple[Ref, Expr | None]] = [(rule.target, rule.expr) for rule in equations.rules]
    styles = {
        quantity: _fitted(book.styles[quantity], values[quantity])
        for quantity, place in book.places.items()
        if place.sheet == sheet.name
    }
    parts += [(ref, None) for q in book.model.givens if q in styles for ref in book.blocks(q)]
    for target, expr in parts:
        if target.quantity not in styles:
            continue
        place, (margin, expr) = book.locate(target), unmasked(expr) if expr else (None, None)
        down, others = _split_axes(target.axes, place, sheet, margin)
        pattern = None
        if expr is not None and not isinstance(expr, Const):
            pattern = template(expr, book, place, down or next(iter(place.row.axes), None))
            if down and any(
                (s if isinstance(s, Index) else s.column).step(down) for s in pattern.slots
            ):
                others.append(down)  # it turns a row into a column, so nothing repeats
                down = None
        rows, columns = place.row.each(others), place.column.each(others)
        numbers = view(target, [*others, down] if down else others, values).reshape(len(rows), -1)
        is_blank = expr is None and numbers.dtype == float and np.isnan(numbers).all()
        found = CellRuns(
            rows,
            columns,
            down.size if down else 1,
            styles[target.quantity],
            _formula(pattern, others, down) if pattern else (),
            None if is_blank else numbers,
            target.quantity in equations.may_be_blank,
            {column for column in set(columns) if (target.quantity, column) in sheet.dividers},
        )
        yield found.only([at >= 0 for at in margin.each(others)]) if margin else found


def _split_axes(
    axes: tuple[Axis, ...], place: Place, sheet: Sheet, margin: Index | None = None
) -> tuple[Axis | None, list[Axis]]:
    """The axis that runs from row group to row group, if any, and the rest."""
    repeating = [axis for axis in axes if place.direction(axis) == (sheet.period, 0)]
    repeating = [axis for axis in repeating if not margin or axis not in margin.axes]
    down = max(repeating, key=lambda axis: axis.size, default=None)
    return down, [axis for axis in dict.fromkeys(axes) if axis != down]


def _formula(pattern: Template, others: list[Axis], down: Axis | None) -> list[Piece]:
    def spelt(index: Index, spell: Callable[[int], str]) -> Piece:
        varies = any(map(index.step, others))
        return list(map(spell, index.each(others))) if varies else spell(index.offset)

    pieces: list[Piece] = []
    for text, slot in zip(pattern.pieces, pattern.slots, strict=False):
        if isinstance(slot, Index):
            pieces += [text, spelt(slot, str)]
            continue
        number, step = slot.row + 1, slot.row.step(down)
        pieces += [text + slot.column_anchor, spelt(slot.column, column_letters), slot.row_anchor]
        pieces.append(MovingRow(number.each(others), step) if step else spelt(number, str))
    return [*pieces, pattern.pieces[-1]]


def _fitted(style: Style, values: Array) -> Style:
    if style.number != FITTING:
        return style
    size = max(float(values.max()), -float(values.min()))
    if 0 < size < 1e-3:
        return style.but(number=SCIENTIFIC)
    return style.but(
        number=decimals(5 if size < 2 else 4 if size < 100 else 2 if size < 1e4 else 0)
    )
