"""Read a workbook's names and stored values, whichever program saved it."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from xlnet.errors import InputError
from xlnet.xlsx import cells, package
from xlnet.xlsx.grid import Grid, Position

# Calamine takes memory for the whole rectangle around the cells, empty or not, and so does a
# Grid. A rectangle is affordable if it is within this many times the filled cells, or is small.
_AREA_PER_FILLED_CELL = 4
_SMALL = 10_000_000
_SPARSEST = 40  # cells of the rectangle for each filled one; past that, the walk is quicker


class WorkbookFile:
    """An .xlsx file. It is open only during a call, so there is nothing to close.

    `sheet_names` lists the worksheets in order, hidden ones included. `names` maps each
    workbook-scoped defined name to its reference, such as "Training!$A$1:$B$9".
    """

    def __init__(
        self, path: str | PathLike[str], max_bytes: int = package.MAX_UNPACKED_BYTES
    ) -> None:
        self.path = Path(path)
        with package.open_package(self.path, max_bytes) as archive:
            main = package.workbook_part(archive)
            if not main.endswith(".xml"):
                raise package.not_a_workbook(self.path)
            workbook = package.parse_part(archive, main)
            if package.local_name(workbook) != "workbook":
                raise package.not_a_workbook(self.path)
            links = package.relationships(archive, main)
            self.sheet_parts = {
                name: archive.getinfo(link.target).filename
                for name, link in package.sheet_links(workbook, links).items()
                if link.kind == "worksheet"
            }
            self.names: dict[str, str] = {
                name.attrib["name"]: name.text or ""
                for name in workbook.iterfind("{*}definedNames/{*}definedName")
                if "localSheetId" not in name.attrib
            }
            self.unpacked_bytes = package.unpacked_size(archive)
        self.sheet_names = list(self.sheet_parts)
        self._strings_part = package.linked_part(links, "sharedStrings")
        self._surveys: dict[str, cells.Survey | None] = {}

    def require(self, sheets: Iterable[str]) -> None:
        """Refuse the workbook unless it has all these sheets."""
        for sheet in sheets:
            if sheet not in self.sheet_parts:
                raise InputError(
                    f"{self.path} has no sheet named {sheet!r}. "
                    "If it was renamed, give it that name again."
                )

    def require_whole(self) -> None:
        """Refuse the workbook if a sheet is cut off or fails its checksum."""
        for sheet in self.sheet_names:
            self.typed(sheet)

    def stored(self, sheet: str) -> Grid:
        """The values saved in the file. A formula without one reads as an empty cell.

        The numbers reach as far as the last value, but not to a stray cell far from the rest.
        """
        survey = self._survey(sheet)
        if survey and _suits_calamine(survey):
            grid = self._read_dense(sheet)
            if grid is not None:
                return grid
        return _sparse_grid(self._walk(sheet))

    def typed(self, sheet: str) -> set[Position]:
        """The cells that hold a value but no formula."""
        if survey := self._survey(sheet):
            return set(survey.typed)
        return {cell.position for cell in self._walk(sheet) if cell.formula is None}

    def _survey(self, sheet: str) -> cells.Survey | None:
        self.require([sheet])
        if sheet not in self._surveys:
            part = self.sheet_parts[sheet]
            with package.open_package(self.path) as archive, archive.open(part) as xml:
                self._surveys[sheet] = cells.survey(xml)
        return self._surveys[sheet]

    def _walk(self, sheet: str) -> Iterator[cells.Cell]:
        with package.open_package(self.path) as archive:
            strings = cells.read_strings(archive, self._strings_part)
            # An open part keeps the whole file open, and Windows then lets nobody replace it.
            with archive.open(self.sheet_parts[sheet]) as xml:
                yield from cells.walk(xml, strings)

    def _read_dense(self, sheet: str) -> Grid | None:
        """None if calamine cannot read the sheet exactly; the walk then does, or says why not."""
        try:
            # Given a path, calamine would choose the format by the file's suffix.
            with self.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
                return _dense_grid(workbook.get_sheet_by_name(sheet, load_merged_cells=False))
        except (CalamineError, OSError):
            return None


def _suits_calamine(survey: cells.Survey) -> bool:
    area = survey.rows * survey.columns
    return area <= _affordable_area(survey.filled) and area <= survey.filled * _SPARSEST


def _affordable_area(filled: int) -> int:
    return max(_SMALL, filled * _AREA_PER_FILLED_CELL)


def _dense_grid(sheet: CalamineSheet) -> Grid | None:
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True, empty_as_none=True)
    top, left = sheet.start or (0, 0)
    grid = Grid(np.full((top + sheet.height, left + sheet.width), np.nan))
    for row, values in enumerate(rows, top):
        if not set(map(type, values)) <= {float, type(None)}:
            for offset, value in enumerate(values):
                if value is None or type(value) in (float, int):
                    continue
                at, values[offset] = (row, left + offset), None
                if isinstance(value, CellError):
                    grid.texts[at] = value.value
                    grid.errors.add(at)
                elif isinstance(value, bool):
                    grid.texts[at] = str(value).upper()
                elif not isinstance(value, str):
                    return None  # a number shown as a date, which calamine has rounded
                elif value:
                    grid.texts[at] = value
        grid.numbers[row, left:] = values
    return grid


def _sparse_grid(filled: Iterable[cells.Cell]) -> Grid:
    grid = Grid(np.empty((0, 0)))
    positions, values = [], []
    for cell in filled:
        if isinstance(cell.value, float):
            values.append(cell.value)
        elif cell.value:
            values.append(np.nan)
            grid.texts[cell.position] = cell.value
            if cell.is_error:
                grid.errors.add(cell.position)
        else:
            continue
        positions.append(cell.position)

    # Take cells from the nearest to the farthest, for as long as their rectangle is affordable.
    places = np.array(positions, np.int64).reshape(-1, 2)
    nearest_first = np.argsort((places + 1).prod(axis=1), kind="stable")
    shapes = np.maximum.accumulate(places[nearest_first] + 1)
    kept = nearest_first[shapes.prod(axis=1) <= _affordable_area(len(values))]
    if len(kept):
        grid.numbers = np.full(shapes[len(kept) - 1], np.nan)
        grid.numbers[tuple(places[kept].T)] = np.array(values)[kept]
    return grid
