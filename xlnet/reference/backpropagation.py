"""The forward pass, the loss, and the backward pass that gives the gradient."""

from collections.abc import Sequence

import numpy as np

from xlnet.reference.activations import activate, chain
from xlnet.reference.net import Array, Net

SQUARE_FACTOR = {"squared_error": 1.0, "half_squared_error": 0.5}


def forward(net: Net, parameters: Array, inputs: Array) -> tuple[list[Array], list[Array]]:
    """Each layer's net inputs z = W·a + b and activations a = f(z): (..., observation, neuron)."""
    net_inputs, activations = [], []
    a = inputs
    for (weights, biases), name in zip(net.layers(parameters), net.activations, strict=True):
        z = a @ weights.mT + biases[..., np.newaxis, :]
        a = activate(name, z)
        net_inputs.append(z)
        activations.append(a)
    return net_inputs, activations


def losses(net: Net, last_net_inputs: Array, outputs: Array, targets: Array) -> Array:
    """Each observation's loss, summed over the outputs: (..., observation)."""
    z, y = last_net_inputs, targets
    # Cross-entropy is written in z, because an output may round to 0 or 1 and ln 0 is infinite.
    match net.training.loss, net.activations[-1]:
        case "cross_entropy", "sigmoid":  # −y·ln a − (1 − y)·ln(1 − a)
            loss = (y * np.logaddexp(0, -z) + (1 - y) * np.logaddexp(0, z)).sum(axis=-1)
        case "cross_entropy", "softmax":  # −Σ y·ln a, where Σ y = 1
            loss = np.logaddexp.reduce(z, axis=-1) - (y * z).sum(axis=-1)
        case "cross_entropy", _:
            raise ValueError("cross-entropy needs a sigmoid or softmax output")
        case squared, _:
            loss = SQUARE_FACTOR[squared] * ((outputs - y) ** 2).sum(axis=-1)
    return np.asarray(loss)


def cost(net: Net, losses: Array) -> Array:
    """The batch's losses as one number, without the penalty."""
    return np.asarray(losses.sum(axis=-1) / _divisor(net, losses.shape[-1]))


def penalty(net: Net, parameters: Array) -> Array:
    """l1·Σ|w| + ½·l2·Σw², over the weights and not the biases."""
    w = parameters[..., net.is_weight]
    return np.asarray((net.training.l1 * np.abs(w) + net.training.l2 / 2 * w * w).sum(axis=-1))


def deltas(
    net: Net,
    parameters: Array,
    net_inputs: Sequence[Array],
    activations: Sequence[Array],
    targets: Array,
) -> list[Array]:
    """Each layer's δ = ∂(one observation's loss)/∂z: (..., observation, neuron)."""
    error = activations[-1] - targets
    if net.training.loss == "cross_entropy":
        delta = error  # the logarithm's slope cancels the output's
    else:
        by_output = 2 * SQUARE_FACTOR[net.training.loss] * error
        delta = chain(net.activations[-1], net_inputs[-1], activations[-1], by_output)

    found = [delta]
    layers = net.layers(parameters)
    for layer in reversed(range(len(layers) - 1)):
        next_weights, _ = layers[layer + 1]
        by_activation = delta @ next_weights
        delta = chain(net.activations[layer], net_inputs[layer], activations[layer], by_activation)
        found.insert(0, delta)
    return found


def gradient(
    net: Net,
    parameters: Array,
    inputs: Array,
    activations: Sequence[Array],
    deltas: Sequence[Array],
) -> Array:
    """∂(cost + penalty)/∂parameter, also for biases that are fixed: (..., parameter)."""
    sums = []
    for incoming, delta in zip([inputs, *activations[:-1]], deltas, strict=True):
        by_weight = delta.mT @ incoming  # Σ δ·a over the observations
        by_bias = delta.mT.sum(axis=-1, keepdims=True)
        table = np.concatenate([by_weight, by_bias], axis=-1)
        sums.append(table.reshape(*table.shape[:-2], table.shape[-2] * table.shape[-1]))
    of_cost = np.concatenate(sums, axis=-1) / _divisor(net, inputs.shape[-2])
    if not net.training.l1 and not net.training.l2:
        return np.asarray(of_cost)
    of_penalty = net.training.l1 * np.sign(parameters) + net.training.l2 * parameters
    return np.asarray(of_cost + np.where(net.is_weight, of_penalty, 0))


def _divisor(net: Net, observations: int) -> int:
    return observations if net.training.reduction == "mean" else 1
