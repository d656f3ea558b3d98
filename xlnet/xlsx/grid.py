"""One sheet's values, whether stored in a file or worked out by an engine."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Position = tuple[int, int]
"""A cell's row and column, from 0."""

Extents = dict[str, tuple[int, int]]
"""For each sheet, by name, a number of rows and of columns, counted from A1."""


class Grid(Struct, eq=False):
    """`numbers[0, 0]` is A1, with NaN wherever a cell is not a number.

    `texts` has the text, the booleans ("TRUE", "FALSE") and the errors ("#NUM!"), and `errors`
    says which of them are errors. Empty text counts as an empty cell.
    """

    numbers: NDArray[np.float64]
    texts: dict[Position, str] = {}
    errors: set[Position] = set()

    def resized(self, rows: int, columns: int) -> "Grid":
        """The same sheet, cut or padded with empty cells to exactly this size."""
        numbers = np.full((rows, columns), np.nan)
        kept = self.numbers[:rows, :columns]
        numbers[: kept.shape[0], : kept.shape[1]] = kept
        texts = {at: text for at, text in self.texts.items() if at[0] < rows and at[1] < columns}
        return Grid(numbers, texts, self.errors & texts.keys())
