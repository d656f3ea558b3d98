"""The dashboard's weights: a matrix [W | b] for each layer, coloured by sign and size."""

from collections.abc import Sequence

from xlnet.calc import as_index
from xlnet.nn.network import Layer
from xlnet.nn.symbols import says_more
from xlnet.sheet import SCIENTIFIC, ColourScale, Style, decimals
from xlnet.views.curves import gradient_size
from xlnet.views.dashboard.panel import Stack
from xlnet.views.draft import Draft
from xlnet.views.look import BACKWARD, DIVERGING, QUIET, sentence

_NAME_WIDTH, _CELL_WIDTH, _LONG_NAME_WIDTH = 1, 1, 5
_MOST_ACROSS = 10  # inputs; more stand in rows, where there is room for their names
_FULL_COLOUR = 2.5
_SCALE = ColourScale(tuple(zip((-_FULL_COLOUR, 0, _FULL_COLOUR), DIVERGING, strict=True)))
_CELL = Style(
    size=9, number=decimals(2), align="center", shrink=True, edges="lrtb", edge_colour="E0E0E0"
)
_BLANK_ZERO = "0.00;-0.00;"
_LABEL = QUIET.but(size=9, align="center", shrink=True)


def width_needed(study: Draft) -> int:
    columns = (
        layer.neurons.size if _is_turned(layer) else layer.inputs.size + 1
        for layer in study.network.layers
    )
    return _NAME_WIDTH + _CELL_WIDTH * max(columns)


def add_weights(stack: Stack, study: Draft) -> None:
    network, cell = study.network, _CELL
    stack.heading(study.about_first("The weights at that iteration"))
    explanation = "Blue is positive, orange negative; stronger is larger."
    if study.run.learning.switches:
        cell = _CELL.but(number=_BLANK_ZERO)
        explanation += " Empty is off, or 0."
    stack.remark(explanation)
    for layer in network.layers:
        size = stack.shown("size of the gradient", gradient_size(study.shown_gradient, layer))
        stack.line(
            (4, sentence(layer.title), Style(bold=True)),
            (4, "size of its gradient", QUIET.but(size=9, align="right")),
            (2, size, BACKWARD.cell.but(number=SCIENTIFIC)),
        )
        _add_matrix(stack, study, layer, cell)
    first = network.layers[0]
    symbols, names = network.input_symbol(first).names, study.data.feature_names
    if any(map(says_more, names, symbols)) and not _is_turned(first):
        stack.remark(";  ".join(f"{x} = {name}" for x, name in zip(symbols, names, strict=True)))
        stack.take(1)


def _is_turned(layer: Layer) -> bool:
    return layer.inputs.size > max(_MOST_ACROSS, layer.neurons.size)


def _add_matrix(stack: Stack, study: Draft, layer: Layer, cell: Style) -> None:
    network, is_turned = study.network, _is_turned(layer)
    inputs, neurons = network.input_symbol(layer).names, network.activation_symbol(layer).names
    if is_turned:
        inputs = study.data.feature_names if layer.number == 1 else inputs
        indent = min(_LONG_NAME_WIDTH, max(_NAME_WIDTH, stack.width - _CELL_WIDTH * len(neurons)))
        top = _add_labels(stack, [*inputs, "bias"], neurons, indent)
    else:
        indent = _NAME_WIDTH
        top = _add_labels(stack, neurons, [*inputs, "bias"], indent)
    for meaning, values, place in [
        ("weight", layer.weights(study.shown), as_index(layer.inputs)),
        ("bias", layer.biases(study.shown), as_index(layer.inputs.size)),
    ]:
        ref, neuron = stack.shown(meaning, values), as_index(layer.neurons)
        down, across = (place, neuron) if is_turned else (neuron, place)
        column = stack.left + indent + across * _CELL_WIDTH
        stack.sheet.place(ref, top + down, column, cell, (1, _CELL_WIDTH))
        stack.sheet.format(ref, _SCALE)


def _add_labels(stack: Stack, down: Sequence[str], across: Sequence[str], indent: int) -> int:
    """Returns the first row under the heads."""
    stack.line((indent, "", _LABEL), *((_CELL_WIDTH, name, _LABEL) for name in across))
    top = stack.row
    for name in down:
        stack.line((indent, name, _LABEL.but(align="right")))
    stack.take(1)
    return top
