"""Find the table among a file's cells: its header, its rows, and what only surrounds it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from xlnet.data.grid import MARGIN, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Grid, read_grids, too_large
from xlnet.data.spellings import is_number
from xlnet.data.words import NO_NUMBER, Cell, key, listed, name_words, quoted, text
from xlnet.errors import InputError

_TOTAL = re.compile(r"(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt)( ?:| \(.*\))?")
_STATISTIC = re.compile(r"(average|avg|mean|median|mittelwert|count|std ?dev|m(in|ax)(imum)?):?")
_REMARK = re.compile(r"[#*`(]|(source|note|quelle)s?\b")
_RULE = re.compile(r"[-:=+ ]*")


class Table(Struct, frozen=True):
    source: str  # for messages: the file, and the sheet if it has several
    header: tuple[str, ...]  # "" where a column has no name
    rows: list[list[Cell]]  # each as long as the header
    lines: list[int]  # each row's number in the file, from 1
    separator: str = ""  # none in a workbook
    notes: tuple[str, ...] = ()

    def texts(self, column: int) -> list[str]:
        """A column's cells as tidy text; a workbook's 12.0 reads "12"."""
        return [text(row[column]) for row in self.rows]

    def find(self, name: str, option: str) -> int:
        """The column of that name, in any spelling. `option` is where the user gave the name."""
        found = _matches(self.header, name)
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"{self.source} has {len(found)} columns named {quoted(name)}. Rename all but one."
            )
        names = {key(each): quoted(each) for each in self.header if each}
        close = get_close_matches(key(name), names, 1)
        raise InputError(
            f"{self.source} has no column {quoted(name)}. "
            + (f"Did you mean {names[close[0]]}? " if close else "")
            + f"Give {option} one of {listed(list(names.values()), 30)}."
        )


def _matches(header: Sequence[Cell], name: str) -> list[int]:
    """The columns that match, under the strictest comparison that finds any."""
    for form in (text, key, lambda cell: "".join(name_words(text(cell)))):
        wanted = form(name)
        if wanted and (found := [at for at, each in enumerate(header) if form(each) == wanted]):
            return found
    return []


def read_table(
    path: Path, sheet: str | None = None, expected: Sequence[str] = (), has_totals: bool = True
) -> Table:
    """Read a text file or a workbook. `expected` column names help to find sheet and header.

    Without `has_totals`, a last row named Sum or Max is taken for a person like any other.
    """
    sheets = [grid for grid in read_grids(path, sheet) if grid.rows]
    if not sheets:
        raise InputError(f"{path.name} is empty. It needs a row of column names, and rows below.")
    if len(sheets) == 1:
        return _table(sheets[0], expected, has_totals)

    fitting = []
    for grid in sheets:
        with suppress(InputError):
            # No hint here: a sheet that describes the columns names them too, but not in a header.
            header = _table(grid, (), has_totals).header
            if expected and all(_matches(header, name) for name in expected):
                fitting.append(grid)
    if len(fitting) > 1:
        names = [grid.source.removeprefix(f"{path.name}, ") for grid in fitting]
        raise InputError(
            f"{path.name} has a column {quoted(expected[0])} in {listed(names)}. "
            "Choose one with --sheet."
        )
    chosen = max(fitting or sheets, key=lambda grid: len(grid.rows) * len(grid.rows[0]))
    table = _table(chosen, expected, has_totals)
    return replace(table, notes=(f"Read {table.source}; --sheet chooses another.", *table.notes))


class _Shape:
    """Which columns the body of the table fills, and which of those hold numbers."""

    def __init__(self, rows: list[list[Cell]]) -> None:
        self.sample = rows[len(rows) // 3 :][: MARGIN // 2]
        self.filled: list[int] = []
        self.numeric: list[int] = []
        for at in range(min(len(rows[0]), 60)):
            cells = [row[at] for row in self.sample if row[at] != ""]
            if len(cells) * 2 > len(self.sample):
                self.filled.append(at)
                if sum(map(is_number, cells)) * 2 > len(cells):
                    self.numeric.append(at)

    def names(self, row: list[Cell]) -> int:
        """How many of the columns the row could name. An index in the first needs no name."""
        names = {text(row[at]) for at in self.filled} - {""}
        return len(names) + bool(names and not text(row[self.filled[0]]))

    def spans(self, row: list[Cell]) -> bool:
        return sum(bool(text(row[at])) for at in self.filled) * 2 >= len(self.filled)

    def words(self, row: list[Cell]) -> int:
        """How many words stand where numbers belong."""
        cells = (row[at] for at in self.numeric)
        return sum(not is_number(cell) and key(cell) not in NO_NUMBER for cell in cells)

    def is_data(self, row: list[Cell]) -> bool:
        return any(is_number(row[at]) for at in self.numeric) and not self.words(row)

    def recurs(self, row: list[Cell]) -> bool:
        """Whether a label of the row comes again in its column, as a column's name would not."""
        labels = [at for at in self.filled if at not in self.numeric and row[at] != ""]
        others = [other for other in self.sample if other != row]
        return any(other[at] == row[at] for at in labels for other in others)

    def is_units(self, row: list[Cell]) -> bool:
        if all(_RULE.fullmatch(text(cell)) for cell in row):
            return True
        if any(is_number(row[at]) for at in self.numeric) or self.recurs(row):
            return False
        labels = (key(row[at]) for at in self.filled if at not in self.numeric)
        return self.words(row) > (not all(each in NO_NUMBER or each[0] in "([" for each in labels))


def _header_row(grid: Grid, shape: _Shape, expected: Sequence[str]) -> int:
    rows, lines = grid.rows, grid.lines
    top = range(min(len(rows), MARGIN))
    spanning = [at for at in top if shape.spans(rows[at])] or [0]
    data = (at for at in spanning if all(map(shape.is_data, rows[at : at + 3])))
    last = next(data, spanning[-1])

    def merit(at: int) -> tuple[int, ...]:
        row = rows[at]
        gaps = [after - before for before, after in pairwise(lines[max(at - 1, 0) : at + 2])]
        named = shape.names(row) > 1 and any(_matches(row, name) for name in expected[:1])
        return (
            named and (at == spanning[0] or not shape.recurs(row)),
            not shape.is_data(row),
            not shape.recurs(row),
            shape.names(row),
            bool(shape.numeric) and len(gaps) == 2 and gaps[0] > gaps[1],
        )

    best = max((at for at in spanning if at <= last), key=merit)
    named, wordy, *_ = merit(best)
    if not named and not wordy and all(is_number(rows[best][at]) for at in shape.numeric):
        raise InputError(
            f"{grid.source}, row {lines[best]} holds numbers where column names are expected. "
            "Add a row of names above the data."
        )
    return best


def _table(grid: Grid, expected: Sequence[str], has_totals: bool) -> Table:
    lengths = list(map(len, grid.rows))
    width = max(lengths)
    if width > MAX_COLUMNS:
        raise too_large(grid.source, f"{MAX_COLUMNS:,} columns")
    if width * len(lengths) > MAX_CELLS:
        raise too_large(grid.source, f"{MAX_CELLS:,} cells")
    padding: list[Cell] = [""] * width
    grid = replace(grid, rows=[r if len(r) == width else r + padding[len(r) :] for r in grid.rows])
    shape = _Shape(grid.rows)
    top = _header_row(grid, shape, expected)
    names = grid.rows[top]
    header = [re.sub(r"^Unnamed: \d+$", "", text(cell)) for cell in names]

    body = [at for at in range(top + 1, len(lengths)) if grid.rows[at] != names]
    if body and shape.is_units(grid.rows[body[0]]):
        del body[0]
    body = [at for at in body if lengths[at] > 1 or not text(grid.rows[at][0]).startswith("#")]
    for column in [*shape.filled[:1], *(c for c in shape.filled[1:4] if c not in shape.numeric)]:
        body = [
            at for at in body if not _is_subtotal(grid.rows[at - 1][column], grid.rows[at][column])
        ]
    fewest = max(1, len(body) - MARGIN)
    while len(body) > fewest and _is_footer(grid, shape, body[-1], top, has_totals):
        body.pop()
    if not body:
        raise InputError(f"{grid.source} has no rows below its column names. Add the data.")
    if len(body) > MAX_ROWS:
        raise too_large(grid.source)

    named = max((at + 1 for at, name in enumerate(header) if name), default=0)
    long = [
        at for at in body if lengths[at] > lengths[top] and any(map(text, grid.rows[at][named:]))
    ]
    rows = [grid.rows[at] for at in body]
    if (
        len(long) == len(body)
        and width == lengths[top] + 1
        and _has_row_names(rows, grid.separator)
    ):
        header = ["", *header[:-1]]
    elif long:
        raise InputError(
            f"{grid.source}, row {grid.lines[long[0]]} has {lengths[long[0]]} cells, but row "
            f"{grid.lines[top]} names {named} columns. Name every column, and put quotation "
            f"marks around a value that contains {grid.separator!r}."
        )

    notes = [f"The column names are in row {grid.lines[top]}."] if top else []
    if skipped := sorted(set(grid.lines[top + 1 :]).difference(grid.lines[at] for at in body)):
        which = f"row{'s' * (len(skipped) > 1)} {listed(skipped)}"
        notes.append(f"Skipped {which}: headings, totals or remarks, not data.")
    used = [
        at
        for at in range(width)
        if header[at] or any(text(row[at]) for row in rows if row[at] != "")
    ]
    if len(used) < width:
        header, rows = [header[at] for at in used], [[row[at] for at in used] for row in rows]
    lines = [grid.lines[at] for at in body]
    return Table(grid.source, tuple(header), rows, lines, grid.separator, tuple(notes))


def _has_row_names(rows: list[list[Cell]], separator: str) -> bool:
    """R writes a name or number before each row, and nothing above them."""
    names = [text(row[0]) for row in rows]
    # With commas, a number such as 1,250 may be what makes every row longer.
    if separator == "," or any(map(is_number, names)):
        return names == [str(count + 1) for count in range(len(rows))]
    return len(set(names)) == len(names)


def _is_subtotal(above: Cell, cell: Cell) -> bool:
    """Spreadsheets close a group of "North" rows with "North Total"."""
    if not isinstance(cell, str) or not cell.endswith("otal"):
        return False
    return key(cell) in ("subtotal", f"{key(above)} total")


def _is_footer(grid: Grid, shape: _Shape, at: int, top: int, has_totals: bool) -> bool:
    row = grid.rows[at]
    filled = [column for column, cell in enumerate(row) if text(cell)]
    if not filled:
        return True
    first, label = filled[0], key(row[filled[0]])
    if label in ("min", "max"):  # people's names too, unless other statistics stand beside them
        beside = (key(other[first]) for other in grid.rows[at - 1 : at + 2])
        statistic = sum(bool(_STATISTIC.fullmatch(each)) for each in beside) > 1
    else:
        statistic = bool(_STATISTIC.fullmatch(label))
    titled = [first] if statistic else [c for c in filled if _TOTAL.fullmatch(key(row[c]))]
    if has_totals and titled and any(map(is_number, row)):
        # "Average" may also be a label like any other.
        return not any(other[titled[0]] == row[titled[0]] for other in grid.rows[top:at])
    if len(filled) > 1 or len(shape.filled) < 2 or is_number(row[first]):
        return False
    set_apart = grid.lines[at] > grid.lines[at - 1] + 1
    return set_apart or first in shape.numeric or bool(_REMARK.match(label))
