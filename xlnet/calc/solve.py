"""The values of all quantities, from the given ones."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from xlnet.calc.evaluate import Values, evaluate, view
from xlnet.calc.functions import Array
from xlnet.calc.model import Equations, Quantity, Rule
from xlnet.calc.recurrence import in_loop_order, recurrence


def solve(
    equations: Equations, givens: Values, wanted: Iterable[int] | None = None
) -> dict[int, Array]:
    """All values, or only the `wanted` quantities and what they need."""
    values = dict(givens)
    for rules in in_order(equations, wanted):
        if along := next((rule.advances for rule in rules if rule.advances), ""):
            values |= recurrence(equations, rules, along, values)
        elif rules:
            quantity = rules[0].target.quantity
            values[quantity] = _allocate(equations.quantities[quantity])
            for rule in rules:
                axes = rule.target.axes
                view(rule.target, axes, values)[...] = evaluate(rule.expr, axes, values)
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


def _allocate(quantity: Quantity) -> Array:
    order = in_loop_order(quantity.axes)
    array = np.full([axis.size for axis in order], np.nan, object if quantity.is_text else float)
    return array.transpose([order.index(axis) for axis in quantity.axes])
