"""An exercise's formulas as its equations have them, without a lesson's guards against overflow.

Its numbers are small, and a student who looks for the bug would take a guard for it.
"""

from xlnet.calc import Call, Const, Expr, Ref
from xlnet.calc.expressions import rewritten
from xlnet.calc.functions import ln, total
from xlnet.nn.activations import SIGMOID_FLOOR


def with_plain_sigmoids(expr: Expr) -> Expr:
    def unguarded(part: Expr) -> Expr:
        match part:
            case Call("MAX", (z, Const(floor))) if floor == SIGMOID_FLOOR:
                return z
        return part

    return rewritten(expr, unguarded)


def cross_entropy(outputs: Ref, targets: Ref, is_softmax: bool) -> Expr:
    """From the outputs, where a lesson has it from the net inputs."""
    terms = targets * ln(outputs)
    if not is_softmax:
        terms += (1 - targets) * ln(1 - outputs)
    return -total(terms, *targets.axes)
