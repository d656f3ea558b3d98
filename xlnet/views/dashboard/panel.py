"""The dashboard is a grid of small squares, on which panels stand in stacks."""

from msgspec import Struct

from xlnet.calc import Axis, Expr, Ref
from xlnet.calc.functions import or_text
from xlnet.sheet import Chart, Sheet, Style
from xlnet.sheet.book import ROW_PIXELS
from xlnet.views.look import HEADING, QUIET, text_pixels

SQUARE = ROW_PIXELS - 1  # LibreOffice draws columns about a tenth wider than Excel
_CHART_ROWS = 15
_MOST_LISTED = 16


def spread_over(rows: Axis) -> tuple[Axis, int]:
    """As many of the rows as a list takes, and the step from one to the next."""
    return rows.shortened(min(rows.size, _MOST_LISTED)), max(1, rows.size // _MOST_LISTED)


class Stack(Struct):
    sheet: Sheet
    left: int
    width: int
    row: int  # the first free one

    def heading(self, text: str) -> None:
        style = HEADING.but(edges="b", edge_colour="777777", align="left", shrink=True)
        self.sheet.write(self.take(1), self.left, text, style, (1, self.width))

    def remark(self, text: str) -> None:
        lines = int(text_pixels(text, 9) // (self.width * SQUARE)) + 1
        style = QUIET.but(size=9, wrap=True, vertical="top")
        self.sheet.write(self.take(lines), self.left, text, style, (lines, self.width))

    def chart(self, chart: Chart, rows: int = _CHART_ROWS) -> None:
        self.sheet.draw(chart, self.take(rows), self.left, (rows, self.width))
        self.take(1)

    def line(self, *cells: tuple[int, str | float | Ref, Style]) -> None:
        """A row of cells, each so many squares wide."""
        row, column = self.take(1), self.left
        for width, content, style in cells:
            if isinstance(content, Ref):
                self.sheet.place(content, row, column, style.but(shrink=True), (1, width))
            else:
                self.sheet.write(row, column, content, style.but(shrink=True), (1, width))
            column += width

    def take(self, rows: int) -> int:
        self.row += rows
        return self.row - rows

    def shown(self, meaning: str, value: Expr, is_text: bool = False) -> Ref:
        """A result for the dashboard, where a dash reads better than an error."""
        return self.sheet.book.model.define(meaning, or_text(value, "–"), is_text=is_text)


class Pair(Struct):
    """Stacks that fill evenly, so that the panels added first are on the first screen."""

    stacks: list[Stack]

    @property
    def shorter(self) -> Stack:
        return min(self.stacks, key=lambda stack: stack.row)

    def chart(self, chart: Chart) -> None:
        self.shorter.chart(chart)
