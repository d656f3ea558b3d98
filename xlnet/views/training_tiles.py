"""Training in tiles: a block for each iteration, and in it a band for each observation."""

from xlnet.calc import Ref
from xlnet.nn.network import Layer
from xlnet.sheet import SCIENTIFIC, ColourScale, Sheet, Style, decimals
from xlnet.study.run import Run
from xlnet.views.look import BACKWARD, DATA, ERROR, PARAMETERS, WHOLE, Hue, sentence
from xlnet.views.table import BODY
from xlnet.views.tiles import PICTURE_PIXELS, Tiles, parameter_tile, shading, step_tile

ARRANGEMENT = (
    "Each block is one iteration, with a band for each observation. Double-click a cell to see "
    "what it reads."
)
_NUMBER = WHOLE.but(size=8)


def add(sheet: Sheet, run: Run, pixels: ColourScale | None) -> None:
    network, batch, steps = run.network, run.batch, run.trace.steps
    shapes = [network.input_axes, *(step.axes for step in steps)]
    band = max(step_tile(network, axes).row.highest for axes in shapes) + 2
    tensors = (
        parameter_tile(network, layer, p) for layer in network.layers for p in layer.parameters
    )
    tallest = max(each.row.highest for each in tensors) + 2
    sheet.period = max(band * batch.observations.size, tallest)
    top = BODY + run.iterations * sheet.period
    bands = top + batch.observations * band
    tiles = Tiles(sheet, network, [bands, top], summed=[batch.observations])
    tiles.add("Iteration", DATA, run.counter, style=WHOLE.but(bold=True, size=12))
    tiles.add("Cost", ERROR, run.cost, note=tiles.notation.equation(run.cost))
    _add_batch(tiles, run, pixels)
    for layer in network.layers:
        _add_tensors(tiles, run.descent.parameters, [layer], "{}", PARAMETERS)
        if mask := run.masks.get(layer.name):
            shape = step_tile(network, layer.input_axes)
            style = DATA.cell.but(size=8, number="0")
            tiles.add_tile("Random number", DATA, mask.draws, shape, style=style, width=70)
            tiles.add_tile(
                f"Mask: {layer.title}", DATA, mask.factors, shape, "0 leaves a value out"
            )
        for step in steps:
            if step.layer is layer and step.phase == "forward":
                tiles.add_step_tile(step)
    _add_targets(tiles, run)
    for step in steps:
        if step.phase != "forward":
            tiles.add_step_tile(step)
    _add_tensors(tiles, run.gradient, network.layers[::-1], "gradient of the {}", BACKWARD)
    _add_update(tiles, run)
    sheet.frozen = (BODY, 1)


def _add_batch(tiles: Tiles, run: Run, pixels: ColourScale | None) -> None:
    network, batch = run.network, run.batch
    if batch.row_numbers:
        tiles.add("Batch", DATA, batch.row_numbers, labels=["row"], style=WHOLE, width=48)
    if batch.divisor.axes:
        tiles.add("Tokens", DATA, batch.divisor, note="in the batch", style=WHOLE, width=48)
    inputs = network.shaped(batch.inputs)
    assert isinstance(inputs, Ref)
    is_text, shape = network.source.is_text, step_tile(network, network.input_axes)
    style = _NUMBER if is_text else DATA.cell.but(size=8, number=decimals(2))
    tiles.add_tile("Input", DATA, inputs, shape, style=style, width=PICTURE_PIXELS)
    if pixels:
        tiles.sheet.format(inputs, pixels)


def _add_targets(tiles: Tiles, run: Run) -> None:
    network, batch, is_text = run.network, run.batch, run.network.source.is_text
    targets = step_tile(network, [network.targets])
    style = _NUMBER if is_text or network.spec.output == "softmax" else None
    tiles.add_tile("Target", DATA, batch.targets, targets, style=style, width=24 if style else 40)


def _add_update(tiles: Tiles, run: Run) -> None:
    model, layers = tiles.model, run.network.layers
    if rate := run.falling_rate:
        tiles.add("Falling rate", PARAMETERS, rate, note=tiles.notation.equation(rate))
    for name, state in run.descent.state.items():
        meaning = model.equations.quantities[state.quantity].meaning
        if run.network.parameters not in state.axes:
            tiles.add(sentence(meaning), PARAMETERS, state, note=tiles.notation.equation(state))
            continue
        style = PARAMETERS.cell.but(size=8, number=SCIENTIFIC) if name == "mean_square" else None
        _add_tensors(tiles, state, layers, meaning + " of the {}", PARAMETERS, style)


def _add_tensors(
    tiles: Tiles,
    flat: Ref,
    layers: list[Layer] | tuple[Layer, ...],
    pattern: str,
    hue: Hue,
    style: Style | None = None,
) -> None:
    """Of anything with a number for each parameter."""
    for layer in layers:
        for each in layer.parameters:
            title = f"{sentence(pattern.format(each.title))}: {layer.title}"
            shape, ref = parameter_tile(tiles.network, layer, each), each.of(flat)
            first = dict.fromkeys(each.axes, 0) if hue is BACKWARD else {}
            note = tiles.notation.equation(ref, first) if each is layer.parameters[0] else ""
            tiles.add_tile(title, hue, ref, shape, note, style, 52 if style else 40)
            if pattern == "{}":
                tiles.sheet.format(ref, shading(1))
