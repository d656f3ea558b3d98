"""A square window that moves over an image, for convolution and pooling."""

from typing import NamedTuple

from xlnet.calc import Axis, Ref
from xlnet.nn.recording import Recorder, shape

IMAGE = ("channels", "rows", "columns")


class Windows(NamedTuple):
    pixels: Ref  # along the image's channels and the four axes below
    places: tuple[Axis, Axis]  # where the window stands: the row and the column of the result
    within: tuple[Axis, Axis]  # a pixel's row and column in the window


def windows(layer: Recorder, image: Ref, size: int, stride: int) -> Windows:
    _, rows, columns = image.axes
    if size > min(rows.size, columns.size):
        layer.refuse(
            f"has a window of the shape ({size}, {size}), which is larger than its input of "
            f"{shape(image.axes)}. Lower its size, or the strides before it"
        )
    row = layer.axis("row", (rows.size - size) // stride + 1, is_downward=True)
    column = layer.axis("column", (columns.size - size) // stride + 1)
    down = layer.axis("window row", size, is_downward=True, short="row")
    across = layer.axis("window column", size, short="column")
    pixels = image.substitute({rows: stride * row + down, columns: stride * column + across})
    return Windows(pixels, (row, column), (down, across))
