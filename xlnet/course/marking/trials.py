"""The numbers on which everybody's formulas are judged."""

from collections.abc import Sequence

import numpy as np

from xlnet.calc import Array
from xlnet.course.record import Block
from xlnet.course.stacks import equations_of, flat, solved, stacked

_CANDIDATES = 40


def with_further_trial(blocks: Sequence[Block], trials: Array) -> Array:
    """Adds the mix of the trials' givens that turns the most signs, which shows up an ABS."""
    known, stack = stacked(blocks, trials), {}
    for number, block in enumerate(blocks, 2):
        if block.expr is None:
            # Scattered without a generator, whose numbers might change between versions.
            choices = (np.sqrt(np.arange(1, _CANDIDATES + 1) * 1e5 * number + 0.5) % 1 < 0.5) * 1
            stack[block.ref.quantity] = known[block.ref.quantity][choices]
    quantities = [block.ref.quantity for block in blocks]
    mixes = flat(blocks, solved(equations_of(blocks), stack, quantities))
    is_sound = (np.isfinite(mixes) & ((np.abs(mixes) > 1e-9) | (trials[0] == 0))).all(axis=1)
    turned = (np.sign(mixes)[:, None] != np.sign(trials)).all(axis=1).sum(axis=1) * is_sound
    return np.vstack([trials, mixes[turned.argmax()]]) if turned.any() else trials
