"""Rules for charts as they stand on a sheet: their size, and the cells that they draw."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from tests.lint.common import Fault, area
from tests.lint.sheet_data import SheetData
from xlnet.xlsx import package

_EMU_PER_PIXEL = 9525


def check_charted_cells(chart: Element, sheets: dict[str, SheetData]) -> Iterator[Fault]:
    for cells in chart.iterfind(".//{*}numRef/{*}f"):
        sheet, _, reference = cells.text.rpartition("!")
        errors = data.errors if (data := sheets.get(sheet.strip("'"))) else []
        if errors and any(area(reference.replace("$", "")).holds(*at) for at in errors):
            yield Fault(cells.text, "Excel draws an error other than #N/A as 0")


def check_legends(archive: ZipFile, part: str, sheet: Element, heights: dict) -> Iterator[Fault]:
    """`heights` has those rows' points that differ from the default."""
    for link in package.relationships(archive, part).values():
        if link.kind != "drawing":
            continue
        charts = package.relationships(archive, link.target)
        for anchor in package.parse_part(archive, link.target).iterfind("{*}twoCellAnchor"):
            if (frame := anchor.find(".//{*}chart")) is not None:
                name = charts[package.link_id(frame)].target
                if _drops_entries(
                    package.parse_part(archive, name), *_size(anchor, sheet, heights)
                ):
                    yield Fault(name, "the legend is too small, so Excel drops entries")


def _size(anchor: Element, sheet: Element, heights: dict) -> tuple[float, float]:
    widths = {
        column: float(each.attrib["width"]) * 7
        for each in sheet.iterfind("{*}cols/{*}col")
        for column in range(int(each.attrib["min"]) - 1, int(each.attrib["max"]))
    }
    usual = float(sheet.find("{*}sheetFormatPr").get("defaultRowHeight"))

    def extent(kind, pixels):
        first, last, before, after = (
            int(anchor.findtext(f"{{*}}{end}/{{*}}{kind}{part}"))
            for part in ("", "Off")
            for end in ("from", "to")
        )
        return sum(map(pixels, range(first, last))) + (after - before) / _EMU_PER_PIXEL

    return (
        extent("col", lambda column: widths.get(column, 64)),
        extent("row", lambda row: heights.get(row, usual) / 0.75),
    )


def _drops_entries(chart: Element, width: float, height: float) -> bool:
    """As measured in an imitation of Excel: 9 entries of 9 points fit beside 270 pixels."""
    legend = chart.find(".//{*}legend")
    if legend is None:
        return False
    unlisted = {int(each.get("val")) for each in legend.iterfind("{*}legendEntry/{*}idx")}
    names = [
        series.findtext("{*}tx//{*}v", "")
        for number, series in enumerate(chart.iterfind(".//{*}ser"))
        if number not in unlisted
    ]
    font = legend.find(".//{*}defRPr")
    points = int(font.get("sz", 1000)) / 100 if font is not None else 10
    line = points * 8 / 3
    if legend.find("{*}legendPos").get("val") in "lr":
        return len(names) * line > height - 50
    across = max(1, (width - 20) // (max(map(len, names)) * points * 0.6 + 40))
    return -(-len(names) // across) * line > max(height / 3, line)
