"""Common mistakes, as small rewrites of a step's own expression.

They name a student's misconception in the feedback, and one of them is the planted bug.
"""

from collections.abc import Callable, Iterator

import numpy as np
from msgspec.structs import replace

from xlnet.calc import Call, Const, Expr, Reduce, Ref, Values
from xlnet.calc.expressions import with_refs
from xlnet.course.record import Mistake
from xlnet.course.setting.iteration import Iteration
from xlnet.course.stacks import agree, varies, worked_out
from xlnet.views.step.cards import Entry

# What a step may leave out, by the kind or the meaning of the quantity.
_OMISSIONS = {
    "slope": "The slope of the activation is left out of the chain rule.",
    "biases": "The bias is left out.",
    "next_weights": "The delta is passed back without the weight that it crosses.",
    "incoming": "The delta is not multiplied by the input that the weight carries.",
    "learning rate": "The learning rate is left out.",
    "l1": "The L1 penalty's strength is left out.",
    "l2": "The L2 penalty's strength is left out.",
}
# One kind taken for another: how many layers further on the other is, and the words for it.
_MIX_UPS = {
    ("next_weights", "new_weights"): (1, "It uses weights that are already updated."),
    ("activation", "net_input"): (0, "It uses the net input where the activation belongs."),
    ("net_input", "weighted_sum"): (0, "It uses the weighted sum without the bias."),
    ("slope", "activation"): (0, "It multiplies by the activation, and not by its slope."),
    ("delta", "by_activation"): (
        0,
        "It uses the derivative by the activation in place of the delta.",
    ),
    ("inputs", "net_input"): (-1, "It uses the previous layer's net inputs, not its activations."),
    ("weight_derivative", "delta"): (0, "It uses the delta in place of the weight's derivative."),
}


def mistakes(iteration: Iteration, step: Entry, expr: Expr, sample: Values) -> tuple[Mistake, ...]:
    """Those that give varying numbers, and others than the right formula or an earlier mistake."""
    seen, kept = [worked_out(expr, step.ref, sample)], []
    for mistake in _candidates(iteration, step, expr):
        result = worked_out(mistake.expr, step.ref, sample)
        is_new = not any(agree(result, other).all() for other in seen)
        if is_new and np.isfinite(result).all() and varies(result).all():
            seen.append(result)
            kept.append(mistake)
    return tuple(kept)


def _candidates(iteration: Iteration, step: Entry, expr: Expr) -> Iterator[Mistake]:
    quantities = iteration.model.equations.quantities
    entries = {entry.ref.quantity: entry for entry in iteration.cards.entries}
    is_update = step.kind.startswith("new_")

    def omission(operand: Expr) -> str | None:
        if not isinstance(operand, Ref):
            return None
        entry = entries.get(operand.quantity)
        return _OMISSIONS.get(entry.kind if entry else quantities[operand.quantity].meaning)

    for node, put in _nodes(expr):
        match node:
            case Call("+" | "*", (left, right)):
                for dropped, rest in (left, right), (right, left):
                    if words := omission(dropped):
                        yield Mistake("omission", words, put(rest))
                    elif isinstance(dropped, Const) and node is expr and node.function == "*":
                        yield Mistake("omission", f"The factor {dropped.value:g} is missing.", rest)
            case Call("-", (left, right)) if is_update and node is expr:
                words = "The sign is wrong: an update goes against the gradient, so it subtracts."
                yield Mistake("sign", words, left + right)
            case Call("-", (left, right)) if node is expr:
                words = "The sign is wrong: the subtraction is the wrong way round."
                yield Mistake("sign", words, right - left)
            case Call("-", (left, right)) if step.kind == "slope":
                yield Mistake("sign", "A minus has become a plus.", put(left + right))
            case Call("negate", (operand,)) if step.kind == "activation":
                yield Mistake("sign", "A minus sign is missing.", put(operand))
    if step.kind == "activation" and (z := iteration.find("net_input", step.layer)):
        yield Mistake("omission", "The activation function is not applied.", z)
    if step.kind in ("by_activation", "delta", "weight_derivative", "loss"):
        yield Mistake("sign", "The sign is wrong.", -expr)

    for ref in dict.fromkeys(expr.refs()):
        if (entry := entries.get(ref.quantity)) is None:
            continue
        for (kind, taken_for), (further, words) in _MIX_UPS.items():
            if entry.kind == kind and (other := iteration.find(taken_for, entry.layer + further)):
                moved = other.substitute(dict(zip(entry.ref.axes, ref.indices, strict=True)))
                family = "updated" if taken_for == "new_weights" else "mix-up"
                if other != step.ref:
                    yield Mistake(family, words, _swapped(expr, ref, moved))
        for axis in ref.axes:
            if axis in step.ref.axes and axis.size > 1:
                words = "A reference stays on its first cell, where it should move with the copy."
                yield Mistake("slip", words, _swapped(expr, ref, ref.at(axis, 0)))


def _swapped(expr: Expr, old: Ref, new: Ref) -> Expr:
    return with_refs(expr, lambda ref: new if ref == old else ref)


def _nodes(expr: Expr) -> Iterator[tuple[Expr, Callable[[Expr], Expr]]]:
    """Each part of an expression, and a function that gives the whole with that part replaced."""
    yield expr, lambda new: new
    for k, operand in enumerate(expr.operands):
        for node, put in _nodes(operand):

            def whole(new: Expr, k: int = k, put: Callable[[Expr], Expr] = put) -> Expr:
                if isinstance(expr, Reduce):
                    return replace(expr, operand=put(new))
                assert isinstance(expr, Call)
                return Call(expr.function, (*expr.operands[:k], put(new), *expr.operands[k + 1 :]))

            yield node, whole
