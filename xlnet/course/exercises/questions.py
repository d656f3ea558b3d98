"""Which cells of the iteration are given, which are asked for, and which may hide the bug."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from xlnet.calc import Array, Const, Ref, Values
from xlnet.course.exercises.exercise import scoring_of
from xlnet.course.exercises.givens import from_uniforms, uniform_count
from xlnet.course.exercises.iteration import Iteration
from xlnet.course.exercises.mistakes import mistakes
from xlnet.course.piecewise import rules_of
from xlnet.course.record import Block, Paper, Role
from xlnet.course.stacks import agree, varies
from xlnet.spec import Spec
from xlnet.spec.exercise import ExerciseSpec

_SAMPLE = 40


def set_papers(
    iterations: Sequence[Iteration], specs: Mapping[str, Spec], is_practice: bool
) -> list[Paper]:
    """One for each version. A step comes filled in only where it is the same in all of them."""
    first, *others = (each.formulas for each in iterations)
    idle = set.intersection(*map(idle_steps, iterations))
    idle = {each for each in idle if all(other[each] == first[each] for other in others)}
    papers = []
    for iteration, (name, spec) in zip(iterations, specs.items(), strict=True):
        blocks = _blocks(iteration, spec.exercise, idle)
        papers.append(Paper(spec.title, scoring_of(spec), is_practice, blocks, name))
    return papers


def idle_steps(iteration: Iteration) -> set[int]:
    """Those that only repeat other cells, keep an account, or are the same for every student."""
    sample, idle = sample_of(iteration), set()
    seen: list[Array] = []
    for entry in iteration.cards.entries:
        own, formula = sample[entry.ref.quantity], iteration.formulas.get(entry.ref.quantity)
        is_copy = any(each.shape == own.shape and agree(own, each).all() for each in seen)
        seen.append(own)
        if entry.title and formula:
            exprs = [rule.expr for rule in rules_of(entry.ref, formula)]
            is_moved = all(isinstance(each, Ref | Const) for each in exprs)
            is_account = entry.kind == "peak" or getattr(formula, "function", "") == "ARGMAX"
            if is_copy or is_moved or is_account or not varies(own).any():
                idle.add(entry.ref.quantity)
    return idle


@lru_cache(1)
def sample_of(iteration: Iteration) -> Values:
    """Evenly scattered without a generator, whose numbers might change between versions."""
    count = uniform_count(iteration)
    uniforms = np.sqrt(np.arange(2, 2 + _SAMPLE * count) * 1e5 + 0.5).reshape(_SAMPLE, count) % 1
    return from_uniforms(iteration, uniforms)


def _blocks(iteration: Iteration, exercise: ExerciseSpec, idle: set[int]) -> tuple[Block, ...]:
    book, cards, sample = iteration.book, iteration.cards, sample_of(iteration)
    steps = {entry.ref.quantity: (number, entry) for number, entry in cards.steps.items()}
    last_of_error = next(number for number, entry in steps.values() if entry.kind == "loss")
    on_cards = [entry.ref.quantity for entry in cards.entries]
    blocks: list[Block] = []
    typed: dict[Ref, Ref] = {}
    for quantity in [*sorted(book.places.keys() - on_cards), *on_cards]:
        ref, place = book.model.equations.whole(quantity), book.places[quantity]
        name, expr = f"xlnet_{quantity}", iteration.formulas.get(quantity, Const(0.0))
        if isinstance(expr, Ref) and expr.quantity not in book.places:
            first = typed.setdefault(expr, ref)
            expr = expr if first == ref else first  # a number is typed only once
        if not any(each.quantity in book.places for each in expr.refs()):
            blocks.append(Block(name, ref, "given", place))
            continue
        number, step = steps.get(quantity, (0, None))
        if step is None or quantity in idle:
            blocks.append(Block(name, ref, "shown", place, expr, number))
            continue
        title = f"{step.title} [{cards.lines[number].card}]"
        words = re.sub("^(weights|biases)_(.*)", r"\2_of_\1", step.kind)
        role = _role(exercise, is_forward=number <= last_of_error)
        wrong = mistakes(iteration, step, expr, sample)
        name = f"answer_{number:02}_{words}"
        blocks.append(Block(name, ref, role, place, expr, number, title, wrong))
    return tuple(blocks)


def _role(exercise: ExerciseSpec, is_forward: bool) -> Role:
    """With both kinds no step is in both, or its formula in one would answer the other."""
    if "find_the_bug" not in exercise.kinds:
        return "blank"
    return "blank" if "fill_in" in exercise.kinds and is_forward else "suspect"
