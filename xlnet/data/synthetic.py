"""The rows of a playground. Its workbook makes the points themselves, by formulas."""

from random import Random

import numpy as np

from xlnet.data.codebook import Codebook, Column
from xlnet.data.dataset import Dataset, Split


def playground_rows(count: int, validation: float) -> tuple[Dataset, Split]:
    """Held-out rows come at even steps, so the first few pasted points are split like all."""
    held_out = min(max(2, round(validation * count)), count - 2) if validation else 0
    is_held_out = np.diff(np.arange(count + 1) * held_out // count) > 0
    training, validating = np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)
    classes = np.zeros((count, 1))
    for rows in training, validating:
        classes[rows[1::2]] = 1
    # Pasted points are often sorted by class, and a batch should hold some of each.
    draw = Random(0).random
    shuffled = np.array(sorted(training, key=lambda _: draw()))
    codebook = Codebook((Column("x₁"), Column("x₂")), (Column("class"),), "binary")
    return Dataset(np.zeros((count, 2)), classes, codebook), Split(shuffled, validating)
