"""Random expressions against plain loops, and their derivatives against finite differences."""

import math
from itertools import product

import numpy as np
import pytest

from xlnet.calc import Axis, Call, Const, Model, Pick, Position, Reduce, Ref, solve, view
from xlnet.calc.differentiating import differentiate
from xlnet.calc.functions import exp, largest, masked, sqrt, tanh, total, where
from xlnet.calc.tape import Playback, Tape

I, J, K = AXES = Axis("i", 3), Axis("j", 3), Axis("k", 2)  # noqa: E741
ROW, COLUMN = Axis("row", 8), Axis("column", 3)
PLAIN = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b,
    ">": lambda a, b: a > b,
    "IF": lambda test, a, b: a if test else b,
    "EXP": math.exp,
    "SQRT": math.sqrt,
    "TANH": math.tanh,
}


def by_loops(expr, at, values):
    """The value at one position, with nothing of calc's own evaluation."""

    def place(index):
        return index.offset + sum(step * at[axis] for axis, step in index.steps)

    match expr:
        case Const(value):
            return value
        case Position(index):
            return place(index)
        case Ref(quantity, indices):
            return values[quantity][tuple(map(place, indices))]
        case Call(function, arguments):
            return PLAIN[function](*(by_loops(each, at, values) for each in arguments))
        case Reduce(function, operand, over):
            terms = [by_loops(operand, at | inner, values) for inner in every(over)]
            return {"SUM": sum, "MAX": max}[function](terms)
        case Pick(table, along, position):
            return by_loops(table, at | {along: int(by_loops(position, at, values)) - 1}, values)


def every(axes):
    return [dict(zip(axes, at, strict=True)) for at in product(*(range(a.size) for a in axes))]


def choice(random, options):
    return options[random.integers(len(options))]


def random_expr(random, table, depth):
    if not depth:
        row, column = choice(
            random,
            [
                (I, J),
                (J, I),
                (I + K, J),
                (2 * I + J, K),
                (3 + I - J, 1),
                (2 * I + K, 0),
                (I, I),
                (7 - J, K),
            ],
        )
        return table.substitute({ROW: row, COLUMN: column})
    a, b = (random_expr(random, table, depth - 1) for _ in range(2))
    bound = choice(random, a.axes) if a.axes else None
    options = [a + b, a - b, a * b, a * a, a / (2 + b * b), exp(tanh(a)), sqrt(1 + a * a)]
    options += [where(a > b, a, 2 * b), a * Position(I + 1)]
    options += [Pick(table.substitute({ROW: J, COLUMN: I}), J, Position(3 - J)) * a]
    if bound:
        options += [total(a, bound) * b, total(a * b, bound), largest(a, bound) + b]
    return choice(random, options)


@pytest.mark.parametrize("seed", range(60))
def test_values_and_renamed_axes_agree_with_plain_loops(seed):
    random, model = np.random.default_rng(seed), Model()
    expr = random_expr(random, model.given("x", random.normal(size=(8, 3)), ROW, COLUMN), 3)
    old, new = choice(random, [(I, J), (J, I)])
    plain, moved = (
        model.define("plain", expr, *AXES),
        model.define("moved", expr.at(old, new), *AXES),
    )
    values = solve(model.equations, model.givens)
    for at in every(AXES):
        place = tuple(at.values())
        assert values[plain.quantity][place] == pytest.approx(by_loops(expr, at, values))
        renamed = by_loops(expr, at | {old: at[new]}, values)
        assert values[moved.quantity][place] == pytest.approx(renamed)


def played(tape, x, numbers, wanted):
    """The value of `wanted` for each of the tables in `numbers`."""
    model, tables = Model(), Axis("table", len(numbers))
    playback = Playback(tape, model, {x: model.given("x", numbers, tables, *x.axes)})
    in_parts = [q for q in tape.rules if q != x.quantity and tape.formula(q) is None]
    for quantity in in_parts:
        playback.reserve(quantity, "part")
    for quantity in in_parts:
        playback.complete(quantity)
    result = model.define("result", playback[wanted], tables, *wanted.axes)
    return view(result, result.axes, solve(model.equations, model.givens))


def assert_right_derivative(tape, x, loss, random):
    derived = {}
    differentiate(tape, loss, [x], derived.__setitem__)
    (by_x,) = (q for q, each in derived.items() if each == ("derivative", x.quantity))
    numbers = random.normal(size=[axis.size for axis in x.axes])
    nudges = 1e-6 * np.eye(numbers.size).reshape(-1, *numbers.shape)
    up, down = (played(tape, x, numbers + side * nudges, loss) for side in (1, -1))
    found = played(tape, x, numbers[np.newaxis], tape.whole(by_x))
    np.testing.assert_allclose(found.ravel(), (up - down) / 2e-6, 1e-5, 1e-6)


@pytest.mark.parametrize("seed", range(60))
def test_derivatives_agree_with_finite_differences(seed):
    random, tape = np.random.default_rng(seed), Tape()
    x = tape.declare(ROW, COLUMN)
    inner = tape.define(random_expr(random, x, 2))
    outer = tanh(inner) * random_expr(random, x, 1)
    assert_right_derivative(tape, x, tape.define(total(outer, *outer.axes)), random)


def test_the_derivative_of_a_recurrence_runs_backward_and_a_mask_stays():
    tape = Tape()
    x = tape.declare(ROW, COLUMN)
    before = tape.declare(ROW, COLUMN)
    state = tape.define(tanh(x + total(before * x.at(ROW, 0), COLUMN)))
    tape.recur(before, ROW, state)
    lower = tape.define(masked(ROW - COLUMN, exp(state)))
    loss = tape.define(total(lower * x, ROW, COLUMN) + total(state.at(ROW, 7), COLUMN))
    assert_right_derivative(tape, x, loss, np.random.default_rng(0))


def test_overlapping_targets_are_refused():
    model = Model()
    with pytest.raises(AssertionError, match="one cell"):
        model.assign(model.declare("x", ROW).at(ROW, I + K), 1)


def test_a_loop_does_not_depend_on_the_order_of_its_rules():
    model = Model()
    x, late = model.declare("x", ROW), model.declare("late", ROW)
    twice = model.define("twice", 2 * late)
    model.recur(x, ROW, 1, twice)
    model.assign(late, x + 1)
    assert solve(model.equations, model.givens)[x.quantity][:4].tolist() == [1, 4, 10, 22]


def test_scans_run_both_ways_inside_a_recurrence():
    model = Model()
    x = model.declare("x", ROW)
    forward, backward = (model.declare(name, ROW, I) for name in ("forward", "backward"))
    model.recur(x, ROW, 1, backward.at(I, 0) / 9)
    model.recur(backward, I, forward.at(I, 2), backward + forward, step=-1)
    model.recur(forward, I, x, forward * x + 1)
    expected = [1.0]
    for _ in range(ROW.size - 1):
        second = expected[-1] ** 2 + 1
        third = second * expected[-1] + 1
        expected.append((2 * third + second) / 9)
    np.testing.assert_allclose(solve(model.equations, model.givens)[x.quantity], expected)
