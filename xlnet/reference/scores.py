"""How good a network's outputs are. Arrays are by row and output, after any leading axes."""

import numpy as np

from xlnet.reference.arrays import Array


def classes_of(outputs: Array) -> Array:
    """From 0: the largest of several outputs, or a single one rounded to 0 or 1."""
    several = outputs.shape[-1] > 1
    return np.asarray(outputs.argmax(axis=-1) if several else outputs[..., 0] > 0.5, int)


def accuracy(outputs: Array, targets: Array, are_classes: bool) -> Array:
    """The share of right answers. Unless the outputs are classes, each is a yes or a no."""
    if are_classes:
        return np.asarray((classes_of(outputs) == classes_of(targets)).mean(axis=-1))
    return np.asarray((np.abs(outputs - targets) < 0.5).mean(axis=(-2, -1)))


def r_squared(outputs: Array, targets: Array) -> Array:
    """The mean over the outputs. One whose targets don't vary counts as 0."""
    varies = np.ptp(targets, axis=-2) > 0
    variance = np.where(varies, targets.var(axis=-2), 1)
    explained = 1 - ((outputs - targets) ** 2).mean(axis=-2) / variance
    return np.asarray(np.where(varies, explained, 0).mean(axis=-1))
