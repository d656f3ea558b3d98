"""Rules for charts.

Where a setting is left out, Excel takes a default that spoils the chart, and LibreOffice does not.
"""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from tests.lint.common import Book, Fault, check_order, is_finite_number, is_true, repeated
from tests.lint.formulas import formula_problems
from xlnet.xlsx.package import local_name

MAX_SERIES = 255

_AXIS = """axId scaling delete axPos majorGridlines minorGridlines title numFmt majorTickMark
    minorTickMark tickLblPos spPr txPr crossAx crosses crossesAt"""
_ORDERS = {
    "chartSpace": """date1904 lang roundedCorners style clrMapOvr pivotSource protection chart spPr
        txPr externalData printSettings userShapes""",
    "chart": """title autoTitleDeleted pivotFmts view3D floor sideWall backWall plotArea legend
        plotVisOnly dispBlanksAs showDLblsOverMax""",
    "title": "tx layout overlay spPr txPr",
    "legend": "legendPos legendEntry* layout overlay spPr txPr",
    "scatterChart": "scatterStyle varyColors ser* dLbls axId*",
    "lineChart": """grouping varyColors ser* dLbls dropLines hiLowLines upDownBars marker smooth
        axId*""",
    "barChart": "barDir grouping varyColors ser* dLbls gapWidth overlap serLines* axId*",
    # The series of every kind of chart, merged into one sequence.
    "ser": """idx order tx spPr invertIfNegative pictureOptions marker explosion dPt* dLbls
        trendline* errBars* cat val xVal yVal smooth shape bubbleSize bubble3D""",
    "marker": "symbol size spPr",
    "scaling": "logBase orientation max min",
    "valAx": f"{_AXIS} crossBetween majorUnit minorUnit dispUnits",
    "catAx": f"{_AXIS} auto lblAlgn lblOffset tickLblSkip tickMarkSkip noMultiLvlLbl",
    "numRef": "f numCache",
    "numCache": "formatCode ptCount pt*",
}
# The settings that must be written, and be off, in each element.
_SWITCHED_OFF = {
    "chartSpace": "roundedCorners",
    "chart": "plotVisOnly",
    "title": "overlay",
    "legend": "overlay",
    **dict.fromkeys(("scatterChart", "lineChart", "barChart", "areaChart"), "varyColors"),
}


def check_chart(chart: Element, book: Book) -> Iterator[Fault]:
    for element in chart.iter():
        name = local_name(element)
        if name in _ORDERS:
            yield from check_order(element, f"{_ORDERS[name]} extLst")
        if name in _SWITCHED_OFF:
            yield from _check_off(element, _SWITCHED_OFF[name])
        if name in ("scatterChart", "lineChart"):
            for series in element.iterfind("{*}ser"):
                yield from _check_off(series, "smooth")
        if name == "scatterChart" and _setting(element, "scatterStyle") != "lineMarker":
            yield Fault("", "scatterStyle must be lineMarker")
        is_cross = name == "marker" and _setting(element, "symbol") in ("x", "plus", "star")
        if is_cross and element.find("{*}spPr/{*}noFill") is None:
            yield Fault("", "a cross with a fill is a solid square in Excel")
        if name in ("numRef", "strRef"):
            yield from _check_reference(element, book)

    all_series = chart.findall(".//{*}ser")
    if not 1 <= len(all_series) <= MAX_SERIES:
        yield Fault("", f"a chart must have 1 to {MAX_SERIES} series")
    for setting in ("idx", "order"):
        if repeated(_setting(series, setting) for series in all_series):
            yield Fault("", f"two series have the same {setting}")
    yield from _check_axes(chart)


def _setting(element: Element, name: str) -> str | None:
    child = element.find(f"{{*}}{name}")
    return None if child is None else child.get("val")


def _check_off(element: Element, name: str) -> Iterator[Fault]:
    if (value := _setting(element, name)) is None or is_true(value):
        yield Fault("", f"{name} must be set to 0 in <{local_name(element)}>")


def _check_reference(reference: Element, book: Book) -> Iterator[Fault]:
    cells = reference.findtext("{*}f", "")
    yield from (Fault(cells, problem) for problem in formula_problems(cells, book))
    if local_name(reference) != "numRef":
        return
    cache = reference.find("{*}numCache")
    if cache is None or (count := _setting(cache, "ptCount")) is None:
        yield Fault(cells, "the series has no number cache")
        return
    for point in cache.iterfind("{*}pt"):
        value = point.findtext("{*}v", "")
        if not is_finite_number(value) and value != "#N/A":
            yield Fault(cells, "a cached value is not a finite number")
        if not 0 <= int(point.attrib["idx"]) < int(count):
            yield Fault(cells, "a cached point lies beyond ptCount")


def _check_axes(chart: Element) -> Iterator[Fault]:
    plotted = chart.findall(".//{*}plotArea/*")
    axes = [element for element in plotted if local_name(element).endswith("Ax")]
    ids = [_setting(axis, "axId") for axis in axes]
    if repeated(ids):
        yield Fault("", "two axes have the same id")
    for axis in axes:
        if _setting(axis, "delete") is None:
            yield Fault("", f"delete must be set in <{local_name(axis)}>, or Excel hides the axis")
    used = [use.get("val") for element in plotted for use in element.iterfind("{*}axId")]
    if not {*used, *(_setting(axis, "crossAx") for axis in axes)} <= set(ids):
        yield Fault("", "an axis that the chart uses is missing")
