"""The training of a `tune` exercise, by the reference. It deals the problems and marks them."""

from collections.abc import Mapping

import numpy as np

from xlnet import reference
from xlnet.calc import Array
from xlnet.course.record import Tuning
from xlnet.reference.scores import r_squared
from xlnet.spec import Training

# The names of the paper's blocks, and so a part of the record's format.
RATE, PENALTY, GOAL, SCORE = "learning_rate", "l2_strength", "target_score", "validation_score"
START = ("start_weights", "start_biases", "start_output_weights", "start_output_bias")
TRAINING, HELD_OUT = ("training_x", "training_y"), ("held_out_x", "held_out_y")
SETTINGS = (RATE, PENALTY, *START)


def training_of(tuning: Tuning) -> Training:
    return Training(optimizer="adam", iterations=tuning.iterations, betas=(0.9, 0.999))


def held_out_score(tuning: Tuning, numbers: Mapping[str, Array]) -> Array:
    """R² after the last iteration. `numbers` are by block, with any leading axes in common."""
    weights, biases, output_weights, output_bias = (numbers[name] for name in START)
    net = reference.dense_net((1, weights.shape[-1], 1), ("tanh", "linear"), training_of(tuning))
    start = (weights[..., None], biases, output_weights[..., None, :], output_bias[..., None])
    x, y, other_x, other_y = (numbers[name][..., None] for name in (*TRAINING, *HELD_OUT))
    with np.errstate(all="ignore"):
        history, _ = reference.train(
            net,
            dict(zip(net.shapes, start, strict=True)),
            *(x, y),
            keep=[-1],
            learning_rate=numbers[RATE],
            l2=numbers[PENALTY],
        )
        last = net.named(net.flat(history)[..., 0, :])
        return r_squared(reference.predict(net, last, other_x), other_y)


def is_steady(tuning: Tuning, numbers: Mapping[str, Array], score: Array) -> Array:
    """Whether the score outlasts the last bits, in which spreadsheets differ from each other."""
    nudged = {**numbers, START[0]: numbers[START[0]] * (1 + 1e-12)}
    return np.asarray(np.abs(held_out_score(tuning, nudged) - score) < 1e-5)
