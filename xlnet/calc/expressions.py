"""Expressions over named axes. Workbooks store them, so their fields are part of the format."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Self, cast

from msgspec import Struct
from msgspec.structs import replace

from xlnet.calc.axes import Axis, Index, IndexLike, merged


class _Node(Struct, frozen=True, array_like=True, tag=True):
    @property
    def operands(self) -> tuple[Expr, ...]:
        return ()

    @property
    def axes(self) -> tuple[Axis, ...]:
        """The axes along which the value varies."""
        return merged([operand.axes for operand in self.operands])

    def substitute(self, positions: Mapping[Axis, IndexLike]) -> Self:
        return self

    def at(self, axis: Axis, position: IndexLike) -> Self:
        """The same expression with `axis` fixed, shifted or renamed."""
        return self.substitute({axis: position})

    def refs(self) -> Iterator[Ref]:
        for operand in self.operands:
            yield from operand.refs()

    def __add__(self, other: Operand) -> Call:
        return call("+", self, other)

    def __radd__(self, other: Operand) -> Call:
        return call("+", other, self)

    def __sub__(self, other: Operand) -> Call:
        return call("-", self, other)

    def __rsub__(self, other: Operand) -> Call:
        return call("-", other, self)

    def __mul__(self, other: Operand) -> Call:
        return call("*", self, other)

    def __rmul__(self, other: Operand) -> Call:
        return call("*", other, self)

    def __truediv__(self, other: Operand) -> Call:
        return call("/", self, other)

    def __rtruediv__(self, other: Operand) -> Call:
        return call("/", other, self)

    def __neg__(self) -> Call:
        return call("negate", self)

    def __gt__(self, other: Operand) -> Call:
        return call(">", self, other)

    def __ge__(self, other: Operand) -> Call:
        return call(">=", self, other)

    def __lt__(self, other: Operand) -> Call:
        return call("<", self, other)

    def __le__(self, other: Operand) -> Call:
        return call("<=", self, other)

    def equals(self, other: Operand) -> Call:
        return call("=", self, other)


class Const(_Node, frozen=True):
    value: float | str


class Ref(_Node, frozen=True):
    """A quantity of the model, or a part of it: one index for each of its axes."""

    quantity: int
    indices: tuple[Index, ...]

    @property
    def axes(self) -> tuple[Axis, ...]:
        # As `merged` would, without a tuple for each index: a build asks for this very often.
        return tuple({axis: None for index in self.indices for axis, _ in index.steps})

    def substitute(self, positions: Mapping[Axis, IndexLike]) -> Self:
        return replace(self, indices=tuple(index.substitute(positions) for index in self.indices))

    def refs(self) -> Iterator[Ref]:
        yield self


class Call(_Node, frozen=True):
    """An operator or function, applied position by position."""

    function: str
    arguments: tuple[Expr, ...]
    # How a textbook writes it, where the formula is less plain: "σ({})" and what fills it.
    notation: str = ""
    noted: tuple[Expr, ...] = ()

    @property
    def operands(self) -> tuple[Expr, ...]:
        return self.arguments

    def substitute(self, positions: Mapping[Axis, IndexLike]) -> Self:
        return replace(
            self,
            arguments=tuple(each.substitute(positions) for each in self.arguments),
            noted=tuple(each.substitute(positions) for each in self.noted),
        )

    def written_as(self, notation: str, *noted: Expr) -> Call:
        return replace(self, notation=notation, noted=noted)


class Reduce(_Node, frozen=True):
    """One value from all positions along some axes."""

    function: str
    operand: Expr
    over: tuple[Axis, ...]

    @property
    def operands(self) -> tuple[Expr, ...]:
        return (self.operand,)

    @property
    def axes(self) -> tuple[Axis, ...]:
        return tuple(axis for axis in self.operand.axes if axis not in self.over)

    def substitute(self, positions: Mapping[Axis, IndexLike]) -> Self:
        free = {axis: to for axis, to in positions.items() if axis not in self.over}
        return replace(self, operand=self.operand.substitute(free))


class Pick(_Node, frozen=True):
    """The entry of `table` at a computed position, counted from `along.first`."""

    table: Ref
    along: Axis
    position: Expr

    @property
    def operands(self) -> tuple[Expr, ...]:
        return (self.table, self.position)

    @property
    def axes(self) -> tuple[Axis, ...]:
        rest = (axis for axis in self.table.axes if axis != self.along)
        return merged([self.position.axes, rest])

    def substitute(self, positions: Mapping[Axis, IndexLike]) -> Self:
        free = {axis: to for axis, to in positions.items() if axis != self.along}
        return replace(
            self, table=self.table.substitute(free), position=self.position.substitute(positions)
        )


Expr = Const | Ref | Call | Reduce | Pick
Operand = _Node | float | str


def as_expr(operand: Operand) -> Expr:
    if isinstance(operand, _Node):
        return cast(Expr, operand)
    return Const(operand if isinstance(operand, str) else float(operand))


def call(function: str, *arguments: Operand) -> Call:
    return Call(function, tuple(map(as_expr, arguments)))


def with_refs(expr: Expr, change: Callable[[Ref], Expr]) -> Expr:
    """The same expression with each reference changed, and without its textbook notation."""
    match expr:
        case Ref():
            return change(expr)
        case Call():
            return Call(expr.function, tuple(with_refs(each, change) for each in expr.arguments))
        case Reduce():
            return replace(expr, operand=with_refs(expr.operand, change))
        case Pick():
            table = change(expr.table)
            assert isinstance(table, Ref), "a look-up needs cells to look in"
            return Pick(table, expr.along, with_refs(expr.position, change))
    return expr
