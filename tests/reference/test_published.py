"""The reference against figures that others have published."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.workbooks import flat_training
from xlnet import reference
from xlnet.spec import Training

CASES = json.loads((Path(__file__).parents[1] / "published_cases.json").read_text("utf-8"))
NAMED = {case["name"]: case for case in CASES}


def flat(nested):
    """The numbers of nested lists in reading order; a figure that isn't given becomes NaN."""
    if isinstance(nested, list):
        return np.concatenate([flat(each) for each in nested])
    return np.array([nested], dtype=float)


def missed_figures(case):
    inputs, targets = np.array(case["inputs"], float), np.array(case["targets"], float)
    layers = zip(case["weights"], case["biases"], strict=True)
    start = np.concatenate([np.column_stack(layer).ravel() for layer in layers]).astype(float)
    settings = {key: case[key] for key in ("loss", "reduction", "learning_rate", "train_biases")}
    net = reference.dense_net(
        sizes=(inputs.shape[1], *map(len, case["biases"])),
        activations=(case["activation"], case["output"]),
        training=Training(iterations=max(each["iteration"] for each in case["expect"]), **settings),
    )
    parameter_history, loss_history = flat_training(net, start, inputs, targets)

    missed = []
    for figure in case["expect"]:
        parameters = parameter_history[figure["iteration"]]
        found = {
            "loss": loss_history[figure["iteration"]],
            "outputs": reference.predict(net, net.named(parameters), inputs),
            "weights": parameters[net.penalised],
            "biases": parameters[~net.penalised],
        }[figure["what"]]
        published = flat(figure["value"])
        close = np.abs(np.ravel(found) - published) <= figure["tolerance"]
        if not close[~np.isnan(published)].all():
            missed.append((figure, found))
    return missed


@pytest.mark.parametrize("name", NAMED)
def test_every_published_figure_is_reproduced(name):
    assert missed_figures(NAMED[name]) == []


@pytest.mark.parametrize(
    "change",
    [
        {"learning_rate": 5.01},
        {"loss": "half_squared_error"},
        {"reduction": "sum"},
        {"train_biases": False},
    ],
    ids=str,
)
def test_another_convention_misses_the_figures(change):
    assert missed_figures(NAMED["real-statistics-xor"] | change)
