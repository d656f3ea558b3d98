"""XML with holes for row numbers and values, filled for many stripes of rows at a time."""

from collections.abc import Iterator

import numpy as np
import orjson
from msgspec import Struct

from xlnet.calc import Array
from xlnet.xlsx.escaping import cell_text

_ROW_HOLE, _VALUE_HOLE = "\0", "%b"
_BYTES_AT_A_TIME = 300_000  # so that the work stays in the processor's cache
_STRIPES_GATHERED = 500
_SMALLEST_NUMBER = 2.3e-308  # spreadsheets have no subnormal numbers


def storable(numbers: Array) -> Array:
    return np.where(np.abs(numbers) < _SMALLEST_NUMBER, 0, numbers)


def number_texts(numbers: Array) -> list[bytes]:
    """The shortest text that gives each number back exactly."""
    return orjson.dumps(numbers.ravel(), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].split(b",")


class Stencil(Struct):
    """One stripe's XML, which stands for `stripes` of them. A literal % in it is doubled."""

    stripes: int
    pieces: list[str] = []
    _rows: dict[tuple[int, int], int] = {}
    _row_of_hole: list[int] = []
    _values: list[Array] = []

    def row(self, number: int, step: int) -> str:
        """The text for a row number that grows by `step`. Ask in the order of the XML."""
        if self.stripes == 1:
            return str(number)
        self._row_of_hole.append(self._rows.setdefault((number, step), len(self._rows)))
        return _ROW_HOLE

    def value(self, values: Array) -> str:
        """The text for a value that each stripe has its own of. Ask in the order of the XML."""
        self._values.append(values)
        return _VALUE_HOLE

    def filled(self) -> Iterator[tuple[bytes, int]]:
        """Pieces of the XML, each with the number of its stripes."""
        xml = "".join(self.pieces).encode()
        texts = {k: column for k, column in enumerate(self._values) if column.dtype.kind in "OS"}
        batch = _BYTES_AT_A_TIME // len(xml) + 1
        # Each column costs a line of Python, so wide stripes are gathered for several batches.
        gathered = max(batch, _STRIPES_GATHERED)
        for top in range(0, self.stripes, gathered):
            stripes = range(top, min(top + gathered, self.stripes))
            table = self._numbers(stripes)
            for first, numbered in zip(
                stripes[::batch], self._numbered(xml, stripes, batch), strict=True
            ):
                numbers = table[first - top : first - top + batch]
                values = number_texts(numbers) if self._values else []
                for k, column in texts.items():
                    own = column[first : first + len(numbers)]
                    values[k :: len(self._values)] = (
                        own.tolist()
                        if own.dtype.kind == "S"  # XML already
                        else [cell_text(text).encode() for text in own]
                    )
                yield numbered % tuple(values), len(numbers)

    def _numbers(self, stripes: range) -> Array:
        table, taken = np.zeros((len(self._values), len(stripes))), slice(stripes[0], stripes.stop)
        for k, column in enumerate(self._values):
            if column.dtype.kind not in "OS":
                table[k] = column[taken]
        return storable(table).T

    def _numbered(self, xml: bytes, stripes: range, batch: int) -> Iterator[bytes]:
        """Each batch with its row numbers, which NumPy writes over the holes all at once."""
        if not self._rows:
            yield xml
            return
        starts, steps = np.array(list(self._rows)).T
        rows = starts + steps * np.array(stripes)[:, None]
        digits = np.array(number_texts(rows)).reshape(rows.shape)  # short ones end in NUL
        width, hole = digits.itemsize, _ROW_HOLE.encode()
        stripe = np.frombuffer(xml.replace(hole, hole * width), np.uint8)
        holes, row_of_hole = np.flatnonzero(stripe == 0)[::width], np.array(self._row_of_hole)
        block = np.tile(stripe, (min(batch, len(rows)), 1))
        shape = len(block), len(stripe) - width + 1
        from_each_byte = np.ndarray(shape, digits.dtype, block, strides=block.strides)
        for first in range(0, len(rows), batch):
            own = digits[first : first + batch]
            from_each_byte[: len(own), holes] = own[:, row_of_hole]
            yield block[: len(own)].tobytes().replace(hole, b"")
