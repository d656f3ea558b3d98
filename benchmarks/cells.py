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
from xlnet.sheet.runs import MovingRow, Piece, Runs, runs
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
    starting: dict[int, list[tuple[Runs, int]]] = {}
    for each in runs(book, sheet, values):
        for run, row in enumerate(each.rows):
            starting.setdefault(row, []).append((each, run))
    for row in range(height):
        contents, stored = [None] * width, [None] * width
        for each, run in starting.pop(row, []):
            done, column, value = (
                (row - each.rows[run]) // sheet.period,
                each.columns[run],
                each.values,
            )
            if isinstance(value, np.ndarray):
                value = value.item(run, done)
            contents[column] = value
            if each.formula:
                formula = "".join(_text(piece, run, done) for piece in each.formula)
                contents[column], stored[column] = f"={formula}", value
            if done + 1 < each.length:
                starting.setdefault(row + sheet.period, []).append((each, run))
        yield sheet.name, row, contents, stored


def _text(piece: Piece, run: int, done: int) -> str:
    if isinstance(piece, MovingRow):
        return str(piece.firsts[run] + piece.step * done)
    return piece if isinstance(piece, str) else piece[run]
