"""Quantities that depend on their own earlier values, worked out one step at a time.

On so few numbers, NumPy's time goes into preparing each call, above all one that broadcasts. So a
step is recorded as calls on fixed arrays of equal shape, and that record is played for every step.
"""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat, starmap
from math import prod
from typing import Any

import numpy as np

from xlnet.calc.axes import Axis
from xlnet.calc.evaluate import Values, evaluate, operation, view
from xlnet.calc.expressions import Const, Expr, Position, Reduce, Ref
from xlnet.calc.functions import Array
from xlnet.calc.model import Equations, Quantity, Rule
from xlnet.calc.ordering import Loop, at_step, unrolled

_OUT_BY_KEYWORD_ONLY = (np.maximum, np.minimum)


def recurrence(equations: Equations, loop: Loop, known: Values) -> dict[int, Array]:
    """The values of a regular loop's quantities."""
    rules, along = list(unrolled(equations, loop.body)), loop.along
    quantities = {r.target.quantity: equations.quantities[r.target.quantity] for r in rules}
    history, values = _side_by_side(quantities, along.name, along.size)
    (before, now), window = _side_by_side(quantities, along.name, 2)
    later = along.shortened(along.size - 1)
    record, first_step = _Record(known, window), ChainMap(window, dict(known))
    with np.errstate(all="ignore"):
        for rule in rules:
            if first := at_step(equations, rule, along, 0):
                axes = first.target.axes
                view(first.target, axes, window)[...] = evaluate(first.expr, axes, first_step)
        for rule in rules:
            if rest := at_step(equations, rule, along, later + 1):
                record.add(rest, in_loop_order(rest.target.axes, along.name))
        history[0] = before
        for row, _ in zip(history[1:], zip(*record.calls, strict=True), strict=True):
            row[...] = before[...] = now
    return values


def in_loop_order(axes: Iterable[Axis], along: str = "") -> tuple[Axis, ...]:
    """The stepped axis outermost and the longest innermost, which NumPy runs fastest."""
    return tuple(sorted(axes, key=lambda axis: (axis.name != along, axis.size, axis.name)))


def _side_by_side(
    quantities: Mapping[int, Quantity], along: str, steps: int
) -> tuple[Array, dict[int, Array]]:
    """A table with a row for each step, and each quantity's columns of it."""
    orders = [in_loop_order(each.axes, along) for each in quantities.values()]
    ends = np.cumsum([prod(axis.size for axis in order[1:]) for order in orders])
    table, parts = np.full((steps, ends[-1]), np.nan), {}
    for number, order, part in zip(quantities, orders, np.hsplit(table, ends[:-1]), strict=True):
        shaped = part.reshape(steps, *(axis.size for axis in order[1:]))
        if quantities[number].is_sparse:
            shaped[...] = 0
        parts[number] = shaped.transpose([order.index(axis) for axis in quantities[number].axes])
    return table, parts


class _Record:
    """In all its methods, the first of `axes` is the stepped one."""

    def __init__(self, known: Values, window: Values) -> None:
        """`window` holds the quantities that change, at the step before and at the one at hand."""
        self.known, self.window = known, window
        self.calls: list[Iterator[Any]] = []  # each makes its call when it is advanced

    def add(self, rule: Rule, axes: tuple[Axis, ...]) -> None:
        lone = {axis: 0 for axis in axes[1:] if axis.size == 1}
        axes = tuple(axis for axis in axes if axis not in lone)
        target = self._cells(rule.target.substitute(lone), axes)
        value = self._value(rule.expr.substitute(lone), axes, target if _is_plain(target) else None)
        if value is not target:
            self._copy(repeat(value, axes[0].size), target)

    def _value(self, expr: Expr, axes: tuple[Axis, ...], into: Array | None = None) -> Array:
        """The array that will hold each step's value. It is `into` where that spares a copy."""
        steps, *shape = [axis.size for axis in axes]
        if isinstance(expr, Const | Position) or not any(
            ref.quantity in self.window for ref in expr.refs()
        ):
            known = evaluate(expr, axes, self.known)
            if not expr.axes:
                return known.reshape(())
            each = np.broadcast_to(known, [steps, *shape])
            first = np.array(each[0], order="C")
            return self._copy(each, first) if len(known) > 1 else first
        if isinstance(expr, Ref):
            cells = self._cells(expr, axes)
            is_ready = list(cells.shape) == shape and _is_plain(cells)
            return cells if is_ready else self._copy(repeat(cells, steps), np.zeros(shape))
        function, operands = operation(expr, axes)
        arguments = [self._value(each, scope) for each, scope in operands]
        match expr, arguments:
            case Reduce("SUM", _, (axis,)), [terms]:  # three times as quick as a reduction
                function, arguments, into = np.ndarray.dot, [terms, np.ones(axis.size)], None
        if into is None:
            into = np.array(function(*arguments))  # for its shape and type
        takes_out = isinstance(function, np.ufunc) or function is np.ndarray.dot
        if not takes_out or function in _OUT_BY_KEYWORD_ONLY:
            return self._copy(starmap(function, repeat(arguments, steps)), into)
        self.calls.append(starmap(function, repeat((*arguments, into), steps)))
        return into

    def _cells(self, ref: Ref, axes: tuple[Axis, ...]) -> Array:
        return view(ref.at(axes[0], 0), axes[1:], self.window)

    def _copy(self, each_step: Iterable[Any], into: Array) -> Array:
        self.calls.append(map(into.__setitem__, repeat(...), each_step))
        return into


def _is_plain(array: Array) -> bool:
    """Whether NumPy can run through it without an iterator."""
    return array.ndim < 2 or array.flags.c_contiguous
