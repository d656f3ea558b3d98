"""The values of all quantities, from the given ones."""

from collections.abc import Iterable

import numpy as np

from xlnet.calc.evaluate import Values, evaluate, view
from xlnet.calc.expressions import Position
from xlnet.calc.functions import Array, unmasked
from xlnet.calc.model import Equations, Quantity
from xlnet.calc.ordering import Loop, in_order, schedule, unrolled
from xlnet.calc.recurrence import in_loop_order, recurrence


def solve(
    equations: Equations, givens: Values, wanted: Iterable[int] | None = None
) -> dict[int, Array]:
    """All values, or only the `wanted` quantities and what they need."""
    values = dict(givens)
    for group in in_order(equations, wanted):
        match schedule(equations, group):
            case [Loop(is_regular=True) as loop]:
                values |= recurrence(equations, loop, values)
            case items:
                for quantity in {rule.target.quantity for rule in group}:
                    values[quantity] = _allocate(equations.quantities[quantity])
                for rule in unrolled(equations, items):
                    axes = rule.target.axes
                    view(rule.target, axes, values)[...] = evaluate(rule.expr, axes, values)
    return values


def blanks(equations: Equations) -> dict[int, Array]:
    """For each sparse quantity, which of its positions no rule gives a cell."""
    found = {
        number: np.ones(quantity.shape, bool)
        for number, quantity in enumerate(equations.quantities)
        if quantity.is_sparse
    }
    for rule in equations.rules:
        if rule.target.quantity in found:
            margin, axes = unmasked(rule.expr)[0], rule.target.axes
            is_blank = margin is not None and evaluate(Position(margin), axes, {}) < 0
            view(rule.target, axes, found)[...] = is_blank
    return found


def _allocate(quantity: Quantity) -> Array:
    order, empty = in_loop_order(quantity.axes), 0.0 if quantity.is_sparse else np.nan
    array = np.full([axis.size for axis in order], empty, object if quantity.is_text else float)
    return array.transpose([order.index(axis) for axis in quantity.axes])
