"""The reference's steps against those of scikit-learn's MLP, from the same start."""

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier, MLPRegressor

from tests.workbooks import flat_training
from xlnet import reference
from xlnet.spec import Training

ROWS, BATCH, ITERATIONS, RATE = 12, 4, 15, 0.05
SOLVERS = {
    "sgd": {"solver": "sgd", "momentum": 0},
    "momentum": {"solver": "sgd", "momentum": 0.9, "nesterovs_momentum": False},
    "adam": {"solver": "adam"},
}


def flat(model):
    layers = zip(model.coefs_, model.intercepts_, strict=True)
    return np.concatenate([np.vstack(layer).T.ravel() for layer in layers])


def largest_difference(output, activation, optimizer, l2, their_l2):
    random = np.random.default_rng(2)
    inputs = random.normal(size=(ROWS, 2))
    targets, labels = {
        "linear": (np.sin(inputs),) * 2,
        "sigmoid": ((inputs > 0).astype(float),) * 2,
        "softmax": (np.eye(3)[np.arange(ROWS) % 3], np.arange(ROWS) % 3),
    }[output]
    model = (MLPRegressor if output == "linear" else MLPClassifier)(
        hidden_layer_sizes=(4, 3),
        activation={"sigmoid": "logistic", "linear": "identity"}.get(activation, activation),
        alpha=their_l2 * BATCH,  # it divides its penalty by the size of the batch
        learning_rate_init=RATE,
        shuffle=False,
        random_state=0,
        **SOLVERS[optimizer],
    )
    classes = {} if output == "linear" else {"classes": range(targets.shape[1])}
    # The first step only makes the model draw its weights; its optimizer then starts afresh.
    model.partial_fit(inputs[:BATCH], labels[:BATCH], **classes)
    del model._optimizer
    history = [flat(model)]
    for step in range(1, ITERATIONS + 1):
        # It adds ε before Adam's correction of the mean square, where PyTorch adds it after.
        model.epsilon = 1e-8 * np.sqrt(1 - 0.999**step)
        if step > 1:
            model._optimizer.epsilon = model.epsilon
        first = (step - 1) * BATCH % ROWS
        model.partial_fit(inputs[first : first + BATCH], labels[first : first + BATCH])
        history.append(flat(model))

    training = Training(
        loss="half_squared_error" if output == "linear" else "cross_entropy",
        optimizer=optimizer,
        learning_rate=RATE,
        iterations=ITERATIONS,
        batch_size=BATCH,
        l2=l2,
    )
    net = reference.dense_net(
        (2, 4, 3, targets.shape[1]), (activation, activation, output), training
    )
    ours, _ = flat_training(net, history[0], inputs, targets)
    return np.abs(ours - history).max()


@pytest.mark.parametrize("output", ["linear", "sigmoid", "softmax"])
@pytest.mark.parametrize("optimizer", SOLVERS)
@pytest.mark.parametrize("l2", [0, 0.1])
def test_steps_match(output, optimizer, l2):
    for activation in ("sigmoid", "tanh", "relu", "linear"):
        assert largest_difference(output, activation, optimizer, l2, l2) < 1e-10, activation


def test_a_slightly_different_penalty_is_noticed():
    assert largest_difference("softmax", "tanh", "adam", 0.1, 0.1001) > 1e-10
