"""The optimizers, the batches and the scaling."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.workbooks import flat_training
from xlnet import reference
from xlnet.spec import Training

START = np.array([0.5, -0.2, 0.8, 0.1])
INPUTS = np.array([[-1.0], [1], [2]])
TARGETS = np.array([[1.0], [0], [2]])
# Where torch.optim of PyTorch 2.13.0, in float64, takes START with the settings of `net_with`.
PYTORCH = {
    "sgd": [0.669574123621, -0.217459133179, 0.899208986637, 0.353817352728],
    "momentum": [0.600827933867, -0.62985710907, 0.740738075594, 0.645029090366],
    "rmsprop": [-0.001025519398, -0.68954199667, 0.035625835515, 0.871963637168],
    "adam": [0.696763764423, -0.099194654072, 1.00295831098, 0.464011044428],
}


def net_with(optimizer, **more):
    settings = {"learning_rate": 0.05, "iterations": 10, "batch_size": 2, "l1": 0.01, "l2": 0.02}
    training = Training(optimizer=optimizer, **settings, **more)
    return reference.dense_net((1, 1, 1), ("leaky_relu", "linear"), training)


def distance_from_pytorch(optimizer):
    history, _ = flat_training(net_with(optimizer), START, INPUTS, TARGETS)
    return np.abs(history[-1] - PYTORCH[optimizer]).max()


@pytest.mark.parametrize("optimizer", PYTORCH)
def test_optimizers_match_pytorch(optimizer):
    assert distance_from_pytorch(optimizer) < 1e-12


def test_a_falling_rate_reaches_0_and_stays_there():
    net = net_with("sgd", decay=4)
    assert_allclose(reference.descent.rate(net, range(6)), [0.05, 0.0375, 0.025, 0.0125, 0, 0])
    history, _ = flat_training(net, START, INPUTS, TARGETS)
    assert list(np.diff(history, axis=0).any(axis=1)) == [True] * 4 + [False] * 6


def test_adam_with_no_memory_steps_by_the_rate():
    history, _ = flat_training(net_with("adam", betas=(0, 0)), START, INPUTS, TARGETS)
    assert_allclose(np.abs(np.diff(history, axis=0)), 0.05, rtol=1e-4)


@pytest.mark.parametrize("optimizer", ["rmsprop", "adam"])
def test_even_a_missing_epsilon_is_noticed(optimizer, monkeypatch):
    monkeypatch.setattr(reference.descent, "EPSILON", 0)
    assert distance_from_pytorch(optimizer) > 1e-12


@pytest.mark.parametrize("optimizer", PYTORCH)
def test_many_updates_in_one_call(optimizer):
    net = net_with(optimizer)
    parameters, gradients, memory = np.random.default_rng(3).random((3, 5, 4))
    names = reference.start_state(net, START)
    steps = np.arange(1, 6)[:, None]
    moved, state = reference.update(net, parameters, gradients, dict.fromkeys(names, memory), steps)
    for row in range(5):
        before = dict.fromkeys(names, memory[row])
        alone, after = reference.update(net, parameters[row], gradients[row], before, row + 1)
        assert_allclose(moved[row], alone)
        for name in names:
            assert_allclose(state[name][row], after[name])


def test_several_starts_train_in_one_call():
    net = net_with("adam")
    histories, costs = flat_training(net, np.stack([-START, START]), INPUTS, TARGETS)
    assert (histories.shape, costs.shape) == ((2, 11, 4), (2, 11))
    assert_allclose(histories[1, -1], PYTORCH["adam"])


def test_loss_history_leaves_out_the_penalty():
    _, costs = flat_training(net_with("sgd"), START, INPUTS, TARGETS)
    outputs = 0.8 * np.array([-0.007, 0.3]) + 0.1
    assert costs[0] == pytest.approx(np.mean((outputs - [1, 0]) ** 2))


def test_fixed_biases_stay_while_their_state_runs():
    net = net_with("momentum", train_biases=False)
    moved, state = reference.update(net, START, np.ones(4), reference.start_state(net, START), 1)
    assert_allclose(moved, [0.45, -0.2, 0.75, 0.1])
    assert_array_equal(state["velocity"], np.ones(4))


def test_batches_run_on_and_wrap_around():
    assert reference.batch_rows(1, 3, 5).tolist() == [3, 4, 0]
    assert reference.batch_rows(np.arange(3), 2, 5).tolist() == [[0, 1], [2, 3], [4, 0]]


@pytest.mark.parametrize(
    ("scale", "centre", "spread"),
    [("none", [0, 0], [1, 1]), ("standard", [3, 0.1], [6**0.5, 1]), ("minmax", [0, 0.1], [6, 1])],
)
def test_scaling_with_a_constant_column(scale, centre, spread):
    rows = np.array([[0, 0.1], [3, 0.1], [6, 0.1]])
    assert_allclose(reference.scaling(rows, scale), [centre, spread])
