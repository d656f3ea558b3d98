"""Any layers: the derived backward pass against the reference's own, and as formulas."""

from functools import partial

import msgspec
import numpy as np
import pytest

from tests.lint import lint
from tests.reference.examples import FAMILIES, random_example
from tests.workbooks import assert_verifies, build_spec
from xlnet import spec as specs
from xlnet.calc import Axis, Const, Model, solve
from xlnet.checking.by_reference import by_reference
from xlnet.checking.comparing import mismatches
from xlnet.errors import Disagreement, InputError
from xlnet.nn.claims import Claims
from xlnet.nn.graph import make_network
from xlnet.nn.learning import Learning
from xlnet.nn.network import Inputs
from xlnet.nn.trace import EVERY_STEP, Trace


def traced(example, kept):
    """The model and the claims of one batch, forward and back."""
    net, model = example.net, Model()
    rows, flat_inputs = Axis("observation", 3), example.inputs.reshape(3, -1)
    spec = specs.NetworkSpec(
        layers=net.layers[:-1], output=net.output.activation, output_bias=net.output.bias
    )
    source = Inputs(
        Axis("input", flat_inputs.shape[1]), net.shape * (len(net.shape) > 1), net.tokens > 0
    )
    network = make_network(model, spec, source, Axis("output", 5))
    settings = {name: model.given(name, getattr(net.training, name)) for name in ("l1", "l2")}
    learning = Learning(network, net.training, settings)
    masks = {
        name: model.given("mask", mask, rows, *learning.graph.layers[name].input_axes)
        for name, mask in example.masks.items()
    }
    parameters = model.given("parameter", net.flat(example.parameters), network.parameters)
    inputs = model.given("input", flat_inputs, rows, network.inputs)
    trace = Trace(model, learning, parameters, inputs, rows, kept, masks)
    trace.compare(model.given("target", example.targets, rows, network.targets))
    count = Const(float((example.targets > 0).sum() if net.tokens else 3))
    trace.cost(count)
    trace.backward()
    trace.gradient(count)
    return model, Claims([learning.claim])


def faults(model, claims):
    values = solve(model.equations, model.givens)
    assert all(np.isfinite(each).all() for each in values.values())
    wrong = mismatches(partial(by_reference, claims), values, values)
    return [model.equations.quantities[each.ref.quantity].meaning for each in wrong]


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("family", FAMILIES)
def test_every_derived_step_agrees_with_the_reference(family, seed):
    assert faults(*traced(random_example(family, seed), [EVERY_STEP] * (seed % 3 > 0))) == []


def test_a_step_that_the_reference_does_not_know_is_an_error():
    model, claims = traced(random_example("table", 0), [])
    results = claims.learnings[0].passes[0].results
    results[0] = msgspec.structs.replace(results[0], name="novelty")
    with pytest.raises(Disagreement, match="does not know the step 'novelty'"):
        faults(model, claims)


def spec_of(example, seed=0):
    net = example.net
    data = {
        "inputs": example.inputs.reshape(3, -1).round(2).tolist(),
        "targets": np.eye(5)[:3].tolist(),
    }
    data |= {3: {"image": net.shape}, 2: {"steps": net.shape[0]}, 1: {}}[len(net.shape)]
    training = {key: getattr(net.training, key) for key in ("loss", "reduction", "l1", "l2")}
    training |= {"iterations": 2, "batch_size": ["all", 2, 1][seed % 3], "learning_rate": 0.01}
    return {
        "data": data,
        "network": {
            "layers": msgspec.to_builtins(net.layers[:-1]),
            "output": net.output.activation,
            "output_bias": net.output.bias,
        },
        "training": training | {"optimizer": ["adam", "sgd"][seed % 2], "train_biases": seed != 3},
        "workbook": {"layout": ["rows", "blocks"][seed % 2], "views": ["step"] * (seed < 2)},
    }


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("family", ["table", "image", "steps"])
def test_a_workbook_of_any_layers_recalculates_to_the_reference(tmp_path, family, seed):
    path = build_spec(tmp_path, spec_of(random_example(family, seed), seed))
    assert_verifies(path)
    assert lint(path) == []


@pytest.mark.parametrize(
    ("data", "layers", "words"),
    [
        (
            {},
            [{"kind": "conv", "filters": 2, "size": 2}],
            r"Layer 0 .*conv.*\(channels, rows, columns\).*\(16\)",
        ),
        (
            {"image": [4, 4]},
            [{"kind": "max_pool", "size": 2}, {"kind": "conv", "filters": 1, "size": 3}],
            r"Layer 1 .*\(3, 3\).*\(1, 2, 2\)",
        ),
        (
            {},
            [{"kind": "residual", "layers": [{"kind": "dense", "size": 3}]}],
            r"Layer 0 .*\(16\).*\(3\)",
        ),
        ({"steps": 2}, [{"kind": "attention", "heads": 3}], r"\(2, 8\).*3 heads"),
        ({}, [{"kind": "embedding", "size": 3}], "needs text"),
        ({"image": [3, 5]}, [], r"\(3, 5\) has 15 pixels, but the data has 16"),
        ({"steps": 3}, [], "16 inputs, which do not make 3 steps"),
        ({}, [{"kind": "convolution"}], "layers, item 1.*conv | "),
        ({}, [{"kind": "conv", "filter": 2}], "Did you mean 'filters'"),
        ({}, [{"kind": "dropout", "rate": 1}], "rate is not valid.*to 0.99"),
        ({}, [{"kind": "dense"}], "'size' is missing"),
    ],
)
def test_what_does_not_fit_is_refused_by_name(tmp_path, data, layers, words):
    rows = {"inputs": np.eye(16)[:2].tolist(), "targets": [[0], [1]]}
    with pytest.raises(InputError, match=words):
        build_spec(tmp_path, {"data": rows | data, "network": {"layers": layers}})
