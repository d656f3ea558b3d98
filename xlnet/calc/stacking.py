"""The same equations on many sets of numbers at once, stacked along added first axes."""

from collections.abc import Hashable, Iterable, Mapping

from msgspec.structs import replace

from xlnet.calc.axes import Axis, as_index
from xlnet.calc.evaluate import Values, view
from xlnet.calc.expressions import Expr, Ref, with_refs
from xlnet.calc.functions import Array
from xlnet.calc.model import Equations, Rule
from xlnet.calc.ordering import in_order
from xlnet.calc.solve import solve


class Stacking(dict[int, tuple[Axis, ...]]):
    """By quantity, the axes that are put in front of its own."""

    def ref(self, ref: Ref) -> Ref:
        return Ref(ref.quantity, (*map(as_index, self.get(ref.quantity, ())), *ref.indices))

    def expr(self, expr: Expr) -> Expr:
        return with_refs(expr, self.ref)


class Variation:
    """Equations in which some quantities have many values, each along an axis that is named.

    Only the rules that lead from those to the `wanted` quantities are solved again.
    """

    def __init__(
        self, equations: Equations, varied: Mapping[int, Axis], wanted: Iterable[int] | None = None
    ) -> None:
        self.stacking = stacking = Stacking({each: (axis,) for each, axis in varied.items()})
        axes, rules = dict.fromkeys(varied.values()), []
        for group in in_order(without(equations, varied), wanted):
            reads = {ref.quantity for rule in group for ref in rule.expr.refs()}
            met = {axis for quantity in reads for axis in stacking.get(quantity, ())}
            if added := tuple(axis for axis in axes if axis in met):
                stacking |= {rule.target.quantity: added for rule in group}
                rules += group
        quantities = [
            replace(each, axes=(*stacking.get(number, ()), *each.axes))
            for number, each in enumerate(equations.quantities)
        ]
        lifted = [Rule(stacking.ref(r.target), stacking.expr(r.expr), r.advances) for r in rules]
        self._equations = Equations(quantities, lifted)
        self._fixed = {ref.quantity for r in rules for ref in r.expr.refs()} - stacking.keys()

    def solve(self, stacks: Values, known: Values) -> dict[int, Array]:
        """`stacks` has the varied quantities, and `known` those that don't depend on them."""
        fixed = {quantity: known[quantity] for quantity in self._fixed}
        return solve(self._equations, {**fixed, **stacks}, self.stacking)


def without(equations: Equations, known: Iterable[int]) -> Equations:
    """Less the rules of quantities whose values are there already."""
    dropped = set(known)
    rules = [rule for rule in equations.rules if rule.target.quantity not in dropped]
    return replace(equations, rules=rules)


class Solution(dict[int, Array]):
    """Values by quantity. One that is not known yet is worked out when it is asked for."""

    def __init__(self, equations: Equations, known: Values) -> None:
        super().__init__(known)
        self.equations = equations
        self._variations: dict[Hashable, Variation] = {}

    def __missing__(self, quantity: int) -> Array:
        self.update(solve(without(self.equations, self), self, [quantity]))
        if quantity not in self:
            raise KeyError(quantity)
        return self[quantity]

    def of(self, ref: Ref) -> Array:
        return view(ref, ref.axes, self)

    def varied(self, result: Ref, stacks: Mapping[Ref, tuple[Axis, Array]]) -> Array:
        """`result` for other values of some quantities. Their axes come first."""
        axes = {ref.quantity: axis for ref, (axis, _) in stacks.items()}
        if (key := (result.quantity, *axes.items())) not in self._variations:
            self._variations[key] = Variation(self.equations, axes, [result.quantity])
        variation = self._variations[key]
        values = variation.solve({ref.quantity: each for ref, (_, each) in stacks.items()}, self)
        order = (*dict.fromkeys(axes.values()), *result.axes)
        return view(variation.stacking.ref(result), order, values)


def upstream(equations: Equations, refs: Iterable[Ref]) -> list[int]:
    """These quantities and all that they are worked out from, each before what it needs."""
    found = [ref.quantity for ref in refs]
    for group in reversed(in_order(equations, found)):
        found += [ref.quantity for rule in group for ref in rule.expr.refs()]
    return list(dict.fromkeys(found))
