"""The cells in a sheet's XML: a quick survey of where they are, and a slow walk through them."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product
from typing import IO, NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from xlnet.sheet import MAX_COLUMNS, MAX_ROWS, Area
from xlnet.xlsx.grid import Position
from xlnet.xlsx.package import local_name, unescape

_CHUNK_BYTES = 1 << 20
_ADDRESS = re.compile(r"\$?([A-Za-z]{1,3})\$?([0-9]{1,7})")
# A cell or a rectangle in a formula, and the name of its sheet with or without quotes.
REFERENCE = re.compile(
    r"(?:(?:'(?P<quoted>(?:[^']|'')+)'|(?P<plain>(?<![\w.])[\w.]+))!|(?<![\w.$]))"
    rf"(?P<first>{_ADDRESS.pattern})(?::(?P<last>{_ADDRESS.pattern}))?(?![\w.(!])"
)
_CELL_START = b'<c r="'
_PREFIXED_CELL = re.compile(rb":c[\s>/]")


class Survey(NamedTuple):
    rows: int
    columns: int
    filled: int
    typed: set[Position]


class Cell(NamedTuple):
    position: Position
    value: float | str | None
    is_error: bool
    formula: ElementTree.Element | None


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**i for i, letter in enumerate(letters.upper()[::-1])) - 1


@lru_cache(4096)
def position(address: str) -> Position | None:
    """(1, 2) for "C2" or "$C$2"; None for anything that is not a cell of a sheet."""
    if match := _ADDRESS.fullmatch(address):
        row, column = int(match[2]) - 1, _column(match[1])
        if 0 <= row < MAX_ROWS and column < MAX_COLUMNS:
            return row, column
    return None


def area(reference: re.Match[str], own_sheet: str = "") -> Area | None:
    """What a match of REFERENCE stands for; None if that lies outside a sheet."""
    sheet = reference["plain"] or (reference["quoted"] or "").replace("''", "'") or own_sheet
    first, last = position(reference["first"]), position(reference["last"] or reference["first"])
    return Area(sheet, *first, *last) if first and last else None


def covered(cells: Area) -> Iterator[Position]:
    return product(range(cells.top, cells.bottom + 1), range(cells.left, cells.right + 1))


def survey(xml: IO[bytes]) -> Survey | None:
    """How far the filled cells reach, how many they are, and which have no formula.

    Looks at bytes without parsing them, so it gives None unless every cell starts with `<c r="`,
    as it does in files from Excel, LibreOffice, openpyxl and xlnet.
    """
    height = width = count = 0
    typed: set[Position] = set()
    rest = b""
    while block := xml.read(_CHUNK_BYTES):
        chunk, end, rest = (rest + block).rpartition(b"</row>")
        cells = _locate(chunk + end)
        if cells is None or len(rest) > 16 * _CHUNK_BYTES:
            return None
        rows, columns, is_typed = cells
        height = max(height, int(rows.max(initial=-1)) + 1)
        width = max(width, int(columns.max(initial=-1)) + 1)
        count += len(rows)
        typed.update(zip(rows[is_typed].tolist(), columns[is_typed].tolist(), strict=True))
    if b"<c " in rest or _PREFIXED_CELL.search(rest) or b"sheetData" not in rest:
        return None
    return Survey(height, width, count, typed)


def _locate(chunk: bytes) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.bool_]] | None:
    """The row and column of each filled cell in whole rows of XML, and whether it is typed."""
    if b":" in chunk and _PREFIXED_CELL.search(chunk):
        return None
    data = np.frombuffer(chunk + bytes(20), np.uint8)
    tags = np.flatnonzero(data == ord("<"))
    initials = data[tags + 1]
    cells = np.flatnonzero(initials == ord("c"))
    cells = cells[data[tags[cells] + 2] < ord("a")]  # not <col>
    heads = np.lib.stride_tricks.sliding_window_view(data, 17)[tags[cells]].T
    if (np.frombuffer(_CELL_START, np.uint8) != heads[:6].T).any() or (initials == ord("!")).any():
        return None

    rows, columns = np.zeros((2, len(cells)), np.int32)
    reading = np.ones(len(cells), bool)
    for characters in heads[6:].astype(np.int32):
        reading &= characters != ord('"')
        if not reading.any():
            break
        letter = reading & (characters >= ord("A"))
        columns = np.where(letter, columns * 26 + characters - 64, columns)
        rows = np.where(reading & ~letter, rows * 10 + characters - 48, rows)
    if (reading | (rows < 1) | (rows > MAX_ROWS) | (columns < 1) | (columns > MAX_COLUMNS)).any():
        return None

    # A cell's first child is <f> if it has a formula, or else <v> or <is>.
    child, after_name = initials[cells + 1], data[tags[cells + 1] + 3]
    typed = (child == ord("i")) | (child == ord("v")) & ~np.isin(after_name, list(b"</>"))
    filled = typed | (child == ord("f"))
    return rows[filled] - 1, columns[filled] - 1, typed[filled]


def rich_text(element: ElementTree.Element) -> str:
    """The text of a shared or inline string, without its phonetic guide."""
    namespace = element.tag[: element.tag.find("}") + 1]
    runs = element.findall(f"{namespace}t")
    runs += [
        text for run in element.findall(f"{namespace}r") for text in run.findall(f"{namespace}t")
    ]
    return unescape("".join(run.text or "" for run in runs))


def read_strings(archive: ZipFile, part: str | None) -> list[str]:
    """The shared strings, if the workbook has a part for them."""
    if not part:
        return []
    with archive.open(part) as xml:
        return [rich_text(item) for item in finished(xml, "si")]


def finished(xml: IO[bytes], name: str) -> Iterator[ElementTree.Element]:
    """Each element of this name, emptied after use so that memory stays small."""
    for _, element in ElementTree.iterparse(xml):
        if element.tag.endswith(name) and local_name(element) == name:
            yield element
            element.clear()


def walk(xml: IO[bytes], shared_strings: list[str]) -> Iterator[Cell]:
    """Every filled cell, however the XML is spelt and however far apart the cells are."""
    row = -1
    for element in finished(xml, "row"):
        row, column = int(element.get("r", row + 2)) - 1, -1
        for cell in element:
            # A cell without an address follows the one before it.
            at = position(cell.attrib["r"]) if "r" in cell.attrib else (row, column + 1)
            if at is None or not 0 <= at[0] < MAX_ROWS:
                raise ValueError("a cell lies outside the sheet")
            column = at[1]
            if not len(cell):
                continue
            children = {local_name(child): child for child in cell}
            kind = cell.get("t", "n")
            value = _value(kind, children, shared_strings)
            if value is not None or "f" in children:
                yield Cell(at, value, kind == "e", children.get("f"))


def _value(
    kind: str, children: dict[str, ElementTree.Element], shared_strings: list[str]
) -> float | str | None:
    if "is" in children:
        return rich_text(children["is"])
    text = children["v"].text if "v" in children else None
    if not text:
        return None
    match kind:
        case "n":
            return float(text)
        case "s":
            return shared_strings[int(text)]
        case "b":
            return "FALSE" if text in ("0", "false") else "TRUE"
    return unescape(text)
