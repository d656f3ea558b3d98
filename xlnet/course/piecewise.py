"""A step whose cells don't all have one formula, as in a recurrence or behind a causal mask."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from xlnet.calc import Expr, Ref, Rule
from xlnet.calc.functions import unmasked
from xlnet.calc.printing import positions


class Piecewise(Struct, frozen=True, array_like=True, tag=True, dict=True):
    """A position that no rule fills has no cell. It counts as 0, and is not asked for."""

    shape: tuple[int, ...]
    rules: tuple[Rule, ...]

    def refs(self) -> Iterator[Ref]:
        for rule in self.rules:
            yield from rule.expr.refs()

    @cached_property
    def cells(self) -> dict[int, Expr]:
        """The formula of each position that has one, by its number, in order."""
        found = {}
        for rule in self.rules:
            margin, expr = unmasked(rule.expr)
            for at in positions(rule.target.axes):
                if margin is None or margin.substitute(at).offset >= 0:
                    place = [index.offset for index in rule.target.substitute(at).indices]
                    found[int(np.ravel_multi_index(place, self.shape))] = expr.substitute(at)
        return dict(sorted(found.items()))


StepFormula = Expr | Piecewise


def formula_of(whole: Ref, rules: Sequence[Rule]) -> StepFormula:
    match rules:
        case [rule] if rule.target == whole and unmasked(rule.expr)[0] is None:
            return rule.expr
    return Piecewise(tuple(axis.size for axis in whole.axes), tuple(rules))


def rules_of(whole: Ref, formula: StepFormula) -> Sequence[Rule]:
    return formula.rules if isinstance(formula, Piecewise) else [Rule(whole, formula)]


def cell_by_cell(whole: Ref, formula: StepFormula) -> list[Expr]:
    if isinstance(formula, Piecewise):
        return list(formula.cells.values())
    return [formula.substitute(at) for at in positions(whole.axes)]
