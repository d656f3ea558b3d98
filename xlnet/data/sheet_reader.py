"""A script that reads a workbook's cells, in a process of its own.

calamine reserves memory for the whole rectangle that a sheet spans, and aborts the process if it
cannot. One stray cell at XFD1048576, or one damaged byte, is enough. The script imports nothing
of xlnet, so that it starts quickly.
"""

import gc
import marshal
import sys
from contextlib import suppress
from datetime import timedelta
from io import BytesIO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

Rows = list[list[str | float]]


def _cell(value: object) -> str | float:
    if isinstance(value, timedelta):
        return value / timedelta(days=1)
    if isinstance(value, bool):
        return str(value).upper()
    return float(value) if isinstance(value, int | float) else str(value)


def _read(sheet: CalamineSheet, max_rows: int, max_cells: int) -> tuple[str, Rows, list[int]]:
    """The limit that the sheet exceeds, if any; its filled rows; and their row numbers."""
    if sheet.start is None:
        return "", [], []
    if sheet.height * sheet.width > 4 * max_cells:
        return "cells", [], []
    left = sheet.start[1]
    rows: dict[int, list[str | float]] = {}
    for line, row in enumerate(sheet.iter_rows()):
        if row.count("") < len(row):
            cells = [cell if type(cell) in (float, str) else _cell(cell) for cell in row]
            if any(not isinstance(cell, str) or cell.strip() for cell in cells):
                rows[line] = cells  # type: ignore[assignment]
        if len(rows) > max_rows or len(rows) * sheet.width > max_cells:
            return "rows" if len(rows) > max_rows else "cells", [], []
    # A label merged down several rows belongs to each of them.
    with suppress(CalamineError):
        for (first, column), (last, _) in sheet.merged_cell_ranges:
            if first in rows and 0 <= column - left < sheet.width:
                for line in filter(rows.__contains__, range(first + 1, last + 1)):
                    rows[line][column - left] = rows[first][column - left]
    return "", list(rows.values()), [line + 1 for line in rows]


def main(message: str) -> None:
    gc.disable()
    with open(message, "rb") as request:  # noqa: PTH123 (pathlib is slow to import)
        content, wanted, max_rows, max_cells = marshal.load(request)
    workbook = CalamineWorkbook.from_filelike(BytesIO(content))
    worksheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in worksheets]
    if wanted is None:
        chosen = [each.name for each in worksheets if each.visible == SheetVisibleEnum.Visible]
    else:
        chosen = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    sheets = [
        (name, *_read(workbook.get_sheet_by_name(name), max_rows, max_cells)) for name in chosen
    ]
    with open(message, "wb") as reply:  # noqa: PTH123
        reply.write(marshal.dumps((names, sheets)))


if __name__ == "__main__":
    main(sys.argv[1])
