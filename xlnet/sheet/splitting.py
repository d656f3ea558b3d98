"""Rules along a list that stands in several blocks, rewritten block by block."""

from functools import partial, reduce

from xlnet.calc import Axis, Expr, Index, Reduce, Ref, Rule
from xlnet.calc.expressions import call, rewritten
from xlnet.sheet.area import find_block
from xlnet.sheet.book import Book

_JOINED_BY = {"SUM": "+", "COUNT": "+", "MAX": "MAX", "MIN": "MIN"}


def split_rules(book: Book) -> None:
    """Comes after all views, since it depends on where they have put things."""
    in_parts = {quantity for quantity, place in book.places.items() if place.parts}
    rules, split = book.model.equations.rules, list[Rule]()
    for rule in rules if in_parts else ():
        if in_parts.isdisjoint(ref.quantity for ref in (rule.target, *rule.expr.refs())):
            split.append(rule)
            continue
        expr = rewritten(rule.expr, partial(_by_blocks, book))
        for change in _changes(book, [rule.target, *expr.refs()], rule.target.axes) or [{}]:
            split.append(
                Rule(rule.target.substitute(change), expr.substitute(change), rule.advances)
            )
    rules[:] = split or rules


def _by_blocks(book: Book, expr: Expr) -> Expr:
    if not isinstance(expr, Reduce) or not (changes := _changes(book, [*expr.refs()], expr.over)):
        return expr
    parts: list[Expr] = [
        Reduce(
            expr.function,
            expr.operand.substitute(change),
            tuple(
                own
                for axis in expr.over
                for own in (change[axis].axes if axis in change else [axis])
            ),
        )
        for change in changes
    ]
    return reduce(partial(call, _JOINED_BY[expr.function]), parts)


def _changes(book: Book, refs: list[Ref], among: tuple[Axis, ...]) -> list[dict[Axis, Index]]:
    """For the first reference that spans blocks along one of these axes: each block's positions."""
    equations = book.model.equations
    for ref in refs:
        if ref.quantity in book.places and not find_block(ref, equations, book.places):
            whole = equations.whole(ref.quantity)
            changes = [
                {
                    at.axes[0]: own
                    for own, plain, at in zip(part.indices, whole.indices, ref.indices, strict=True)
                    if own != plain
                }
                for part in book.blocks(ref.quantity)
            ]
            if changes[0].keys() <= set(among):
                return changes
    return []
