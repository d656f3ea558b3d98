"""The values of all quantities, from the given ones."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest

import numpy as np

from xlnet.calc.axes import Axis
from xlnet.calc.evaluate import Values, evaluate, stepwise, view
from xlnet.calc.functions import Array
from xlnet.calc.model import Equations, Quantity, Rule


def solve(
    equations: Equations, givens: Values, wanted: Iterable[int] | None = None
) -> dict[int, Array]:
    """All values, or only the `wanted` quantities and what they need."""
    values = dict(givens)
    for rules in in_order(equations, wanted):
        along = next((rule.advances for rule in rules if rule.advances), "")
        for quantity in {rule.target.quantity for rule in rules}:
            values[quantity] = _allocate(equations.quantities[quantity], along)
        stepped = [rule for rule in rules if any(axis.name == along for axis in rule.target.axes)]
        for rule in rules:
            if rule not in stepped:
                axes = rule.target.axes
                view(rule.target, axes, values)[...] = evaluate(rule.expr, axes, values)
        _step_through(stepped, along, values)
    return values


def in_order(equations: Equations, wanted: Iterable[int] | None = None) -> list[list[Rule]]:
    """The rules in groups, each after all it needs. A group is one quantity or one recurrence."""
    needs: dict[int, set[int]] = defaultdict(set)
    needed_by: dict[int, set[int]] = defaultdict(set)
    for rule in equations.rules:
        for ref in rule.expr.refs():
            needs[rule.target.quantity].add(ref.quantity)
            needed_by[ref.quantity].add(rule.target.quantity)
    loops: dict[int, set[int]] = {}
    for quantity in {rule.target.quantity for rule in equations.rules if rule.advances}:
        loop = _reachable(quantity, needs) & _reachable(quantity, needed_by)
        loops |= dict.fromkeys(loop, loop)

    rank: dict[int, int] = {}
    groups: list[list[Rule]] = []

    def visit(quantities: Iterable[int]) -> None:
        for quantity in sorted(quantities):
            if quantity not in rank:
                group = loops.get(quantity, {quantity})
                visit(set().union(*(needs[member] for member in group)) - group)
                rank.update(dict.fromkeys(group, len(groups)))
                groups.append([])

    visit(range(len(equations.quantities)) if wanted is None else wanted)
    for rule in equations.rules:
        if rule.target.quantity in rank:
            groups[rank[rule.target.quantity]].append(rule)
    return groups


def _reachable(start: int, links: dict[int, set[int]]) -> set[int]:
    found, frontier = {start}, {start}
    while frontier:
        frontier = set().union(*(links[each] for each in frontier)) - found
        found |= frontier
    return found


def _loop_order(axes: Iterable[Axis], along: str) -> tuple[Axis, ...]:
    """The stepped axis outermost and the longest innermost, which NumPy runs fastest."""
    return tuple(sorted(axes, key=lambda axis: (axis.name != along, axis.size, axis.name)))


def _allocate(quantity: Quantity, along: str) -> Array:
    order = _loop_order(quantity.axes, along)
    array = np.full([axis.size for axis in order], np.nan, object if quantity.is_text else float)
    return array.transpose([order.index(axis) for axis in quantity.axes])


def _step_through(rules: list[Rule], along: str, values: Values) -> None:
    changing = {rule.target.quantity for rule in rules}
    stores = []
    for rule in rules:
        lone = {axis: 0 for axis in rule.target.axes if axis.size == 1 and axis.name != along}
        axes = _loop_order(set(rule.target.axes) - set(lone), along)
        target = view(rule.target.substitute(lone), axes, values)
        steps = stepwise(rule.expr.substitute(lone), axes, values, changing)
        stores.append(map(target.__setitem__, range(len(target)), steps))
    with np.errstate(all="ignore"):
        for _ in zip_longest(*stores):  # the rule that advances stops one step before the others
            pass
