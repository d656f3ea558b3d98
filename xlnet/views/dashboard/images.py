"""The dashboard for images: a drawing, what each layer makes of it, and images that are misread."""

from math import floor

from xlnet.calc import Axis, Expr, Pick, Position, Ref
from xlnet.calc.functions import joined, or_text, total, where
from xlnet.nn.network import Layer
from xlnet.nn.scores import class_name, class_number
from xlnet.sheet import Chart, ColourScale, Sheet, Style
from xlnet.views.dashboard import fit
from xlnet.views.dashboard.panel import SCREEN_WIDTH, SQUARE, Pair, Stack
from xlnet.views.draft import Draft
from xlnet.views.gallery import CAPTION, CELL, Gallery
from xlnet.views.look import DATA, DIVERGING, FORWARD, WHOLE, YELLOW, add_title, sentence
from xlnet.views.predictions import Predictions, class_labels
from xlnet.views.table import BODY, Table
from xlnet.views.tiles import ink, shading

_ROOMY, _LARGEST_ROOMY = 26, 10  # pixels of a square, and the largest image that gets them
_MOST_PICTURES = 16  # of one layer's filters or feature maps
_CHART, _LOWEST_CHART = 290, 150  # pixels
_MOST_CLASSES = 12
_MOST_MISREAD = 6
_ANSWER = Style(size=16, bold=True, align="center", fill=FORWARD.light, shrink=True)


def on_new_columns(sheet: Sheet, study: Draft, gap: float, top: int) -> Stack:
    """Squares, as many as the screen has room for."""
    _, rows, columns = study.network.input_axes
    side = _ROOMY if max(rows.size, columns.size) <= _LARGEST_ROOMY else SQUARE
    count = int(SCREEN_WIDTH - gap - sum(sheet.widths.values())) // side
    return Stack.on_new_columns(sheet, gap, [side] * max(count, 2 * columns.size + 1), top)


def add(
    controls: Stack, stack: Stack, study: Draft, predictions: Predictions, charts: list[Chart]
) -> None:
    """The first chart is on the first screen if it fits. The others follow the misread images."""
    sheet, top, network = stack.sheet, stack.row, study.network
    wide = max(network.input_axes[-1].size, min(network.outputs.size, _MOST_CLASSES), 8)
    left = Gallery(sheet, stack.left, wide, top)
    right = Gallery(sheet, stack.left + wide + 1, stack.width - wide - 1, top)
    is_tall = network.inputs.size > _LARGEST_ROOMY * network.input_axes[-1].size
    for add_part in (_add_answer, _add_grid) if is_tall else (_add_grid, _add_answer):
        add_part(left, study, predictions)
    for layer in network.layers:
        if len(layer.output_axes) == 3:
            _add_layer(right, study, predictions, layer)
    side = sheet.widths[stack.left]
    in_sight = int(stack.rows_in_sight * SQUARE // side) - (right.row - top)
    if in_sight * side >= _LOWEST_CHART:
        room, rows = Stack(sheet, right.left, right.width, right.row), in_sight
    else:
        # Below the first screen, so that the window does not cut it.
        under = max(controls.row, left.row, right.row + in_sight + 1)
        room = Stack(sheet, controls.left, right.left - controls.left - 1, under)
        rows = int(_CHART // side)
    room.chart(charts[0], rows)
    stack.row = max(left.row, right.row, room.row)
    _add_misread(stack, study, predictions)
    half = (stack.width - 1) // 2
    pair = Pair([Stack(sheet, stack.left + k * (half + 1), half, stack.row + 1) for k in range(2)])
    for chart in *study.featured, *charts[1:]:
        pair.chart(chart, int(_CHART // SQUARE))
    sheet.heights |= dict.fromkeys(range(top, stack.row), side)
    fit.add_fit(pair, study, predictions)


def _add_grid(gallery: Gallery, study: Draft, predictions: Predictions) -> None:
    (field,) = predictions.own.fields
    low, high = study.data.pixel_range
    gallery.heading(f"Draw: {high:g} is ink, empty is 0")
    scale = ColourScale(((low, YELLOW), (high, "757575")))
    style = CELL.but(size=8, number="General", fill=YELLOW, colour="111111", edge_colour="D9CF7A")
    gallery.add(field.cell, scale, style, field.accepts)
    if len(gallery.sheet.book.blocks(field.cell.quantity)) == 1 and field.cell.axes[0].size == 1:
        study.book.names["drawing"] = field.cell


def _add_answer(gallery: Gallery, study: Draft, predictions: Predictions) -> None:
    model, sheet, outputs = study.model, gallery.sheet, study.network.outputs
    found, names = predictions.own.trace.outputs, predictions.class_names
    gallery.heading("The network's answer")
    shown = outputs.shortened(min(outputs.size, gallery.width))
    step = gallery.width // shown.size
    if names:
        answer = model.define(
            "predicted class",
            or_text(class_name(names, class_number(found, outputs)), "–"),
            is_text=True,
        )
        sheet.place(answer, gallery.row, gallery.left, _ANSWER, (1, gallery.width))
        gallery.row += 1
        labels = class_labels(study)[-outputs.size :]
    else:
        labels = study.dataset.target_names
    values = model.define("output", or_text(study.data.in_units(found).at(outputs, shown), "–"))
    study.book.names["own_prediction"] = answer if names else values
    style = CELL.but(size=8, number="0%" if names else "0.00")
    sheet.place(values, gallery.row, gallery.left + shown * step, style, (1, step))
    if names:
        sheet.format(values, ColourScale(((0, "FFFFFF"), (1, DIVERGING[2]))))
    for k, label in enumerate(labels[: shown.size]):
        caption = CAPTION.but(vertical="top", bold=True)
        sheet.write(gallery.row + 1, gallery.left + k * step, label, caption, (1, step))
    gallery.row += 2


def _add_layer(gallery: Gallery, study: Draft, predictions: Predictions, layer: Layer) -> None:
    model, (channels, *_, columns) = study.model, layer.output_axes
    first = {channels: channels.shortened(min(channels.size, _MOST_PICTURES))}
    some = f" (the first {_MOST_PICTURES})" if channels.size > _MOST_PICTURES else ""
    filters = [each for each in layer.parameters if len(each.inputs) == 3]
    pitch = max([columns.size, *(each.inputs[-1].size for each in filters)])
    if gallery.in_a_line(pitch) < first[channels].size:  # each map can't stand under its filter
        pitch = 0
    for each in filters:
        incoming = each.inputs[0]
        which = ", for the first channel" * (incoming.size > 1)
        gallery.heading(f"{sentence(layer.title)}: the filters{some}{which}; blue is positive")
        weights = each.of(study.shown).substitute({incoming: 0, **first})
        gallery.add(model.define("weight", or_text(weights, "–")), shading(1), pitch=pitch)
    steps = [step for step in predictions.own.trace.steps if step.layer is layer]
    if steps:
        gallery.heading(
            "Their feature maps of your drawing" if filters else f"After {layer.title}{some}"
        )
        maps = model.define("feature map", or_text(steps[-1].ref.substitute(first), "–"))
        gallery.add(maps, shading(4), pitch=pitch)


def _add_misread(stack: Stack, study: Draft, predictions: Predictions) -> None:
    """The first images that the network gets wrong at the shown iteration."""
    model, network, scored = study.model, study.network, predictions.parts[-1]
    if not (names := predictions.class_names):
        return
    rows, top = scored.part.rows, stack.row
    gallery = Gallery(stack.sheet, stack.left, stack.width, top)
    channels, _, columns = network.input_axes
    examples = Axis("misread image", min(_MOST_MISREAD, gallery.in_a_line(columns.size), rows.size))
    places = _places_of_misread(study, predictions, examples)

    def of_example(table: Expr) -> Expr:
        assert isinstance(table, Ref)
        return Pick(table, rows, places)

    gallery.heading(study.about_first(f"Some {scored.part.title} images that it misreads, if any"))
    pixels = of_example(network.shaped(scored.part.inputs).at(channels, 0))
    is_one = places <= rows.size  # past the last misread image, the pictures stay empty
    cells = model.define(
        "pixel of a misread image",
        or_text(where(is_one, pixels, floor(study.data.scaled_pixel_range[0])), ""),
    )
    gallery.add(cells, ink(study), CELL.but(number=";;;"))
    actual, answer = (class_name(names, of_example(each)) for each in (scored.truth, scored.answer))
    caption = or_text(where(is_one, joined(actual, ", read as ", answer), ""), "")
    at = gallery.left + examples * (columns.size + 1)
    style = CAPTION.but(size=10, vertical="top")
    stack.sheet.place(
        model.allow_blanks(model.define("caption", caption, is_text=True)),
        gallery.row,
        at,
        style,
        (1, columns.size),
    )
    stack.row = gallery.row + 1


def _places_of_misread(study: Draft, predictions: Predictions, examples: Axis) -> Ref:
    model, scored = study.model, predictions.parts[-1]
    rows = scored.part.rows
    is_wrong = where(scored.answer.equals(scored.truth), 0, 1)
    so_far = model.declare("images misread so far", rows)
    model.recur(so_far, rows, is_wrong.at(rows, 0), so_far + is_wrong.at(rows, rows + 1))
    places = model.define(
        "row of a misread image", total(so_far < Position(examples + 1), rows) + 1
    )
    sheet = study.book.add_sheet("Misread", DATA.dark)
    add_title(sheet, "Misread images", f"Which {scored.part.title} rows the Dashboard shows.")
    table = Table(sheet, [BODY + rows, BODY + examples])
    table.add("Misread so far", DATA, so_far, style=WHOLE)
    table.add("Row", DATA, places, note="where that count reaches 1, 2, …", style=WHOLE)
    return places
