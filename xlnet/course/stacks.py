"""Sets of numbers for an exercise, as stacks by quantity or as one row for each set."""

from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate

import numpy as np

from xlnet.calc import Array, Axis, Equations, Expr, Ref, Values, evaluate
from xlnet.calc.stacking import Solution, Stacking, Variation
from xlnet.course.record import Block

_RELATIVE, _ABSOLUTE = 2e-6, 1e-12  # room for another order of work, and for e as 2.71828


def worked_out(expr: Expr, target: Ref, stack: Values) -> Array:
    """`expr` for each of `target`'s cells: a row for each set of numbers."""
    sets = _sets(stack)
    lifted = Stacking(dict.fromkeys(stack, (sets,))).expr(expr)
    axes = (sets, *target.axes)
    result = np.broadcast_to(evaluate(lifted, axes, stack), [axis.size for axis in axes])
    return result.reshape(sets.size, -1)


def solved(equations: Equations, givens: Values, wanted: Collection[int]) -> dict[int, Array]:
    """A stack for each wanted quantity, also for one that no given affects."""
    sets, fixed = _sets(givens), Solution(equations, {})
    stack = Variation(equations, dict.fromkeys(givens, sets), wanted).solve(givens, fixed)
    same = (each for each in wanted if each not in stack or each in fixed)
    return stack | {q: np.broadcast_to(fixed[q], (sets.size, *fixed[q].shape)) for q in same}


def _sets(stack: Values) -> Axis:
    return Axis("set of numbers", len(next(iter(stack.values()))))


def flat(refs: Iterable[Ref], stack: Values) -> Array:
    """A row for each set of numbers, with the quantities' cells one after another."""
    arrays = (stack[ref.quantity] for ref in refs)
    return np.hstack([array.reshape(len(array), -1) for array in arrays])


def spans(blocks: Sequence[Block]) -> dict[str, slice]:
    """Each block's part of such a row, by its name."""
    ends = accumulate(block.size for block in blocks)
    return {b.name: slice(end - b.size, end) for b, end in zip(blocks, ends, strict=True)}


def places(blocks: Sequence[Block], chosen: Iterable[Block]) -> list[int]:
    """Where the chosen blocks' cells are in such a row."""
    parts = spans(blocks)
    return [k for block in chosen for k in range(parts[block.name].start, parts[block.name].stop)]


def stacked(blocks: Sequence[Block], rows: Array) -> dict[int, Array]:
    """Such rows as quantities again."""
    parts = spans(blocks)
    return {b.ref.quantity: rows[:, parts[b.name]].reshape(-1, *b.shape) for b in blocks}


def by_name(blocks: Sequence[Block], row: Array) -> dict[str, Array]:
    """One such row, block by block."""
    parts = spans(blocks)
    return {block.name: row[parts[block.name]].reshape(block.shape) for block in blocks}


def agree(found: Array, expected: Array) -> Array:
    with np.errstate(all="ignore"):
        is_near = np.abs(found - expected) <= _RELATIVE * np.abs(expected) + _ABSOLUTE
    return np.asarray(is_near & np.isfinite(expected))


def varies(rows: Array) -> Array:
    """For each cell, whether it has different values in different rows."""
    return np.asarray(~agree(rows, rows[:1]).all(axis=0))
