"""What the reference expects. Each iteration starts from the sheet's own parameters."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from msgspec.structs import replace

from xlnet import reference
from xlnet.calc import Array, Axis, Ref, Values, evaluate, view
from xlnet.calc.axes import merged
from xlnet.checking.comparing import Expectation
from xlnet.checking.preparing import of_preparation
from xlnet.nn.claims import Claims, Learning, Pass, Update
from xlnet.nn.network import Network


def by_reference(claims: Claims, values: Values) -> Iterator[Expectation]:
    for scaled in claims.scalings:
        centre, spread = reference.scaling(_table(scaled.basis, values), scaled.method)
        expected = (_table(scaled.raw, values) - centre) / spread
        yield Expectation(scaled.scaled, scaled.raw.axes, expected)
    for prepared in claims.preparations:
        yield from of_preparation(prepared, values)
    for batches in claims.batches:
        (rows, columns), t = batches.table.axes, batches.iterations
        steps = np.arange(t.size if t in batches.batch.axes else 1)
        taken = reference.batch_rows(steps, batches.observations.size, rows.size)
        axes = (t, batches.observations, columns)
        yield Expectation(batches.batch, axes, _table(batches.table, values)[taken])
    for learning in claims.learnings:
        net = reference_net(learning, values)
        in_use = _table(learning.switches.in_use, values) if learning.switches else np.ones(1)
        for claim in learning.passes:
            yield from _of_pass(net, learning.network, claim, in_use, values)
        for update in learning.updates:
            yield from _of_update(net, learning.network, update, values)


def reference_net(learning: Learning, values: Values) -> reference.Net:
    """With the settings as they stand in the workbook."""
    settings = {key: view(ref, (), values).item() for key, ref in learning.settings.items()}
    activations = tuple(layer.activation for layer in learning.network.layers)
    if switches := learning.switches:
        # A cell with none of the choices is refused as an input, after this has run.
        cells = map(switches.activation_of, learning.network.layers[:-1])
        chosen = [switches.activations.get(view(at, (), values).item(), "linear") for at in cells]
        activations = (*chosen, activations[-1])
    return reference.dense_net(
        learning.network.sizes, activations, replace(learning.training, **settings)
    )


def _table(ref: Ref, values: Values) -> Array:
    return view(ref, ref.axes, values)


def _of_pass(
    net: reference.Net, network: Network, claim: Pass, in_use: Array, values: Values
) -> Iterator[Expectation]:
    observation = claim.observations or Axis("", 1)
    own = (network.parameters, network.inputs, observation)
    outer = tuple(a for a in merged([claim.parameters.axes, claim.inputs.axes]) if a not in own)
    each = (*outer, observation)
    parameters = net.named(view(claim.parameters, (*outer, network.parameters), values))
    x = evaluate(claim.inputs, (*each, network.inputs), values)
    steps = reference.forward(net, parameters, x)
    outputs = steps[str(len(net.layers) - 1), "activation"]
    y = evaluate(claim.targets, (*each, network.outputs), values) if claim.targets else outputs
    # The backward pass starts from the sheet's own activations. Where a sigmoid saturates, their
    # last digit decides 1 − a, and only what is read from the sheet is allowed its rounding.
    shown = dict(steps)
    for result in claim.results:
        if result.kind == "activation":
            key, neurons = (
                (str(result.layer - 1), "activation"),
                network.layers[result.layer - 1].neurons,
            )
            cells = view(result.ref, (*each, neurons), values)
            shown[key] = np.broadcast_to(cells, steps[key].shape)

    @cache
    def derivatives() -> dict[tuple[str, str], Array]:
        return reference.backward(net, parameters, x, shown, y)

    @cache
    def by_observation() -> dict[str, Array]:
        """Each observation as a batch of its own."""
        one: Any = np.s_[..., np.newaxis, :]
        v, d = ({key: part[one] for key, part in parts.items()} for parts in (shown, derivatives()))
        return reference.gradient(net, parameters, x[one], v, y[one], d, with_penalty=False)

    for result in claim.results:
        k, layer = str(result.layer - 1), network.layers[result.layer - 1]
        axes: tuple[Axis, ...] = (*each, layer.neurons)
        match result.kind:
            case "net_input" | "activation":
                expected = steps[k, result.kind]
            case "error":
                expected = outputs - y
            case "loss":
                axes, expected = each, reference.losses(net, steps, y)
            case "cost":
                axes, expected = outer, reference.cost(net, steps, y)
            case "delta":
                expected = derivatives()[k, "net_input"]
            case "weight_derivative":
                axes, expected = (*axes, layer.inputs), by_observation()[f"{k}.weight"]
            case "gradient":
                axes = (*outer, network.parameters)
                found = reference.gradient(net, parameters, x, shown, y, derivatives())
                expected = in_use * net.flat(found)
            case _:
                continue  # a step on the way to one of the above
        yield Expectation(result.ref, axes, expected)


def _of_update(
    net: reference.Net, network: Network, update: Update, values: Values
) -> Iterator[Expectation]:
    outer = [axis for axis in update.gradient.axes if axis != network.parameters]
    axes = (*outer, network.parameters)
    before = {name: view(ref, axes, values) for name, ref in update.before.items()}
    gradient, number = view(update.gradient, axes, values), evaluate(update.number, axes, values)
    parameters, state = reference.update(net, before["parameters"], gradient, before, number)
    for name, expected in (state | {"parameters": parameters}).items():
        yield Expectation(update.after[name], axes, expected)
