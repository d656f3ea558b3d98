"""The linear model that a network has to beat: least squares, or for classes their discriminant.

Both solve one system of equations in the inputs' covariances, by conjugate gradients. That takes a
few short rows of formulas, where logistic regression would pass through every row again and again.
"""

from typing import NamedTuple

from xlnet.calc import Axis, Expr, Model, Ref
from xlnet.calc.functions import larger, ln, sqrt, total, where
from xlnet.nn.scores import mean, variance

_MOST_STEPS = 25
_TINY = 1e-30


class LinearFit(NamedTuple):
    weights: Ref  # output, input
    biases: Ref  # for classes, the largest output wins; a single one says yes above 0
    steps: Axis
    other_inputs: Axis


def formula_estimate(inputs: int, outputs: int) -> int:
    return inputs * inputs + 4 * _step_count(inputs) * inputs * outputs


def _step_count(inputs: int) -> int:
    return min(inputs + 2, _MOST_STEPS)


def fit_linear(model: Model, x: Ref, y: Ref, is_amount: Ref, task: str) -> LinearFit:
    """`is_amount` is 0 for each 0/1 input, which is not standardised: a rare 1 would be huge."""
    (rows, inputs), outputs = x.axes, y.axes[1]
    other = Axis("other input", inputs.size)
    means = model.define("mean input", mean(x, rows))
    shares = model.define("mean target", mean(y, rows))
    deviation = sqrt(variance(x, means, rows))
    spreads = model.define("spread", where(is_amount, larger(deviation, 1e-9), 1))
    centred = x - means
    links = model.define(
        "covariance with the target", mean((y - shares) * centred, rows) / spreads, outputs
    )
    covariance = mean(centred.at(inputs, other) * centred, rows) / (
        spreads.at(inputs, other) * spreads
    )
    # A little ridge keeps the system solvable, the more so the fewer rows there are for an input.
    ridge = (0.1 if task == "regression" else 0.3) * inputs.size / rows.size
    right_side: Expr = links
    if task == "multiclass":  # the covariance within the classes, and each class's mean
        shares = model.define("share of the class", larger(shares, 1e-9))
        covariance -= total(links.at(inputs, other) * links / shares, outputs)
        right_side = links / shares
    numbers = model.numbering(inputs)
    diagonal = ridge * numbers.at(inputs, other).equals(numbers)
    matrix = model.define("covariance, with a ridge", covariance + diagonal, other)

    steps = Axis("step of the solver", _step_count(inputs.size), first=0)
    solution = _conjugate_gradients(model, matrix, right_side, steps, outputs)
    weights = model.define("weight of the linear model", solution / spreads, outputs)
    explained = total(solution * right_side, inputs)
    at_the_mean: Expr = shares
    if task == "multiclass":
        at_the_mean = ln(shares) - explained / 2
    elif task == "binary":  # with two classes, least squares has the discriminant's direction
        yes, no = larger(shares, 1e-9), larger(1 - shares, 1e-9)
        fit = model.define("share of the variance explained", explained / (yes * no))
        at_the_mean = yes * no * (1 - fit) * ln(yes / no) - (no - yes) * fit / 2
    biases = model.define("bias of the linear model", at_the_mean - total(weights * means, inputs))
    return LinearFit(weights, biases, steps, other)


def _conjugate_gradients(
    model: Model, matrix: Ref, right_side: Expr, steps: Axis, outputs: Axis
) -> Expr:
    """For each output, the solution of matrix · solution = right side."""
    other, inputs = matrix.axes
    solution, residual, direction = (
        model.declare(meaning, steps, outputs, inputs)
        for meaning in ("solution so far", "residual", "direction")
    )
    row = matrix.substitute({other: inputs, inputs: other})
    turned = total(direction.at(inputs, other) * row, other)
    product = model.define("covariance times direction", turned, steps, outputs)
    size = total(residual * residual, inputs)
    length = model.define("length of the step", size / (total(direction * product, inputs) + _TINY))
    model.recur(solution, steps, 0, solution + length * direction)
    model.recur(residual, steps, right_side, residual - length * product)
    following = residual.at(steps, steps + 1)
    kept = total(following * following, inputs) / (size + _TINY)
    model.recur(direction, steps, right_side, following + kept * direction)
    return solution.at(steps, steps.size - 1)
