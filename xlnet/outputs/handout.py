"""The reading sheets as a PDF.

LibreOffice gets a copy with values in the place of formulas, in which the other sheets are hidden
and hold only what charts plot. So it neither loads a large training nor recalculates it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement
from zipfile import ZipFile

import numpy as np

from xlnet.checking.reading import Built
from xlnet.errors import InputError
from xlnet.reopened.cells import shown_cells
from xlnet.seals import BLANK_SEAL, check_output, write_sealed
from xlnet.sheet import cell_name
from xlnet.xlsx import libreoffice, package
from xlnet.xlsx.cells import REFERENCE, area, covered, position
from xlnet.xlsx.escaping import writable
from xlnet.xlsx.grid import Grid, Position
from xlnet.xlsx.process import scratch_folder
from xlnet.xlsx.read import WorkbookFile

_LEFT_OUT = "Spec"  # a tab of its own in format 1
_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_ONE_PAGE = re.compile(rb'fitToPage="(?:1|true)"')
_HEAD_BYTES = 4096  # a sheet's properties come first


@dataclass(frozen=True)
class Handout:
    path: Path
    sheets: tuple[str, ...]  # a page each


def pdf(
    workbook: str | PathLike[str],
    output: str | PathLike[str] | None = None,
    *,
    force: bool = False,
) -> Handout:
    """Print the sheets that are set to fit on one page, by default beside the workbook.

    It needs LibreOffice. Bad input raises InputError, and then nothing is written.
    """
    source = Path(workbook)
    built = Built(source)
    path = source.with_suffix(".pdf") if output is None else Path(output)
    check_output(path, [".pdf"], force, [source])
    libreoffice.find()
    grids = shown_cells(built, built.manifest.places)
    with scratch_folder() as folder:
        sheets = write_light_copy(built.file, grids, folder / source.name)
        (printed,) = libreoffice.convert([folder / source.name], "pdf", folder)
        write_sealed(path, b"%b%%%b\n" % (printed.read_bytes(), BLANK_SEAL))
    return Handout(path, sheets)


def write_light_copy(file: WorkbookFile, grids: Mapping[str, Grid], to: Path) -> tuple[str, ...]:
    """Gives the sheets that it will print."""
    with package.open_package(file.path) as source:
        main = package.linked_part(package.relationships(source, ""), "officeDocument") or ""
        book = package.parse_part(source, main)
        printed = _hide_unprinted(book, file, source)
        parts = {main: book}
        charts = [file.sheet_parts[sheet] for sheet in printed]
        for kind in "drawing", "chart":
            links = [
                link for part in charts for link in package.relationships(source, part).values()
            ]
            charts = [link.target for link in links if link.kind == kind]
        plotted = _plotted(package.parse_part(source, chart) for chart in charts)
        for sheet, part in file.sheet_parts.items():
            if sheet in printed:
                parts[part] = _frozen(package.parse_part(source, part), grids.get(sheet))
            else:
                grid = grids[sheet] if sheet in grids else file.stored(sheet)
                parts[part] = _bare_sheet(grid, plotted[sheet])
        contents = {
            name: ElementTree.tostring(parts[name], "utf-8") if name in parts else source.read(name)
            for name in source.namelist()
        }
    with ZipFile(to, "w") as copy:
        for name, content in contents.items():
            copy.writestr(name, content)
    return printed


def _hide_unprinted(book: Element, file: WorkbookFile, source: ZipFile) -> tuple[str, ...]:
    printed = {}
    for number, tab in enumerate(book.iterfind("{*}sheets/{*}sheet")):
        name = package.unescape(tab.attrib["name"])
        is_shown = tab.get("state", "visible") == "visible" and name in file.sheet_parts
        if is_shown and name != _LEFT_OUT and _fits_one_page(source, file.sheet_parts[name]):
            printed[name] = number
        else:
            tab.set("state", "hidden")
    if not printed:
        raise InputError(
            f"{file.path.name} has no visible sheet that is set to print on one page. "
            "Set one to fit on a page, or build the workbook again."
        )
    for window in book.iterfind("{*}bookViews/{*}workbookView"):
        window.set("activeTab", str(min(printed.values())))  # or LibreOffice shows it again
    return tuple(printed)


def _fits_one_page(source: ZipFile, part: str) -> bool:
    with source.open(part) as sheet:
        return bool(_ONE_PAGE.search(sheet.read(_HEAD_BYTES)))


def _plotted(charts: Iterable[Element]) -> dict[str, set[Position]]:
    cells: dict[str, set[Position]] = defaultdict(set)
    references = {each.text or "" for chart in charts for each in chart.iterfind(".//{*}f")}
    for match in (found for each in references for found in REFERENCE.finditer(each)):
        if plotted := area(match):
            cells[plotted.sheet].update(covered(plotted))
    return cells


def _frozen(sheet: Element, grid: Grid | None) -> Element:
    """Formulas that the user added beyond xlnet's cells keep their stored values."""
    for cell in sheet.iterfind("{*}sheetData/{*}row/{*}c"):
        if (formula := cell.find("{*}f")) is not None:
            cell.remove(formula)
            at = position(cell.get("r", ""))
            if grid and at and _reaches(grid, at):
                _fill(cell, grid, at)
    return sheet


def _bare_sheet(grid: Grid, cells: Iterable[Position]) -> Element:
    sheet = Element(f"{{{_MAIN}}}worksheet")
    data, rows = SubElement(sheet, f"{{{_MAIN}}}sheetData"), {}
    for at in sorted(at for at in cells if _reaches(grid, at)):
        if at[0] not in rows:
            rows[at[0]] = SubElement(data, f"{{{_MAIN}}}row", r=str(at[0] + 1))
        _fill(SubElement(rows[at[0]], f"{{{_MAIN}}}c", r=cell_name(*at)), grid, at)
    return sheet


def _reaches(grid: Grid, at: Position) -> bool:
    return all(place < size for place, size in zip(at, grid.numbers.shape, strict=True))


def _fill(cell: Element, grid: Grid, at: Position) -> None:
    namespace = cell.tag.removesuffix("c")
    del cell[:]
    cell.set("t", "e" if at in grid.errors else "str" if at in grid.texts else "n")
    if at in grid.texts:
        SubElement(cell, f"{namespace}v").text = writable(grid.texts[at])
    elif np.isfinite(grid.numbers[at]):
        SubElement(cell, f"{namespace}v").text = repr(float(grid.numbers[at]))
