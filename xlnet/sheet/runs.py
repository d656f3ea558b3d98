"""A sheet's cells as runs: one cell's formula, repeated down its column with other values."""

from collections.abc import Collection, Iterator
from itertools import compress
from math import prod

import numpy as np
from msgspec import Struct

from xlnet.calc import Array, Axis, Const, Equations, Expr, Index, Ref, Values, view
from xlnet.calc.functions import unmasked
from xlnet.sheet.area import Place, column_letters
from xlnet.sheet.book import Book, Sheet
from xlnet.sheet.formulas import Template, template
from xlnet.sheet.style import FITTING, SCIENTIFIC, Style, decimals


class MovingRow(Struct, frozen=True):
    """A row number in a formula, as the first cell of the run has it, and its growth."""

    number: int
    step: int

    def after(self, cells: int) -> int:
        return self.number + cells * self.step


Formula = tuple[str | MovingRow, ...]


class Run(Struct, frozen=True):
    """`length` cells, one in each of the sheet's stripes from `row` on."""

    row: int
    column: int
    length: int
    style: Style
    formula: Formula  # empty for a typed value
    values: Array | str | float | None  # one for each cell, or the same for all
    may_be_blank: bool = False


def runs(book: Book, sheet: Sheet, values: Values) -> list[Run]:
    found = [*_label_runs(sheet), *_quantity_runs(book, sheet, values)]
    filled = [run for run in found if run.values is not None]
    backgrounds = {(run.row, run.column): run for run in found if run.values is None}
    for run in filled:
        backgrounds.pop((run.row, run.column), None)
    return [*filled, *backgrounds.values()]


def formula_at_corner(expr: Expr, book: Book, place: Place) -> str:
    """The formula for the top left cell of `place`, anchored for the others."""
    down = next(iter(place.row.axes), None)
    (formula,) = _formulas(template(expr, book, place, down), [], None)
    return "".join(map(str, formula))


def formula_count(equations: Equations, among: Collection[int] | None = None) -> int:
    count = 0
    for rule in equations.rules:
        if not isinstance(rule.expr, Const) and (among is None or rule.target.quantity in among):
            margin = unmasked(rule.expr)[0] or Index()
            count += sum(at >= 0 for at in margin.each(margin.axes)) * prod(
                axis.size for axis in rule.target.axes if axis not in margin.axes
            )
    return count


def _label_runs(sheet: Sheet) -> Iterator[Run]:
    for place, content, style in sheet.labels:
        if not place.row.steps and not place.column.steps:
            yield Run(place.row.offset, place.column.offset, 1, style, (), content)
            continue
        down, others = _split_axes(place.row.axes + place.column.axes, place, sheet)
        for row, column in zip(*(i.each(others) for i in (place.row, place.column)), strict=True):
            yield Run(row, column, down.size if down else 1, style, (), content)


def _quantity_runs(book: Book, sheet: Sheet, values: Values) -> Iterator[Run]:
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
        length = down.size if down else 1
        numbers = view(target, [*others, down] if down else others, values)
        typed: list[Formula] = [()] * prod(axis.size for axis in others)
        formulas = _formulas(pattern, others, down) if pattern else typed
        is_blank = expr is None and numbers.dtype == float and np.isnan(numbers).all()
        style, has_gaps = styles[target.quantity], target.quantity in equations.may_be_blank
        divided = style.but(edges=style.edges + "l")
        rows, columns = place.row.each(others), place.column.each(others)
        cells = zip(rows, columns, formulas, np.ndindex(*(a.size for a in others)), strict=True)
        shown_cells = compress(cells, [at >= 0 for at in margin.each(others)]) if margin else cells
        for row, column, formula, position in shown_cells:
            own = numbers[position] if down else numbers[(*position, None)]
            shown = divided if (target.quantity, column) in sheet.dividers else style
            yield Run(row, column, length, shown, formula, None if is_blank else own, has_gaps)


def _split_axes(
    axes: tuple[Axis, ...], place: Place, sheet: Sheet, margin: Index | None = None
) -> tuple[Axis | None, list[Axis]]:
    """The axis that runs from stripe to stripe, if any, and the rest."""
    striped = [axis for axis in axes if place.direction(axis) == (sheet.period, 0)]
    striped = [axis for axis in striped if not margin or axis not in margin.axes]
    down = max(striped, key=lambda axis: axis.size, default=None)
    return down, [axis for axis in dict.fromkeys(axes) if axis != down]


def _formulas(pattern: Template, others: list[Axis], down: Axis | None) -> list[Formula]:
    count = prod(axis.size for axis in others)
    parts: list[list[str] | list[MovingRow]] = []
    for piece, slot in zip(pattern.pieces, pattern.slots, strict=False):
        if isinstance(slot, Index):
            parts.append([f"{piece}{number}" for number in slot.each(others)])
            continue
        before, step = piece + slot.column_anchor, slot.row.step(down)
        columns, rows = slot.column.each(others), slot.row.each(others)
        parts.append([before + column_letters(column) + slot.row_anchor for column in columns])
        if step:
            parts.append([MovingRow(row + 1, step) for row in rows])
        else:
            parts.append([str(row + 1) for row in rows])
    parts.append([pattern.pieces[-1]] * count)
    return list(zip(*parts, strict=True))


def _fitted(style: Style, values: Array) -> Style:
    if style.number != FITTING:
        return style
    size = max(float(values.max()), -float(values.min()))
    if 0 < size < 1e-3:
        return style.but(number=SCIENTIFIC)
    return style.but(
        number=decimals(5 if size < 2 else 4 if size < 100 else 2 if size < 1e4 else 0)
    )
