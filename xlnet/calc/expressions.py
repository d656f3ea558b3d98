"""Expressions over named axes."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Self, cast

from msgspec import Struct
from msgspec.structs import replace

from xlnet.calc.axes import Axis, Index, IndexLike, as_index, merged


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


class Position(_Node, frozen=True):
    """An index as a number, such as the number of the word that a cell is about."""

    index: Index

    @property
    def axes(self) -> tuple[Axis, ...]:
        return self.index.axes

    def substitute(self, positions: Mapping[Axis, IndexLike]) -> Self:
        return replace(self, index=self.index.substitute(positions))


class Ref(_Node, frozen=True):
    """A quantity of the model, or a part of it: one index for each of its axes."""

    quantity: int
    indices: tuple[Index, ...]

    @property
    def axes(self) -> tuple[Axis, ...]:
        # As `merged` would, without a tuple for each index: a build asks for this very often.
        return tuple({axis: None for index in self.indices for axis, _ in index.steps})

    def substitute(self, positions: Mapping[Axis, IndexLike]) -> Ref:
        return Ref(self.quantity, tuple([index.substitute(positions) for index in self.indices]))

    def refs(self) -> Iterator[Ref]:
        yield self

    def solved_for(self, part: Ref) -> dict[Axis, Index] | None:
        """The positions of its axes at which it is `part`; None if that lies outside it."""
        position: dict[Axis, Index] = {}
        # A list that stands in parts is the last axis, so that one rules out the most.
        for own, wanted in zip(self.indices[::-1], part.indices[::-1], strict=True):
            if (digits := own.solved_for(wanted)) is None:
                return None
            position = digits | position
        return position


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
        over, inside = _past_bound(positions, self.over, self.operand)
        return replace(self, operand=self.operand.substitute(inside), over=over)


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
        (along,), inside = _past_bound(positions, (self.along,), self.table)
        table, position = self.table.substitute(inside), self.position.substitute(positions)
        return replace(self, table=table, along=along, position=position)


Expr = Const | Position | Ref | Call | Reduce | Pick
Operand = _Node | float | str


def _past_bound(
    positions: Mapping[Axis, IndexLike], bound: tuple[Axis, ...], body: Expr
) -> tuple[tuple[Axis, ...], dict[Axis, IndexLike]]:
    """The bound axes, renamed where an incoming axis would be taken for one, and what to change."""
    inside = {axis: to for axis, to in positions.items() if axis not in bound}
    incoming = [a for to in inside.values() if not isinstance(to, int) for a in as_index(to).axes]
    if not any(axis in bound for axis in incoming):
        return bound, inside
    renamed = apart(bound, incoming, body.axes)
    return tuple(renamed.get(axis, axis) for axis in bound), inside | renamed


def apart(
    axes: Collection[Axis], others: Collection[Axis], taken: Collection[Axis]
) -> dict[Axis, Axis]:
    """A new name, which is not `taken` either, for each of `axes` that is among the `others`."""
    renamed: dict[Axis, Axis] = {}
    for axis in axes:
        if axis in others:
            new = axis
            while new in (*axes, *others, *taken, *renamed.values()):
                new = Axis(new.name + "′", axis.size, axis.first)
            renamed[axis] = new
    return renamed


def as_expr(operand: Operand) -> Expr:
    if isinstance(operand, _Node):
        return cast(Expr, operand)
    return Const(operand if isinstance(operand, str) else float(operand))


def call(function: str, *arguments: Operand) -> Call:
    return Call(function, tuple(map(as_expr, arguments)))


def rewritten(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """The expression with `change` applied to each of its parts, the innermost first."""
    match expr:
        case Call():
            arguments = tuple([rewritten(each, change) for each in expr.arguments])
            noted = tuple([rewritten(each, change) for each in expr.noted])
            expr = Call(expr.function, arguments, expr.notation, noted)
        case Reduce():
            expr = Reduce(expr.function, rewritten(expr.operand, change), expr.over)
        case Pick():
            table = change(expr.table)
            assert isinstance(table, Ref), "a look-up needs cells to look in"
            expr = Pick(table, expr.along, rewritten(expr.position, change))
    return change(expr)


def with_refs(expr: Expr, change: Callable[[Ref], Expr]) -> Expr:
    """The same expression with each reference changed, and without its textbook notation."""

    def part(node: Expr) -> Expr:
        if isinstance(node, Call):
            return Call(node.function, node.arguments)
        return change(node) if isinstance(node, Ref) else node

    return rewritten(expr, part)
