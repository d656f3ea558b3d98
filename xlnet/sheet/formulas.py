"""Expressions as formulas. One template serves all the cells of a rule."""

import re
from math import prod
from typing import ClassVar

from msgspec import Struct

from xlnet.calc import Axis, Call, Const, Expr, Index, Pick, Reduce, Ref
from xlnet.calc.printing import ATOM, COMPARISON, JOIN, NEGATION, PRODUCT, SUM, Printer, Text, terms
from xlnet.errors import InputError
from xlnet.sheet.area import Place, sheet_prefix
from xlnet.sheet.book import Book

MAX_FORMULA = 8192
_SLOT = "\0"  # stands for an address while the text is put together
# Within SUMPRODUCT these work on whole ranges in every application; functions do not.
_ON_RANGES = {"+", "-", "*", "/", "negate", ">", ">=", "<", "<=", "="}
_ON_RANGES |= {"&", "FILLED", "OR_ZERO", "SAME_TEXT"}


class Slot(Struct, frozen=True):
    """One address in a template, with the `$` that lets the formula be copied along its block."""

    row: Index
    column: Index
    row_anchor: str
    column_anchor: str


class Template(Struct, frozen=True):
    """The text of a formula is pieces[0], slots[0], pieces[1] and so on."""

    pieces: list[str]
    slots: list[Slot]


def template(expr: Expr, book: Book, target: Place, down: Axis | None) -> Template:
    """The formula for `expr` in the cells `target`, made to be copied along `down`."""
    printer = _FormulaPrinter(book, target, down)
    split = re.split(f"{_SLOT}(\\d+){_SLOT}", printer.print(expr).text)
    pieces, slots = split[::2], [printer.slots[int(number)] for number in split[1::2]]
    if sum(map(len, pieces)) + len("$XFD$1048576") * len(slots) > MAX_FORMULA:
        raise InputError(
            f"A formula on the sheet {target.sheet} would be longer than a cell can hold "
            f"({MAX_FORMULA:,} characters). Use fewer neurons in a layer (--hidden)."
        )
    return Template(pieces, slots)


def literal(value: float | str) -> str:
    if isinstance(value, str):
        return '"' + value.replace('"', '""') + '"'
    return repr(float(value)).removesuffix(".0").upper()


class _FormulaPrinter(Printer):
    spelling: ClassVar = {"negate": "-", "OR_TEXT": "IFERROR"}

    def __init__(self, book: Book, target: Place, down: Axis | None) -> None:
        self.book, self.target, self.down = book, target, down
        across = [(abs(step), axis) for axis, step in target.column.steps if axis.size > 1]
        self.across = min(across, key=lambda each: each[0])[1] if across else None
        self.names = {ref.quantity: name for name, ref in book.names.items() if not ref.indices}
        self.ranging: tuple[Axis, ...] = ()  # inside a reduction, the axes that ranges span
        self.slots: list[Slot] = []

    def print(self, expr: Expr) -> Text:
        match expr:
            case Call("BLANK" | "OR_ZERO", (argument,)):
                return self.print(argument)
            case Call("FILLED", (cell,)):
                return Text(self.print(cell).within(JOIN) + '<>""', COMPARISON)
            case Call("SAME_TEXT", (left, right)):
                return self.print(left.equals(right))
        return super().print(expr)

    def leaf(self, expr: Const | Ref | Reduce | Pick) -> Text:
        match expr:
            case Const(value):
                return Text(literal(value), NEGATION if literal(value)[0] == "-" else ATOM)
            case Ref(quantity) if quantity in self.names:
                return Text(self.names[quantity])
            case Ref():
                return Text(self._range(expr, self.ranging))
            case Pick():
                return self._look_up(expr)
            case Reduce(function, Call("POINT", (Ref() as y, Ref() as x)), over):
                return Text(f"{function}({self._range(y, over)},{self._range(x, over)})")
        if self._fits_ranges(expr):
            outer, self.ranging = self.ranging, expr.over
            text = self._over_ranges(expr)
            self.ranging = outer
            return Text(text)
        listed = [self.print(term) for term in terms(expr)]
        if expr.function == "SUM":
            return Text("+".join(term.within(SUM) for term in listed), SUM)
        assert expr.function != "ARGMAX", "MATCH needs its cells side by side"
        return Text(f"{expr.function}({','.join(term.text for term in listed)})")

    def _range(self, ref: Ref, over: tuple[Axis, ...]) -> str:
        place = self.book.locate(ref)
        spanned = [axis for axis in over if axis in ref.axes]
        corners = [dict.fromkeys(spanned, 0)]
        if spanned:
            corners.append({axis: axis.size - 1 for axis in spanned})
        prefix = "" if place.sheet == self.target.sheet else sheet_prefix(place.sheet)
        return prefix + ":".join(self._slot(place.substitute(corner)) for corner in corners)

    def _slot(self, place: Place) -> str:
        stays_in_row = self.down is not None and not place.row.step(self.down)
        stays_in_column = not place.column.step(self.across) if self.across else stays_in_row
        self.slots.append(Slot(place.row, place.column, "$" * stays_in_row, "$" * stays_in_column))
        return f"{_SLOT}{len(self.slots) - 1}{_SLOT}"

    def _look_up(self, pick: Pick) -> Text:
        step = max(self.book.locate(pick.table).direction(pick.along))
        position: Expr = pick.position
        if step > 1:
            position = (position - pick.along.first if pick.along.first else position) * step + 1
        elif pick.along.first == 0:
            position = position + 1
        cells = self._range(pick.table, (pick.along, *self.ranging))
        whole_row = ",0" if set(self.ranging) & set(pick.table.axes) else ""
        return Text(f"INDEX({cells},{self.print(position).text}{whole_row})")

    def _fits_ranges(self, expr: Reduce) -> bool:
        """Whether the operand can be written with ranges, all of one shape."""
        if expr.function == "SUM" and prod(axis.size for axis in expr.over) < 3:
            return False
        if expr.function != "SUM" and not isinstance(expr.operand, Ref):
            return False
        shapes = self._shapes(expr.operand, expr.over)
        return len(shapes) == 1 and None not in shapes

    def _shapes(self, expr: Expr, over: tuple[Axis, ...]) -> set[object]:
        if not set(over) & set(expr.axes):
            return set()
        match expr:
            case Call(function, arguments) if function in _ON_RANGES:
                return set().union(*(self._shapes(argument, over) for argument in arguments))
            case Pick(table, along, position) if not set(over) & set(position.axes):
                is_row = self.book.locate(table).direction(along) == (1, 0)
                return self._shapes(table, over) if is_row else {None}
            case Ref():
                place = self.book.locate(expr)
                others = {axis: 0 for axis in expr.axes if axis not in over}
                if place.substitute(others).area.size == prod(axis.size for axis in over):
                    return {tuple(place.direction(axis) for axis in over)}
        return {None}

    def _over_ranges(self, expr: Reduce) -> str:
        operand = expr.operand
        if expr.function == "SUM":
            # Not SUM or AVERAGE: opening a file without stored values, LibreOffice 7.4 has
            # those count only the first of the formula cells that it has yet to calculate.
            factors = operand.operands if _is_product(operand) else ()
            if factors and all(_is_range(factor, expr.over) for factor in factors):
                return f"SUMPRODUCT({','.join(self.print(factor).text for factor in factors)})"
            text = self.print(operand)
            return (
                f"SUMPRODUCT({text.text if text.binding >= SUM else text.within(PRODUCT) + '*1'})"
            )
        cells = self.print(operand).text
        if expr.function == "ARGMAX":
            return f"MATCH(MAX({cells}),{cells},0)"
        return f"{expr.function.removesuffix('_NUMBERS')}({cells})"


def _is_product(expr: Expr) -> bool:
    return isinstance(expr, Call) and expr.function == "*"


def _is_range(expr: Expr, over: tuple[Axis, ...]) -> bool:
    if isinstance(expr, Call) and expr.function == "OR_ZERO":
        return _is_range(expr.arguments[0], over)
    return isinstance(expr, Ref | Pick) and bool(set(over) & set(expr.axes))
