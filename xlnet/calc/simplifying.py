"""Products and sums as a person would write them: no factor of 1, and constants gathered."""

from collections.abc import Iterable
from functools import reduce
from math import prod
from operator import mul, truediv
from typing import NamedTuple

from xlnet.calc.axes import Axis
from xlnet.calc.expressions import Call, Const, Expr, Reduce

ONE = Const(1.0)


class Product(NamedTuple):
    coefficient: float = 1.0
    factors: tuple[Expr, ...] = ()
    divisors: tuple[Expr, ...] = ()

    def times(self, other: "Product") -> "Product":
        return Product(
            self.coefficient * other.coefficient,
            self.factors + other.factors,
            self.divisors + other.divisors,
        )

    def split(self, axes: Iterable[Axis]) -> tuple["Product", "Product"]:
        """The part that varies along any of the axes, and the rest."""
        own = set(axes)

        def part(is_varying: bool) -> list[tuple[Expr, ...]]:
            return [
                tuple(each for each in operands if own.isdisjoint(each.axes) != is_varying)
                for operands in (self.factors, self.divisors)
            ]

        return Product(1.0, *part(True)), Product(self.coefficient, *part(False))

    @property
    def expr(self) -> Expr:
        size = abs(self.coefficient)
        first, *rest = self.factors if size == 1 and self.factors else (Const(size), *self.factors)
        result: Expr = reduce(truediv, self.divisors, reduce(mul, rest, first))
        return -result if self.coefficient < 0 else result


def as_product(expr: Expr) -> Product:
    match expr:
        case Const(float() as value):
            return Product(value)
        case Call("*", (left, right), ""):
            return as_product(left).times(as_product(right))
        case Call("/", (left, right), ""):
            return as_product(left).times(Product(divisors=(right,)))
        case Call("negate", (operand,), ""):
            return Product(-1.0).times(as_product(operand))
    return Product(factors=(expr,))


def times(*operands: Expr) -> Expr:
    return reduce(Product.times, map(as_product, operands)).expr


def over(dividend: Expr, divisor: Expr) -> Expr:
    return as_product(dividend).times(Product(divisors=(divisor,))).expr


def negated(expr: Expr) -> Expr:
    return times(Const(-1.0), expr)


def added(terms: Iterable[Expr]) -> Expr:
    def plus(left: Expr, right: Expr) -> Expr:
        return left - negated(right) if as_product(right).coefficient < 0 else left + right

    return reduce(plus, terms)


def summed(expr: Expr, axes: Iterable[Axis]) -> Expr:
    """The sum over the axes, with common factors outside it and a sum of sums as one."""
    axes = tuple(axes)
    if lone := {axis: 0 for axis in axes if axis.size == 1}:
        expr, axes = expr.substitute(lone), tuple(axis for axis in axes if axis not in lone)
    if not axes:
        return expr
    varying, common = as_product(expr).split(axes)
    operand = varying.expr
    repeats = Product(float(prod(axis.size for axis in axes if axis not in operand.axes)))
    if axes := tuple(axis for axis in axes if axis in operand.axes):
        match operand:
            case Reduce("SUM", terms, inner):
                operand, axes = terms, axes + inner
        operand = Reduce("SUM", operand, axes)
    return repeats.times(as_product(operand)).times(common).expr


def without_ones(expr: Expr) -> Expr:
    """A product without a factor of 1."""
    match expr:
        case Call("*", (left, right), "") if ONE in (left, right):
            return right if left == ONE else left
    return expr
