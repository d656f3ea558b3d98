"""Quantities that depend on their own earlier values, worked out one step at a time.

On so few numbers, NumPy's time goes into preparing each call, above all one that broadcasts. So a
step is recorded as calls on fixed arrays of equal shape, and that record is played for every step.
"""

from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from functools import partial

import numpy as np

from xlnet.calc.axes import Axis, size_of
from xlnet.calc.evaluate import Values, evaluate, operation, view
from xlnet.calc.expressions import Const, Expr, Position, Reduce, Ref
from xlnet.calc.functions import Array
from xlnet.calc.model import Equations, Quantity, Rule
from xlnet.calc.ordering import Loop, at_step, unrolled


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
        for step in range(later.size):
            record.play(step)
            history[step + 1] = before[...] = now
    return values


def in_loop_order(axes: Iterable[Axis], along: str = "") -> tuple[Axis, ...]:
    """The stepped axis outermost and the longest innermost, which NumPy runs fastest."""
    return tuple(sorted(axes, key=lambda axis: (axis.name != along, axis.size, axis.name)))


def _side_by_side(
    quantities: Mapping[int, Quantity], along: str, steps: int
) -> tuple[Array, dict[int, Array]]:
    """A table with a row for each step, and each quantity's columns of it."""
    orders = [in_loop_order(each.axes, along) for each in quantities.values()]
    ends = np.cumsum([size_of(order[1:]) for order in orders])
    table, parts = np.full((steps, ends[-1]), np.nan), {}
    for number, order, part in zip(quantities, orders, np.hsplit(table, ends[:-1]), strict=True):
        shaped = part.reshape(steps, *(axis.size for axis in order[1:]))
        if quantities[number].is_sparse:
            shaped[...] = 0
        parts[number] = shaped.transpose([order.index(axis) for axis in quantities[number].axes])
    return table, parts


class _Record:
    """One step, as calls that each fill an array. The first of any `axes` is the stepped one."""

    def __init__(self, known: Values, window: Values) -> None:
        """`window` holds the quantities that change, at the step before and at the one at hand."""
        self.known, self.window = known, window
        self.fed: list[tuple[Array, Array]] = []  # an array, and its known values by step
        self.calls: list[Callable[[], object]] = []

    def play(self, step: int) -> None:
        for array, by_step in self.fed:
            array[...] = by_step[step]
        for call in self.calls:
            call()

    def add(self, rule: Rule, axes: tuple[Axis, ...]) -> None:
        lone = {axis: 0 for axis in axes[1:] if axis.size == 1}
        axes = tuple(axis for axis in axes if axis not in lone)
        target = self._cells(rule.target.substitute(lone), axes)
        self._copy(self._value(rule.expr.substitute(lone), axes), target)

    def _value(self, expr: Expr, axes: tuple[Axis, ...]) -> Array:
        """The array that will hold each step's value."""
        if isinstance(expr, Const | Position) or not any(
            ref.quantity in self.window for ref in expr.refs()
        ):
            return self._known(expr, axes)
        if isinstance(expr, Ref):
            cells, shape = self._cells(expr, axes), tuple(axis.size for axis in axes[1:])
            is_ready = cells.shape == shape and _is_plain(cells)
            return cells if is_ready else self._copy(cells, np.zeros(shape))
        function, operands = operation(expr, axes)
        arguments = [self._value(each, scope) for each, scope in operands]
        match expr, arguments:
            case Reduce("SUM", _, (axis,)), [terms]:  # three times as quick as a reduction
                function, arguments = np.ndarray.dot, [terms, np.ones(axis.size)]
        result = np.array(function(*arguments))  # for its shape and type
        if _takes_result(function):
            self.calls.append(partial(function, *arguments, result))
        else:
            self.calls.append(lambda: np.copyto(result, function(*arguments)))
        return result

    def _known(self, expr: Expr, axes: tuple[Axis, ...]) -> Array:
        known = evaluate(expr, axes, self.known)
        if not expr.axes:
            return known.reshape(())
        by_step = np.broadcast_to(known, [axis.size for axis in axes])
        array = np.array(by_step[0], order="C")
        if len(known) > 1:
            self.fed.append((array, by_step))
        return array

    def _cells(self, ref: Ref, axes: tuple[Axis, ...]) -> Array:
        return view(ref.at(axes[0], 0), axes[1:], self.window)

    def _copy(self, source: Array, target: Array) -> Array:
        self.calls.append(partial(target.__setitem__, ..., source))
        return target


def _takes_result(function: object) -> bool:
    """Whether it fills an array that is passed after its operands."""
    if function in (np.maximum, np.minimum):
        return False
    return isinstance(function, np.ufunc) or function is np.ndarray.dot


def _is_plain(array: Array) -> bool:
    """Whether NumPy can run through it without an iterator."""
    return array.ndim < 2 or array.flags.c_contiguous
