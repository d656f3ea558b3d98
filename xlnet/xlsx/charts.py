"""Charts through XlsxWriter, with their values stored and the doubtful defaults spelt out."""

import re
from functools import lru_cache
from typing import Any

import numpy as np

from xlnet.calc import Ref, Values, view
from xlnet.sheet import Book, Chart, ChartAxis, Series
from xlnet.xlsx.escaping import writable, xml_text
from xlnet.xlsx.stencil import number_texts, storable

_Options = dict[str, Any]

_DASHES = {
    "solid": "solid",
    "dash": "dash",
    "sysDash": "square_dot",
    "sysDot": "round_dot",
    "dashDot": "dash_dot",
    "lgDash": "long_dash",
}
_SIDES = {"ctr": "center", "t": "above", "b": "below", "l": "left", "r": "right"}
# XlsxWriter takes a text such as "Yes!A1" for a reference, but none that begins with this.
_TEXT_MARK = "!"
_AMENDMENTS = {
    f"<a:t>{_TEXT_MARK}": "<a:t>",
    f"<c:v>{_TEXT_MARK}": "<c:v>",
    # XlsxWriter leaves these out, as Excel 2007 did. The standard has other defaults.
    "<c:chart>": '<c:roundedCorners val="0"/><c:chart>',
    "</c:chart>": '<c:plotVisOnly val="0"/><c:dispBlanksAs val="gap"/></c:chart>',
    "</c:title>": '<c:overlay val="0"/></c:title>',
    "<c:layout/><c:txPr>": '<c:layout/><c:overlay val="0"/><c:txPr>',
    'val="lineMarker"/>': 'val="lineMarker"/><c:varyColors val="0"/>',
    "</c:yVal>": '</c:yVal><c:smooth val="0"/>',
    "</c:scaling><c:axPos": '</c:scaling><c:delete val="0"/><c:axPos',
    '<c:showSerName val="1"/>': (
        '<c:showLegendKey val="0"/><c:showVal val="0"/><c:showCatName val="0"/>'
        '<c:showSerName val="1"/><c:showPercent val="0"/><c:showBubbleSize val="0"/>'
    ),
    # Or an axis in the General format would show as many decimals as its cells.
    'sourceLinked="1"/>': 'sourceLinked="0"/>',
}
_REFERENCE = re.compile(rb"(<c:f>([^<]*)</c:f>).*?(?=</c:(?:num|str)Ref>)")


class ChartWriter:
    def __init__(self, book: Book) -> None:
        self.book = book
        self.sources: dict[bytes, Ref] = {}

    def chart(self, workbook: Any, chart: Chart) -> Any:
        made = workbook.add_chart({"type": "scatter", "subtype": "straight_with_markers"})
        made.set_title(_title(chart.title, 11, bold=True) if chart.title else {"none": True})
        made.show_hidden_data()  # folding a block must not empty the chart
        made.set_chartarea({"fill": {"color": "#FFFFFF"}, "border": _line("D9D9D9", 0.75)})
        if chart.is_overlay:
            clear = {"fill": {"none": True}, "border": {"none": True}}
            made.set_chartarea(clear)
            made.set_plotarea(clear | {"layout": {"x": 0, "y": 0, "width": 1, "height": 1}})
        for series in chart.series:
            made.add_series(self._series(series))
        made.set_x_axis(_axis(chart.x))
        made.set_y_axis(_axis(chart.y))
        unlisted = [k for k, series in enumerate(chart.series) if not series.in_legend]
        listed = len(chart.series) - len(unlisted)
        side = "right" if listed > 4 else "top" if listed > 1 else "none"
        made.set_legend({"position": side, "delete_series": unlisted, "font": _font(9)})
        return made

    def finished(self, parts: dict[str, bytes], values: Values) -> dict[str, list[bytes]]:
        """The charts among the parts, each in pieces.

        The values are spliced in as text: XlsxWriter would write them point by point.
        """
        stored = {address: _stored(ref, values) for address, ref in self.sources.items()}

        def amended(xml: bytes) -> list[bytes]:
            for old, new in _AMENDMENTS.items():
                xml = xml.replace(old.encode(), new.encode())
            pieces = _REFERENCE.split(xml)
            pieces[2::3] = [stored[address] for address in pieces[2::3]]
            return pieces

        return {name: amended(xml) for name, xml in parts.items() if "charts/" in name}

    def _source(self, ref: Ref) -> str:
        address = self.book.locate(ref).area.absolute
        self.sources[xml_text(address).encode()] = ref
        return address

    def _series(self, series: Series) -> _Options:
        options: _Options = {
            "categories": self._source(series.x),
            "values": self._source(series.y),
            "line": _line(series.colour, series.width) | {"dash_type": _DASHES[series.dash]},
            "marker": {"type": series.marker},
            **{f"{part}_data": [] for part in ("name", "categories", "values")},
        }
        if isinstance(series.name, str):
            options["name"] = _TEXT_MARK + writable(series.name)
        else:
            options["name_formula"] = self._source(series.name)
        if series.marker != "none":
            options["marker"] |= {
                "size": series.marker_size,
                "fill": {"color": f"#{series.marker_fill or series.colour}"},
                "border": _line(series.colour, 1),
            }
        if series.label:
            options["data_labels"] = {
                "series_name": True,
                "position": _SIDES[series.label],
                "font": _font(series.label_size),
                "fill": {"color": f"#{series.label_fill}"} if series.label_fill else None,
            }
        return options


def _stored(ref: Ref, values: Values) -> bytes:
    cells = np.ravel(view(ref, ref.axes, values))
    if cells.dtype == object:
        return _cache_form(b"str", len(cells)) % tuple(xml_text(cell).encode() for cell in cells)
    return _cache_form(b"num", len(cells)) % tuple(number_texts(storable(cells)))


@lru_cache(16)
def _cache_form(kind: bytes, count: int) -> bytes:
    points = b"".join([b'<c:pt idx="%d"><c:v>%%b</c:v></c:pt>' % k for k in range(count)])
    return b'<c:%bCache><c:ptCount val="%d"/>%b</c:%bCache>' % (kind, count, points, kind)


def _axis(axis: ChartAxis) -> _Options:
    scale = {"min": axis.low, "max": axis.high, "log_base": 10 if axis.logarithmic else None}
    if not axis.title:
        return scale | {"visible": False, "major_gridlines": {"visible": False}}
    return {
        **scale,
        **_title(axis.title, 9),
        "num_format": axis.number,
        "num_font": _font(9),
        "crossing": "min",
        "label_position": "low",
        "major_tick_mark": "none",
        "minor_tick_mark": "none",
        "line": _line("999999", 0.75),
        "major_gridlines": {"visible": True, "line": _line("EBEBEB", 0.5)},
    }


def _line(colour: str, width: float) -> _Options:
    return {"color": f"#{colour}", "width": width} if width else {"none": True}


def _font(size: float, bold: bool = False) -> _Options:
    return {"size": size, "bold": bold, "color": "#333333"}


def _title(text: str, size: float, bold: bool = False) -> _Options:
    return {"name": _TEXT_MARK + writable(text), "name_font": _font(size, bold)}
