"""XML with holes for row numbers and values, filled for many stripes of rows at a time."""

from collections.abc import Iterator

import numpy as np
import orjson
from msgspec import Struct

from xlnet.calc import Array
from xlnet.xlsx.escaping import cell_text

ROW_HOLE, VALUE_HOLE = "\0", "%b"
_BYTES_AT_A_TIME = 300_000  # so that the work stays in the processor's cache
_STRIPES_GATHERED = 512
_SMALLEST_NUMBER = 2.3e-308  # spreadsheets have no subnormal numbers


def number_texts(numbers: Array) -> list[bytes]:
    """The shortest text that gives each number back exactly."""
    flat = np.where(np.abs(numbers) < _SMALLEST_NUMBER, 0, numbers).ravel()
    return orjson.dumps(flat, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].split(b",")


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
        return ROW_HOLE

    def value(self, values: Array) -> str:
        """The text for a value that each stripe has its own of. Ask in the order of the XML."""
        self._values.append(values)
        return VALUE_HOLE

    def filled(self) -> Iterator[tuple[bytes, int]]:
        """Pieces of the XML, each with the number of its stripes."""
        xml = "".join(self.pieces).encode()
        texts = {k: column for k, column in enumerate(self._values) if column.dtype == object}
        batch = _BYTES_AT_A_TIME // len(xml) + 1
        for top in range(0, self.stripes, _STRIPES_GATHERED):
            table = self._numbers(top, min(top + _STRIPES_GATHERED, self.stripes))
            for skipped in range(0, len(table), batch):
                numbers = table[skipped : skipped + batch]
                first, end = top + skipped, top + skipped + len(numbers)
                values = number_texts(numbers) if self._values else []
                for k, column in texts.items():
                    own = [cell_text(text).encode() for text in column[first:end]]
                    values[k :: len(self._values)] = own
                yield self._numbered(xml, first, end) % tuple(values), len(numbers)

    def _numbers(self, first: int, end: int) -> Array:
        table = np.zeros((len(self._values), end - first))
        for k, column in enumerate(self._values):
            if column.dtype != object:
                table[k] = column[first:end]
        return table.T

    def _numbered(self, xml: bytes, first: int, end: int) -> bytes:
        """Those stripes with their row numbers, which NumPy writes over the holes all at once."""
        if not self._rows:
            return xml
        starts, steps = np.array(list(self._rows)).T
        rows = starts + steps * np.arange(first, end)[:, None]
        digits = np.array(number_texts(rows)).reshape(rows.shape)  # short ones end in NUL
        width, hole = digits.itemsize, ROW_HOLE.encode()
        stripe = np.frombuffer(xml.replace(hole, hole * width), np.uint8)
        block = np.tile(stripe, (len(rows), 1))
        shape = len(rows), len(stripe) - width + 1
        from_each_byte = np.ndarray(shape, digits.dtype, block, strides=block.strides)
        from_each_byte[:, np.flatnonzero(stripe == 0)[::width]] = digits[:, self._row_of_hole]
        return block.tobytes().replace(hole, b"")
