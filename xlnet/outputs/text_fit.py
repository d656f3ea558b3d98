"""The animation's picture for text: the tokens' plane, or what it writes and where it looks."""

import numpy as np
from PIL import Image, ImageDraw

from xlnet.calc import Array, Axis
from xlnet.outputs.drawing import Box, Layer, Mark, Plot, Scale, lay, write
from xlnet.outputs.fits import Painter
from xlnet.outputs.lettering import legible
from xlnet.reopened.trained import Trained
from xlnet.views.look import BLUE, DATA

_MOST_POINTS = 60
_LINE_PIXELS = 34
_LINES_OVER_A_MAP = 3


def text_painter(trained: Trained, page: Image.Image, box: Box, iterations: list[int]) -> Painter:
    frames = {
        trained.names["show_iteration"]: (
            Axis("frame", len(iterations)),
            np.array(iterations, float),
        )
    }

    def by_iteration(name: str) -> dict[int, Array]:
        if name not in trained.names:
            return {}
        return dict(
            zip(iterations, trained.values.varied(trained.names[name], frames), strict=True)
        )

    if vectors := by_iteration("embeddings"):
        return _plane(trained, vectors, page, box)
    lines, maps, tokens = map(
        by_iteration, ("generated_text", "attention_map_1", "attention_tokens")
    )

    def paint(frame: Image.Image, iteration: int) -> None:
        written = list(lines.get(iteration, ()))[: _LINES_OVER_A_MAP if maps else None]
        top = box.top - 30
        for line in written:
            write(frame, (box.left, top), legible(str(line), " "), "lm", box.width, 26, BLUE)
            top += _LINE_PIXELS
        if maps:
            rest = Box(box.left, top + 50, box.width, box.top + box.height - top - 20)
            _draw_map(frame, rest, maps[iteration], tokens[iteration])

    return paint


def _draw_map(frame: Image.Image, box: Box, shares: Array, tokens: Array) -> None:
    width, height, pen = box.width // len(tokens), box.height // len(tokens), ImageDraw.Draw(frame)
    write(frame, (box.left, box.top - 48), "Where the first head looks", "lm", colour=DATA.dark)
    for row, token in enumerate(tokens):
        label, top = legible(str(token), " "), box.top + row * height
        write(frame, (box.left - 8, top + height / 2), label, "rm", box.left - 12)
        write(frame, (box.left + (row + 0.5) * width, box.top - 14), label, width=width)
        for column in range(row + 1) if token else ():
            share, left = np.nan_to_num(shares[row, column]), box.left + column * width
            fill = tuple(round(255 + (part - 255) * share) for part in bytes.fromhex(BLUE))
            pen.rectangle([left, top, left + width, top + height], fill, f"#{DATA.mid}")


def _plane(trained: Trained, vectors: dict[int, Array], page: Image.Image, box: Box) -> Painter:
    every = np.array(list(vectors.values()))[:, :_MOST_POINTS]
    plot = Plot(
        box, *(Scale.around(f"Number {k + 1} in the vector", every[..., k]) for k in (0, 1))
    )
    plot.add_axes(page)
    labels = [legible(str(token), "?") for token in trained.named("plotted_tokens")]

    def paint(frame: Image.Image, iteration: int) -> None:
        dots, (x, y) = Layer(box.size), plot.pixels(*vectors[iteration][:_MOST_POINTS, :2].T)
        dots.marks(x, y, Mark("circle", BLUE), 5)
        lay(frame, dots.smoothed(), box.corner)
        for label, across, down in zip(labels, x, y, strict=False):
            write(frame, (box.left + across + 8, box.top + down), label, "lm")

    return paint
