"""The animation's picture of the fit. Each kind draws what stays, and gives a painter of frames."""

from collections.abc import Callable
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from xlnet.calc import Array
from xlnet.outputs.drawing import TEXT_SIZE, WHITE, Box, Layer, Mark, Plot, Scale, lay, write
from xlnet.outputs.lettering import legible
from xlnet.reopened.trained import Rows, Trained
from xlnet.views.charts import MARKERS
from xlnet.views.look import BLUE, DATA, DIVERGING, GREY, INK, LINE_COLOURS, ORANGE, RED, tint

Painter = Callable[[Image.Image, int], None]

_MOST_MARKED = 600  # of each part's rows
_MOST_OUTPUTS = 6
_MOST_CLASSES = 10
_CURVE_POINTS = 240
_MAP_POINTS = 80  # along each side; the outputs between them are interpolated
_MOST_SHADES = 256  # in a palette
_SHADES = 5  # on each side of white. Flat bands keep the file small.
_CLASS_COLOURS = (ORANGE, BLUE, *LINE_COLOURS[2:])
_HELD_OUT = ("held out", Mark("circle", DATA.dark, is_hollow=True))


def fit_painter(trained: Trained, page: Image.Image, box: Box) -> Painter:
    inputs = len(trained.input_names)
    if inputs <= 2:
        return (_curve if inputs == 1 else _region)(trained, page, box)
    is_countable = 0 < len(trained.classes) <= _MOST_CLASSES
    return (_confusion if is_countable else _agreement)(trained, page, box)


def thinned(rows: Rows, most: int = _MOST_MARKED) -> Rows:
    gap = -(-len(rows.inputs) // most)
    return Rows(rows.title, rows.inputs[::gap], rows.targets[::gap])


def _curve(trained: Trained, page: Image.Image, box: Box) -> Painter:
    parts = [thinned(rows) for rows in trained.parts]
    by_class = _has_output_per_class(trained)
    names = (_class_names if by_class else _target_names)(trained)[:_MOST_OUTPUTS]
    palette = _CLASS_COLOURS if by_class else LINE_COLOURS
    targets = np.concatenate([rows.targets[:, : len(names)] for rows in parts])
    y = Scale.around(names[0] if len(names) == 1 else "Output", targets, 0.15)
    plot = Plot(box, _input_scale(trained, 0, 0.04), y)
    plot.add_axes(page)
    dots = Layer(box.size)
    for is_held_out, rows in enumerate(parts):
        for k in range(len(names)):
            own = _classes_of(rows.targets) == k if by_class else slice(None)
            at = plot.pixels(rows.inputs[own, 0], rows.targets[own, k])
            dots.marks(*at, _mark(k, palette, is_held_out), _radius(parts))
    lay(page, dots.smoothed(), box.corner)
    colours = [RED] if len(names) == 1 else palette[: len(names)]
    entries = [(name, _mark(k, palette)) for k, name in enumerate(names)]
    if len(names) == 1:
        entries = [("network", Mark("line", RED)), ("observations", entries[0][1])]
    box.add_legend(page, entries + [_HELD_OUT] * (len(parts) - 1))
    x = np.linspace(plot.x.low, plot.x.high, _CURVE_POINTS)
    outputs_at = _outputs(trained, x[:, np.newaxis])

    def paint(frame: Image.Image, iteration: int) -> None:
        curves, outputs = Layer(box.size), outputs_at(iteration)
        for k, colour in enumerate(colours):
            curves.line(*plot.pixels(x, outputs[:, k]), colour, 4)
        lay(frame, curves.smoothed(), box.corner)

    return paint


def _region(trained: Trained, page: Image.Image, box: Box) -> Painter:
    plot = Plot(box, _input_scale(trained, 0, 0.1), _input_scale(trained, 1, 0.1))
    plot.add_axes(page)
    parts, classes = [thinned(rows) for rows in trained.parts], _class_names(trained)
    values = Scale.around("", np.concatenate([rows.targets[:, 0] for rows in parts]), 0)
    dots, radius = Layer(box.size), _radius(parts)
    for is_held_out, rows in enumerate(parts):
        x, y = plot.pixels(*rows.inputs.T)
        kinds = (
            _classes_of(rows.targets) if classes else _shade_of(values.share(rows.targets[:, 0]))
        )
        for k in np.unique(kinds).tolist():
            mark = _mark(k, _CLASS_COLOURS, is_held_out)
            if not classes:  # in the shade that a right prediction would have
                mark = Mark("diamond" if is_held_out else "circle", shades()[k])
            dots.marks(x[kinds == k], y[kinds == k], mark, radius)
    observations = dots.smoothed()
    if classes:
        entries = [(name, _mark(k, _CLASS_COLOURS)) for k, name in enumerate(classes)]
        entries = entries[:_MOST_OUTPUTS] + [_HELD_OUT] * (len(parts) - 1)
    else:
        name = _target_names(trained)[0]
        entries = [
            (f"low {name}", Mark("circle", shades()[0])),
            ("high", Mark("circle", shades()[-1])),
        ]
        entries += [("held out", Mark("diamond", WHITE))] * (len(parts) - 1)
    box.add_legend(page, entries)

    middles = (np.arange(_MAP_POINTS) + 0.5) / _MAP_POINTS
    across, up = (scale.low + (scale.high - scale.low) * middles for scale in (plot.x, plot.y))
    outputs_at = _outputs(trained, np.stack(np.meshgrid(across, up[::-1]), -1).reshape(-1, 2))
    by_class = _has_output_per_class(trained)
    colours = (
        [tint(_mark(k, _CLASS_COLOURS).colour) for k in range(_MOST_SHADES)]
        if by_class
        else shades()
    )
    palette = bytes.fromhex("".join(colours))

    def enlarged(outputs: Array) -> Array:
        small = Image.fromarray(outputs.reshape(_MAP_POINTS, -1).astype(np.float32))
        return np.asarray(small.resize(box.size, Image.Resampling.BICUBIC))

    def paint(frame: Image.Image, iteration: int) -> None:
        outputs = outputs_at(iteration)
        if by_class:
            present = np.unique(outputs.argmax(1))
            shade = side = present[np.argmax([enlarged(outputs[:, k]) for k in present], 0)]
        else:
            share = enlarged(outputs[:, 0] if classes else values.share(outputs[:, 0]))
            shade, side = _shade_of(share), share > 0.5
        picture = Image.fromarray(shade.astype(np.uint8))
        picture.putpalette(palette)
        frame.paste(picture, box.corner)
        if classes:
            frame.paste(f"#{DATA.dark}", box.corner, _borders(side))
        lay(frame, observations, box.corner)

    return paint


def _agreement(trained: Trained, page: Image.Image, box: Box) -> Painter:
    parts, names = (
        [thinned(rows, _MOST_MARKED // 2) for rows in trained.parts],
        _target_names(trained),
    )
    names, what = names[:_MOST_OUTPUTS], names[0] if len(names) == 1 else ""
    predictors = [_outputs(trained, rows.inputs) for rows in parts]
    seen = [rows.targets for rows in parts]
    if not np.ptp(np.concatenate(seen)):  # one value alone gives no range
        seen.append(predictors[0](0))
    scale = Scale.around("", np.concatenate(seen)[:, : len(names)], 0.12)
    plot = Plot(box, *(scale._replace(title=f"{each} {what}") for each in ("Actual", "Predicted")))
    plot.add_axes(page)
    diagonal = Layer(box.size)
    diagonal.line([0, box.width], [box.height, 0], GREY, 2)
    lay(page, diagonal.smoothed(), box.corner)
    entries = [(name, _mark(k, LINE_COLOURS)) for k, name in enumerate(names)]
    if what:
        entries = [("perfect", Mark("line", GREY)), ("training", entries[0][1])]
    box.add_legend(page, entries + [_HELD_OUT] * (len(parts) - 1))

    def paint(frame: Image.Image, iteration: int) -> None:
        dots = Layer(box.size)
        for is_held_out, (rows, outputs_at) in enumerate(zip(parts, predictors, strict=True)):
            outputs = outputs_at(iteration)
            for k in range(len(names)):
                at = plot.pixels(rows.targets[:, k], outputs[:, k])
                dots.marks(*at, _mark(k, LINE_COLOURS, is_held_out), _radius(parts))
        lay(frame, dots.smoothed(), box.corner)

    return paint


def _confusion(trained: Trained, page: Image.Image, box: Box) -> Painter:
    """Of the held-out rows, where there are any."""
    rows, names, inset = trained.parts[-1], _class_names(trained), 110
    count, shift = len(names), 50
    box = box._replace(left=box.left + shift, width=box.width - shift)
    width, height = box.width / count, box.height / count
    box.add_titles(page, "Predicted class", "Actual class", inset)
    for k, name in enumerate(names):
        below = box.left + (k + 0.5) * width, box.top + box.height + 16
        write(page, below, name, width=width - 4, size=TEXT_SIZE - 2)
        write(page, (box.left - 8, box.top + (k + 0.5) * height), name, "rm", inset, TEXT_SIZE - 2)
    actual, outputs_at = _classes_of(rows.targets), _outputs(trained, rows.inputs)

    def paint(frame: Image.Image, iteration: int) -> None:
        pairs = actual * count + _classes_of(outputs_at(iteration))
        counts = np.bincount(pairs, minlength=count * count).reshape(count, count)
        for (row, column), number in np.ndenumerate(counts):
            share = number / max(counts[row].sum(), 1)
            shade = _SHADES + (1 if row == column else -1) * int(np.ceil(share * _SHADES))
            left, top = box.left + column * width, box.top + row * height
            square = [round(each) for each in (left, top, left + width, top + height)]
            ImageDraw.Draw(frame).rectangle(square, f"#{shades()[shade]}", f"#{GREY}")
            middle, size = (left + width / 2, top + height / 2), min(34, round(width / 2.4))
            write(frame, middle, str(number), size=size, colour=INK if number else GREY)
        score = f"{counts.trace():,} of {len(actual):,} {rows.title} rows right"
        write(frame, (box.left, box.top - 19), score, "lm")

    return paint


@cache
def shades() -> list[str]:
    """The workbook's diverging colour scale, in steps."""
    stops = np.array([list(bytes.fromhex(colour)) for colour in DIVERGING])
    places = np.linspace(0, 2, 2 * _SHADES + 1)
    channels = [np.interp(places, range(3), channel).round() for channel in stops.T]
    return [bytes(map(int, colour)).hex() for colour in zip(*channels, strict=True)]


def _shade_of(share: Array) -> Array:
    return np.asarray(np.rint(np.clip(share, 0, 1) * 2 * _SHADES), np.uint8)


def _borders(sides: Array) -> Image.Image:
    edge = np.zeros(sides.shape, bool)
    for own, marked in (sides, edge), (sides.T, edge.T):
        differs = own[1:] != own[:-1]
        marked[1:] |= differs
        marked[:-1] |= differs
    return Image.fromarray(edge * np.uint8(255)).filter(ImageFilter.BoxBlur(0.6))


def _outputs(trained: Trained, inputs: Array) -> Callable[[int], Array]:
    predict = trained.predictor(inputs)
    return lambda iteration: predict(np.array([iteration]))[0]


def _has_output_per_class(trained: Trained) -> bool:
    return bool(trained.classes) and len(trained.target_names) > 1


def _classes_of(outputs: Array) -> Array:
    return np.asarray(outputs.argmax(1) if outputs.shape[1] > 1 else outputs[:, 0] > 0.5, int)


def _input_scale(trained: Trained, k: int, margin: float) -> Scale:
    values = np.concatenate([rows.inputs[:, k] for rows in trained.parts])
    return Scale.around(legible(trained.input_names[k], f"input {k + 1}"), values, margin)


def _target_names(trained: Trained) -> list[str]:
    return [legible(name, f"target {k}") for k, name in enumerate(trained.target_names, 1)]


def _class_names(trained: Trained) -> list[str]:
    if trained.classes == ["0", "1"] and len(trained.target_names) == 1:
        return [f"{_target_names(trained)[0]} = {name}" for name in trained.classes]
    return [legible(name, f"class {k}") for k, name in enumerate(trained.classes, 1)]


def _mark(k: int, colours: tuple[str, ...], is_held_out: int = 0) -> Mark:
    return Mark(MARKERS[k % len(MARKERS)], colours[k % len(colours)], bool(is_held_out))


def _radius(parts: list[Rows]) -> float:
    count = sum(len(rows.inputs) for rows in parts)
    return 10 if count <= 8 else 7 if count <= 60 else 5
