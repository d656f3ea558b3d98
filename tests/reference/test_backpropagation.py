"""The gradient against finite differences, and the conventions that those cannot settle."""

from itertools import pairwise, product
from typing import get_args

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.reference.examples import backpropagate, gradient_error, objective
from xlnet import reference
from xlnet.reference import activations, dense_net
from xlnet.spec import Training
from xlnet.spec.schema import ActivationName, LossName, Output

ENDINGS = [
    (output, loss)
    for output, loss in product(get_args(Output), get_args(LossName))
    if output != "step"  # the perceptron rule is no gradient
    if loss != "cross_entropy" or output in ("sigmoid", "softmax")
]
HIDDEN = [(), *product(get_args(ActivationName)), *product(get_args(ActivationName), repeat=2)]


def example(hidden, output, **training):
    """A network with random parameters, and five observations."""
    sizes = (2, *(4, 3)[: len(hidden)], 3)
    random = np.random.default_rng(1)
    parameters = random.uniform(-1, 1, sum((a + 1) * b for a, b in pairwise(sizes)))
    net = dense_net(sizes, (*hidden, output), Training(**training))
    return (
        net,
        net.named(parameters),
        random.normal(size=(5, 2)),
        random.dirichlet(np.ones(3), size=5),
    )


@pytest.mark.parametrize(("output", "loss"), ENDINGS)
@pytest.mark.parametrize("reduction", ["mean", "sum"])
def test_gradient_matches_finite_differences(output, loss, reduction):
    for hidden, l1, l2 in product(HIDDEN, [0, 0.2], [0, 0.3]):
        case = example(hidden, output, loss=loss, reduction=reduction, l1=l1, l2=l2)
        assert gradient_error(*case) < 1e-7, case[0]


def test_finite_differences_notice_a_slightly_wrong_derivative(monkeypatch):
    right = activations.slope
    monkeypatch.setattr(activations, "slope", lambda *given: 1.0001 * right(*given))
    assert gradient_error(*example(("tanh",), "softmax", loss="cross_entropy")) > 1e-7


def test_deltas_belong_to_one_observation_whatever_the_reduction():
    net, parameters, inputs, targets = example(("tanh",), "sigmoid", reduction="mean")
    values = reference.forward(net, parameters, inputs)
    derivatives = reference.backward(net, parameters, inputs, values, targets)
    alone = backpropagate(net, parameters, inputs[:, None], targets[:, None])
    for layer in "01":
        assert_allclose(derivatives[layer, "net_input"], alone[f"{layer}.bias"])


@pytest.mark.parametrize(("activation", "slope"), [("relu", 0), ("leaky_relu", 0.01)])
def test_slopes_at_zero(activation, slope):
    net = dense_net((1, 1, 1), (activation, "linear"), Training(loss="half_squared_error", l1=0.5))
    one = np.ones((1, 1))
    gradient = net.flat(backpropagate(net, net.named(np.array([0.0, 0, 1, 0])), one, -one))
    assert gradient.tolist() == [slope, slope, 0.5, 1]


@pytest.mark.parametrize("output", ["sigmoid", "softmax"])
def test_huge_net_inputs_do_not_overflow(output):
    net = dense_net((1, 2), (output,), Training(loss="cross_entropy"))
    case = net, net.named(np.array([1e6, 0, -1e6, 0])), np.ones((1, 1)), np.array([[0.0, 1]])
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        assert objective(*case) == 2e6
        assert net.flat(backpropagate(*case)).tolist() == [1, 1, -1, -1]


def test_cross_entropy_refuses_a_linear_output():
    with pytest.raises(ValueError, match="sigmoid or softmax"):
        objective(*example((), "linear", loss="cross_entropy"))
