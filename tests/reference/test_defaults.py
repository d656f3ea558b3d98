"""The defaults that follow the data, judged by training the reference with them."""

from itertools import pairwise
from typing import get_args

import msgspec
import numpy as np
import pytest
from sklearn import datasets
from sklearn.neural_network import MLPClassifier, MLPRegressor

from tests.workbooks import flat_training
from xlnet import reference
from xlnet.data import Column, Dataset, split
from xlnet.data.defaults import defaults_for
from xlnet.spec import Spec
from xlnet.spec.schema import Optimizer

FILE = {"file": "table.csv"}


def table(inputs, answers):
    if answers.dtype == float:
        return Dataset(inputs, answers[:, None], (), (Column("y"),), "regression")
    column = Column("y", tuple(map(str, range(answers.max() + 1))))
    targets = np.eye(answers.max() + 1)[answers, -len(column.headers) :]
    return Dataset(inputs, targets, (), (column,), "multiclass" if answers.max() > 1 else "binary")


TABLES = {
    "iris": table(*datasets.load_iris(return_X_y=True)),
    "cancer": table(*datasets.load_breast_cancer(return_X_y=True)),
    "friedman": table(*datasets.make_friedman2(400, noise=50, random_state=0)),
}


def resolved(dataset, data=FILE, **sections):
    given = {"data": data, **sections}
    defaults = defaults_for(dataset, msgspec.convert(given, Spec), given)
    merged = {name: defaults.get(name, {}) | given.get(name, {}) for name in defaults | given}
    return msgspec.convert(merged, Spec)


def prepared(dataset, seed):
    """The scaled inputs and targets, for training and then for validation."""
    rows = split(dataset, 0.2, seed, shuffle=True)
    scaled = []
    for values, scale in [
        (dataset.inputs, "standard"),
        (dataset.targets, "standard" if dataset.task == "regression" else "none"),
    ]:
        centre, spread = reference.scaling(values[rows.training], scale)
        scaled.append((values - centre) / spread)
    return [values[part] for part in (rows.training, rows.validation) for values in scaled]


def our_score(dataset, spec, seed):
    inputs, targets, held_inputs, held_targets = prepared(dataset, seed)
    sizes = (inputs.shape[1], *spec.network.hidden, targets.shape[1])
    net = reference.dense_net(sizes, spec.network.activations, spec.training)
    layers = zip(pairwise(sizes), spec.network.activations, strict=True)
    fans = [[a if name == "relu" else a + b] * (a + 1) * b for (a, b), name in layers]
    limits = np.sqrt(6 / np.concatenate(fans)) * net.penalised
    start = np.random.default_rng(seed).uniform(-limits, limits)
    history, _ = flat_training(net, start, inputs, targets)
    outputs = reference.predict(net, net.named(history[-1]), held_inputs)
    if dataset.task == "regression":
        return 1 - np.mean((outputs - held_targets) ** 2) / held_targets.var()
    return np.mean(labels(outputs) == labels(held_targets))


def labels(rows):
    return rows.argmax(axis=1) if rows.shape[1] > 1 else rows[:, 0] > 0.5


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", TABLES)
def test_defaults_keep_up_with_scikit_learn(name):
    dataset = TABLES[name]
    model, answers = (MLPRegressor, np.ravel) if name == "friedman" else (MLPClassifier, labels)
    theirs = []
    for seed in range(3):
        inputs, targets, held_inputs, held_targets = prepared(dataset, seed)
        fitted = model(random_state=seed).fit(inputs, answers(targets))
        theirs.append(fitted.score(held_inputs, answers(held_targets)))

    def shortfall(spec):
        return np.mean(theirs) - np.mean([our_score(dataset, spec, seed) for seed in range(3)])

    assert shortfall(resolved(dataset)) < 0.03
    assert shortfall(resolved(dataset, training={"iterations": 1})) > 0.03


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("optimizer", get_args(Optimizer))
@pytest.mark.parametrize("reduction", ["mean", "sum"])
def test_the_rate_suits_the_optimizer_and_the_reduction(name, optimizer, reduction):
    spec = resolved(TABLES[name], training={"optimizer": optimizer, "reduction": reduction})
    assert our_score(TABLES[name], spec, seed=1) > 0.85


def test_inline_data_is_taken_as_it_stands():
    spec = resolved(TABLES["iris"], data={})
    plain = {"network": {"output": "softmax"}, "training": {"loss": "cross_entropy"}}
    assert spec == msgspec.convert({"data": {}, **plain}, Spec)


@pytest.mark.parametrize(
    ("name", "given", "output", "loss"),
    [
        ("friedman", {}, "linear", "squared_error"),
        ("cancer", {}, "sigmoid", "cross_entropy"),
        ("cancer", {"network": {"output": "linear"}}, "linear", "squared_error"),
        ("cancer", {"training": {"loss": "squared_error"}}, "sigmoid", "squared_error"),
        ("iris", {"network": {"output": "sigmoid"}}, "sigmoid", "cross_entropy"),
        ("friedman", {"network": {"output": "sigmoid"}}, "sigmoid", "squared_error"),
        ("friedman", {"training": {"loss": "cross_entropy"}}, "sigmoid", "cross_entropy"),
    ],
)
def test_output_and_loss_follow_the_task_and_each_other(name, given, output, loss):
    spec = resolved(TABLES[name], **given)
    assert (spec.network.output, spec.training.loss) == (output, loss)


def test_a_tiny_table_trains_on_every_row_at_once():
    spec = resolved(table(np.zeros((20, 2)), np.arange(20) % 2))
    assert (spec.data.validation, spec.training.batch_size) == (0, "all")


def test_a_wide_table_gets_a_shorter_run_unless_the_user_sized_the_network():
    wide = table(np.zeros((2000, 64)), np.arange(2000) % 10)
    assert resolved(wide).training.iterations < 50
    assert resolved(wide, network={"hidden": [32]}).training.iterations == 100


@pytest.mark.parametrize(
    ("network", "hidden"),
    [({"activation": ["relu", "tanh"]}, (8, 8)), ({"biases": [[0, 0], [0, 0, 0]]}, (2,))],
)
def test_the_layers_fit_what_the_user_gave(network, hidden):
    assert resolved(TABLES["iris"], network=network).network.hidden == hidden


def test_a_plain_regression_has_no_penalty():
    assert resolved(TABLES["friedman"], network={"hidden": []}).training.l2 == 0
