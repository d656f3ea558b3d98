"""Turns random shares between 0 and 1 into an iteration's givens, and works out the rest."""

import numpy as np

from xlnet.calc import Array, Equations, Ref
from xlnet.course.setting.iteration import Iteration
from xlnet.course.stacks import solved


def share_count(iteration: Iteration) -> int:
    return sum(ref.axes[0].size for ref in _drawn(iteration))


def from_shares(iteration: Iteration, shares: Array) -> dict[int, Array]:
    """Every quantity's values, for each row of `shares`. Givens are short enough to copy."""
    model, drawn = iteration.model, _drawn(iteration)
    givens = {q: np.broadcast_to(a, (len(shares), *a.shape)) for q, a in model.givens.items()}
    ends = np.cumsum([ref.axes[0].size for ref in drawn])
    parameters, inputs, targets, *memory = np.split(shares, ends[:-1], axis=1)
    numbers = [
        _either_sign(parameters, 0.15, 1.25),
        _either_sign(inputs, 0.3, 1.6),
        _targets(targets, iteration.network.layers[-1].activation),
        *(np.round(0.02 + 0.48 * each, 3) for each in memory),
    ]
    givens |= {ref.quantity: each for ref, each in zip(drawn, numbers, strict=True)}
    equations = Equations(model.equations.quantities, iteration.rules)
    return solved(equations, givens, [rule.target.quantity for rule in iteration.rules])


def _drawn(iteration: Iteration) -> list[Ref]:
    return [iteration.parameters, iteration.inputs, iteration.targets, *iteration.memory.values()]


def _either_sign(shares: Array, least: float, most: float) -> Array:
    signed = 2 * shares - 1
    return np.asarray(np.round(np.copysign(least + (most - least) * np.abs(signed), signed), 2))


def _targets(shares: Array, output: str) -> Array:
    """Probabilities stay short of 0 and 1: with a target of 0, the error would be the output."""
    if output == "linear":
        return _either_sign(shares, 0.3, 1.6)
    if output != "softmax":
        return np.round(0.5 + _either_sign(shares, 0.25, 0.45), 2)
    weights = 0.1 + shares**3
    hundredths = np.floor(100 * weights / weights.sum(axis=1, keepdims=True))
    hundredths[:, -1] += 100 - hundredths.sum(axis=1)
    return np.asarray(hundredths / 100)
