"""A workbook's cells, spelt out one by one for the other writers."""

import marshal
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.rivals import Row
from xlnet.calc import Values, solve
from xlnet.problem import resolve
from xlnet.sheet import Book, Sheet
from xlnet.sheet.runs import Run, runs
from xlnet.views.compose import compose


def dump_cells(source: str | None, settings: dict[str, object], path: Path) -> None:
    book = compose(resolve(source, settings)).book
    values = solve(book.model.equations, book.model.givens)
    with path.open("wb") as file:
        for sheet in book.sheets:
            rows = _rows(book, sheet, values)
            while chunk := list(islice(rows, 200)):
                packed = marshal.dumps(chunk)
                file.write(len(packed).to_bytes(8) + packed)


def _rows(book: Book, sheet: Sheet, values: Values) -> Iterator[Row]:
    height, width = sheet.used
    starting: dict[int, list[Run]] = {}
    for run in runs(book, sheet, values):
        starting.setdefault(run.row, []).append(run)
    for row in range(height):
        contents, stored = [None] * width, [None] * width
        for run in starting.pop(row, []):
            done = (row - run.row) // sheet.period
            value = run.values.item(done) if isinstance(run.values, np.ndarray) else run.values
            contents[run.column] = value
            if run.formula:
                parts = (p if isinstance(p, str) else str(p.after(done)) for p in run.formula)
                contents[run.column], stored[run.column] = "=" + "".join(parts), value
            if done + 1 < run.length:
                starting.setdefault(row + sheet.period, []).append(run)
        yield sheet.name, row, contents, stored
