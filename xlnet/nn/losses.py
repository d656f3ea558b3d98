"""How wrong the outputs are for one observation."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

from xlnet.calc import Axis, Call, Expr
from xlnet.calc.functions import absolute, exp, larger, ln, sign, total, where


class OutputValues(NamedTuple):
    """One observation at the output layer."""

    outputs: Axis
    net_input: Expr
    output: Expr
    target: Expr
    error: Expr
    log_of_sum: Expr | None  # ln Σ exp(z), where the output is a softmax


class Loss(Struct, frozen=True):
    title: str
    value: Callable[[OutputValues], Expr]
    delta_is_error: bool = False  # its slope cancels the output's own, so that students read ŷ − y


def _squares(values: OutputValues) -> Expr:
    return total(values.error * values.error, values.outputs)


def _cross_entropy(values: OutputValues) -> Expr:
    """From the net inputs, because an output may round to 0 or 1 and LN(0) is an error."""
    outputs, z, a, y, _, log_of_sum = values
    if log_of_sum is not None:
        return (log_of_sum - total(y * z, outputs)).written_as("−({})", total(y * ln(a), outputs))
    each: Call = larger(z, 0) - y * z + ln(1 + exp(-absolute(z)))
    return total(each.written_as("−{0}·ln({1}) − (1 − {0})·ln(1 − {1})", y, a), outputs)


def token_loss(log_of_sum: Expr, right_net_input: Expr, token: Expr, share: Expr) -> Expr:
    """The cross-entropy of one step of a text. Padding has the token 0, and costs nothing."""
    loss = where(token > 0, log_of_sum - right_net_input, 0)
    return loss.written_as("(−ln({}) if {} > 0, else 0)", share, token)


LOSSES = {
    "squared_error": Loss("squared error", _squares),
    "half_squared_error": Loss("half squared error", lambda values: 0.5 * _squares(values)),
    "cross_entropy": Loss("cross-entropy", _cross_entropy, delta_is_error=True),
}


class Penalty(NamedTuple):
    """What one weight adds to the cost, at a strength of 1."""

    value: Callable[[Expr], Expr]
    slope: Callable[[Expr], Expr]


PENALTIES = {
    "l2": Penalty(lambda weight: 0.5 * (weight * weight), lambda weight: weight),
    "l1": Penalty(absolute, sign),
}
