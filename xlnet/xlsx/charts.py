"""Charts through openpyxl, with the settings that Excel needs spelt out and their values stored."""

import re
from functools import cache
from typing import Any

import numpy as np
from openpyxl.chart import ScatterChart
from openpyxl.chart.data_source import AxDataSource, NumDataSource, NumRef, StrRef
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.layout import Layout, ManualLayout
from openpyxl.chart.legend import Legend, LegendEntry
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.drawing.text import (
    CharacterProperties,
    Paragraph,
    ParagraphProperties,
    RegularTextRun,
)

from xlnet.calc import Ref, Values, view
from xlnet.sheet import Area, Book, Chart, ChartAxis, Series
from xlnet.xlsx.escaping import writable, xml_text
from xlnet.xlsx.stencil import number_texts

_EMU_PER_POINT = 12_700


class ChartWriter:
    def __init__(self, book: Book) -> None:
        self.book = book
        self.sources: dict[bytes, Ref] = {}

    def chart(self, chart: Chart, area: Area) -> ScatterChart:
        made: Any = ScatterChart(scatterStyle="lineMarker", varyColors=False)
        made.title = _title(chart.title, 11, bold=True) if chart.title else None
        made.roundedCorners = False
        made.visible_cells_only = False  # folding a block must not empty the chart
        made.graphical_properties = GraphicalProperties(
            solidFill="FFFFFF", ln=_line("D9D9D9", 0.75)
        )
        if chart.is_overlay:
            made.graphical_properties = GraphicalProperties(noFill=True, ln=_line("", 0))
            made.plot_area.spPr = made.graphical_properties
            made.layout = Layout(ManualLayout("inner", "edge", "edge", x=0, y=0, w=1, h=1))
        made.series = [self._series(series) for series in chart.series]
        _set_axis(made.x_axis, chart.x, "b")
        _set_axis(made.y_axis, chart.y, "l")
        unlisted = [k for k, series in enumerate(chart.series) if not series.in_legend]
        made.legend = None
        if len(chart.series) - len(unlisted) > 1:
            side: Any = "r" if len(chart.series) - len(unlisted) > 4 else "t"
            entries = [LegendEntry(idx=k, delete=True) for k in unlisted]
            made.legend = Legend(side, legendEntry=entries, overlay=False, txPr=_font(9))
        made.anchor = TwoCellAnchor(
            editAs="oneCell",
            _from=AnchorMarker(col=area.left, row=area.top),
            to=AnchorMarker(col=area.right + 1, row=area.bottom + 1),
        )
        return made  # type: ignore[no-any-return]

    def with_caches(self, parts: dict[str, bytes], values: Values) -> dict[str, bytes]:
        """Spliced in as text: openpyxl would make an object of every point."""
        caches = {address: _cache(ref, values) for address, ref in self.sources.items()}

        def filled(xml: bytes) -> bytes:
            # Excel would give an untitled chart of one series that series' name for a title.
            xml = xml.replace(b"<chart><plotArea>", b'<chart><autoTitleDeleted val="1"/><plotArea>')
            return re.sub(rb"<f>([^<]*)</f>", lambda found: found[0] + caches[found[1]], xml)

        return {name: filled(xml) if "charts/" in name else xml for name, xml in parts.items()}

    def _source(self, ref: Ref) -> str:
        address = self.book.locate(ref).area.absolute
        self.sources[xml_text(address).encode()] = ref
        return address

    def _series(self, series: Series) -> XYSeries:
        made: Any = XYSeries(
            xVal=AxDataSource(numRef=NumRef(self._source(series.x))),
            yVal=NumDataSource(numRef=NumRef(self._source(series.y))),
            spPr=GraphicalProperties(ln=_line(series.colour, series.width, series.dash)),
            smooth=False,
        )
        if isinstance(series.name, str):
            made.tx = SeriesLabel(v=writable(series.name))
        else:
            made.tx = SeriesLabel(StrRef(self._source(series.name)))
        made.marker = _marker(series.marker, series.marker_size, series.colour, series.marker_fill)
        if series.label:
            made.dLbls = _labels(series.label, series.label_size, series.label_fill)
        return made  # type: ignore[no-any-return]


def _cache(ref: Ref, values: Values) -> bytes:
    cells = np.ravel(view(ref, ref.axes, values))
    kind, contents = b"str", [xml_text(cell).encode() for cell in cells if isinstance(cell, str)]
    if not contents:
        kind, contents = b"num", number_texts(cells)
    points = b"".join(map(b'<pt idx="%d"><v>%b</v></pt>'.__mod__, enumerate(contents)))
    return b'<%bCache><ptCount val="%d"/>%b</%bCache>' % (kind, len(cells), points, kind)


def _set_axis(made: Any, axis: ChartAxis, side: str) -> None:
    made.delete = not axis.title
    made.axPos = side
    made.scaling.min, made.scaling.max = axis.low, axis.high
    made.scaling.orientation = "minMax"
    made.scaling.logBase = 10 if axis.logarithmic else None
    if not axis.title:
        made.majorGridlines = None
        return
    made.title = _title(axis.title, 9)
    made.number_format = axis.number
    made.numFmt.sourceLinked = False
    made.crosses = "min"
    made.tickLblPos = "low"
    made.txPr = _font(9)
    made.spPr = GraphicalProperties(ln=_line("999999", 0.75))
    made.majorGridlines.spPr = GraphicalProperties(ln=_line("EBEBEB", 0.5))


# openpyxl's objects are slow to make, and many series look alike.
@cache
def _marker(shape: Any, size: int, colour: str, fill: str) -> Marker:
    if shape == "none":
        return Marker(shape)
    return Marker(shape, size, GraphicalProperties(solidFill=fill or colour, ln=_line(colour, 1)))


@cache
def _labels(side: Any, size: float, fill: str) -> DataLabelList:
    return DataLabelList(
        dLblPos=side,
        txPr=_font(size),
        spPr=GraphicalProperties(solidFill=fill) if fill else None,
        showSerName=True,
        showVal=False,
        showCatName=False,
        showLegendKey=False,
        showPercent=False,
        showBubbleSize=False,
    )


@cache
def _line(colour: str, width: float, dash: Any = "solid") -> LineProperties:
    if not width:
        return LineProperties(noFill=True)
    return LineProperties(w=round(width * _EMU_PER_POINT), solidFill=colour, prstDash=dash)


@cache
def _characters(size: float, bold: bool = False) -> CharacterProperties:
    return CharacterProperties(sz=round(size * 100), b=bold, solidFill="333333")


@cache
def _font(size: float) -> RichText:
    return RichText(p=[Paragraph(ParagraphProperties(defRPr=_characters(size)), r=[])])


@cache
def _title(text: str, size: float, bold: bool = False) -> Title:
    run = RegularTextRun(_characters(size, bold), writable(text))
    return Title(tx=Text(rich=RichText(p=[Paragraph(r=[run])])), overlay=False)
