"""Gradient descent: the scaling, the batches, the optimizers and the training loop."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xlnet.reference import backpropagation as backprop
from xlnet.reference.net import Array, Net

# PyTorch's defaults, and the customary momentum.
MOMENTUM = 0.9
RMSPROP_DECAY = 0.99
EPSILON = 1e-8

STATE_NAMES = {
    "sgd": (),
    "momentum": ("velocity",),
    "rmsprop": ("mean_square",),
    "adam": ("mean", "mean_square"),
}


def scaling(rows: Array, scale: str) -> tuple[Array, Array]:
    """Each column's centre and spread: a scaled value is (value − centre) / spread."""
    extent = np.ptp(rows, axis=-2)
    match scale:
        case "none":
            centre, spread = np.zeros_like(extent), np.ones_like(extent)
        case "standard":
            centre, spread = rows.mean(axis=-2), rows.std(axis=-2)
        case "minmax":
            centre, spread = rows.min(axis=-2), extent
        case _:
            raise ValueError(f"unknown scale {scale!r}")
    # Ask the range: rounding can leave a constant column a deviation of 1e-17.
    return centre, np.where(extent == 0, 1.0, spread)


def batch_rows(iteration: ArrayLike, batch_size: int, row_count: int) -> NDArray[np.intp]:
    """The rows of an iteration's batch: the next ones in order, and round again at the end."""
    first = np.asarray(iteration, dtype=np.intp)[..., np.newaxis] * batch_size
    return (first + np.arange(batch_size)) % row_count


def start_state(net: Net, parameters: Array) -> dict[str, Array]:
    """What the optimizer remembers before its first update."""
    return {name: np.zeros(parameters.shape) for name in STATE_NAMES[net.training.optimizer]}


def rate(net: Net, iteration: ArrayLike) -> Array:
    """The learning rate of an iteration, counted from 0. With a decay it falls to 0."""
    elapsed = np.divide(iteration, net.training.decay or np.inf)
    return np.asarray(net.training.learning_rate * np.maximum(1 - elapsed, 0))


def update(
    net: Net, parameters: Array, gradient: Array, state: Mapping[str, Array], step: ArrayLike
) -> tuple[Array, dict[str, Array]]:
    """The parameters and the optimizer's state after update number `step`, counted from 1."""
    match net.training.optimizer:
        case "sgd":
            direction, remembered = gradient, {}
        case "momentum":
            direction = MOMENTUM * state["velocity"] + gradient
            remembered = {"velocity": direction}
        case "rmsprop":
            mean_square = RMSPROP_DECAY * state["mean_square"] + (1 - RMSPROP_DECAY) * gradient**2
            direction = gradient / (np.sqrt(mean_square) + EPSILON)
            remembered = {"mean_square": mean_square}
        case "adam":
            beta1, beta2 = net.training.betas
            mean = beta1 * state["mean"] + (1 - beta1) * gradient
            mean_square = beta2 * state["mean_square"] + (1 - beta2) * gradient**2
            # Both averages start from 0, so the early ones are too small by these factors.
            unbiased_mean = mean / (1 - np.power(beta1, step))
            unbiased_square = mean_square / (1 - np.power(beta2, step))
            direction = unbiased_mean / (np.sqrt(unbiased_square) + EPSILON)
            remembered = {"mean": mean, "mean_square": mean_square}
    moved = parameters - rate(net, np.subtract(step, 1)) * direction
    if not net.training.train_biases:
        moved = np.where(net.is_weight, moved, parameters)
    return moved, remembered


def train(net: Net, start: Array, inputs: Array, targets: Array) -> tuple[Array, Array]:
    """The parameters (..., iteration, parameter) and their batch's cost (..., iteration).

    Iteration 0 is the start. The cost is taken before the update, and without the penalty.
    """
    row_count = inputs.shape[-2]
    batch_size = row_count if net.training.batch_size == "all" else net.training.batch_size
    leading = np.broadcast_shapes(start.shape[:-1], inputs.shape[:-2], targets.shape[:-2])
    parameters = np.broadcast_to(start, (*leading, start.shape[-1]))
    state = start_state(net, parameters)

    parameter_history, loss_history = [], []
    for iteration in range(net.training.iterations + 1):
        rows = batch_rows(iteration, batch_size, row_count)
        x, y = inputs[..., rows, :], targets[..., rows, :]
        z, a = backprop.forward(net, parameters, x)
        parameter_history.append(parameters)
        loss_history.append(backprop.cost(net, backprop.losses(net, z[-1], a[-1], y)))

        deltas = backprop.deltas(net, parameters, z, a, y)
        gradient = backprop.gradient(net, parameters, x, a, deltas)
        parameters, state = update(net, parameters, gradient, state, iteration + 1)
    return np.stack(parameter_history, axis=-2), np.stack(loss_history, axis=-1)
