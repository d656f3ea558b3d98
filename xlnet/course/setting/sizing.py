"""Cuts a spec down to what a student can work through: a small network and a visible update."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from xlnet.errors import InputError
from xlnet.lessons import FOLDER
from xlnet.spec import Spec
from xlnet.study.problem import Problem

MAX_PARAMETERS, MAX_HIDDEN_LAYERS = 60, 3
_COMFORTABLE_PARAMETERS, _COMFORTABLE_HIDDEN_LAYERS = 30, 2
_LEAST_RATE, _GREATEST_RATE, _PLAIN_RATE = 0.1, 10, 0.5


def homework_spec(problem: Problem) -> tuple[Spec, list[str]]:
    """The spec with `exercise.layers` filled in, and what was decided for the user."""
    spec, dataset, notes = next(iter(problem.spec.variants.values())), problem.dataset, []
    exercise, network, training = spec.exercise, spec.network, spec.training
    if not exercise.kinds:
        raise InputError(
            'exercise.kinds is empty. List "fill_in", "find_the_bug", both, or "tune".'
        )
    if network.output == "step":
        raise InputError(
            "Homework is on backpropagation, and a step output has no derivative to ask for. "
            'Use output = "sigmoid".'
        )
    own = (dataset.inputs.shape[1], *network.hidden, dataset.targets.shape[1])
    sizes = exercise.layers or own
    if len(sizes) < 2 or (network.output == "softmax" and sizes[-1] < 2):
        raise InputError(
            "exercise.layers takes the number of inputs, the size of each hidden layer, and the "
            f"number of outputs (two or more for a softmax). Try {list(_comfortable(own))}."
        )
    is_lesson = problem.sources[0].parent == FOLDER
    if is_lesson and not exercise.layers and (sizes := _comfortable(own)) != own:
        notes.append(f"The lesson's {shape(own)} network is cut down to {shape(sizes)}.")
    if _parameter_count(sizes) > MAX_PARAMETERS or len(sizes) - 2 > MAX_HIDDEN_LAYERS:
        raise InputError(
            f"A {shape(sizes)} network is too large for homework: the limits are {MAX_PARAMETERS} "
            f"parameters and {MAX_HIDDEN_LAYERS} hidden layers. Put layers = "
            f"{list(_comfortable(sizes))} under [exercise] in the spec."
        )
    rate = training.learning_rate
    if rate == 1 or not _LEAST_RATE <= rate <= _GREATEST_RATE:
        notes.append(f"The learning rate is {_PLAIN_RATE}, since {rate:g} would hide its effect.")
        training = replace(training, learning_rate=_PLAIN_RATE)
    known = network.activations[:-1] or (
        network.activation if isinstance(network.activation, str) else "sigmoid",
    )
    activations = tuple(known[min(k, len(known) - 1)] for k in range(len(sizes) - 2))
    network = replace(network, hidden=sizes[1:-1], activation=activations)
    exercise = replace(exercise, layers=sizes, kinds=tuple(sorted(set(exercise.kinds))))
    return replace(spec, network=network, training=training, exercise=exercise), notes


def shape(sizes: tuple[int, ...]) -> str:
    return "-".join(map(str, sizes))


def _comfortable(sizes: tuple[int, ...]) -> tuple[int, ...]:
    """Takes neurons from the widest layer, and from a hidden one first."""
    kept = (sizes[0], *sizes[1:-1][:_COMFORTABLE_HIDDEN_LAYERS], sizes[-1])
    small = [min(size, _COMFORTABLE_PARAMETERS) for size in kept]
    while _parameter_count(small) > _COMFORTABLE_PARAMETERS:
        widest = max(range(len(small)), key=lambda k: (small[k], 0 < k < len(small) - 1))
        small[widest] -= 1
    return tuple(small)


def _parameter_count(sizes: Sequence[int]) -> int:
    return sum(neurons * (inputs + 1) for inputs, neurons in pairwise(sizes))
