"""What the rules share: facts about the workbook, and checks that apply in several parts."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar
from xml.etree.ElementTree import Element

import numpy as np

from xlnet.xlsx.cells import MAX_COLUMNS, position, rich_text
from xlnet.xlsx.package import local_name

MAX_TEXT = 32_767
NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")

Item = TypeVar("Item", bound=Hashable)


class Fault(NamedTuple):
    place: str
    problem: str


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right


@dataclass(frozen=True)
class Book:
    root: Element
    styles: Element
    strings: Element
    sheet_parts: list[tuple[str, str]]
    sheets: set[str]
    """In lower case, as are `names`: formulas ignore case."""
    names: set[str]
    style_counts: Counter[str]
    """How many "fonts", "cellXfs", "dxfs" and so on there are."""


def area(reference: str) -> Area:
    corners = [position(corner) for corner in reference.split(":")]
    first, last = corners[0], corners[-1]
    if len(corners) > 2 or not first or not last or first[0] > last[0] or first[1] > last[1]:
        raise ValueError(f"{reference!r} is not a range of a sheet")
    return Area(*first, *last)


def overlapping(areas: Iterable[tuple[Area, str]], what: str) -> Iterator[Fault]:
    """Sweep down the sheet, remembering how far down each column is taken."""
    taken_to = np.full(MAX_COLUMNS, -1)
    for (top, left, bottom, right), place in sorted(areas):
        columns = taken_to[left : right + 1]
        if columns.max() >= top:
            yield Fault(place, f"{what} overlap")
        np.maximum(columns, bottom, out=columns)


def repeated(items: Iterable[Item]) -> list[Item]:
    return [item for item, count in Counter(items).items() if count > 1]


def length(text: str) -> int:
    """As Excel counts: an emoji is two characters."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def is_finite_number(text: str) -> bool:
    return bool(NUMBER.fullmatch(text)) and abs(float(text)) != float("inf")


def is_true(value: str | None) -> bool:
    return value in ("1", "true")


def check_order(parent: Element, order: str) -> Iterator[Fault]:
    """`order` is the schema's sequence of children; `*` marks one that may repeat."""
    ranks = {name.rstrip("*"): rank for rank, name in enumerate(order.split())}
    previous = ""
    for child in parent:
        name = local_name(child)
        if name == "AlternateContent":
            continue
        if name not in ranks:
            yield Fault("", f"<{name}> does not belong in <{local_name(parent)}>")
            continue
        if ranks[name] < ranks.get(previous, -1):
            yield Fault("", f"elements are out of order: <{name}> must come before <{previous}>")
        elif name == previous and f"{name}*" not in order.split():
            yield Fault("", f"<{name}> may stand only once in <{local_name(parent)}>")
        previous = name


def check_lists(parent: Element, names: str) -> Iterator[Fault]:
    """The schema gives these lists at least one entry."""
    for child in parent:
        if local_name(child) in names.split() and len(child) == 0:
            yield Fault("", f"<{local_name(child)}> is empty")


def text_problems(string: Element) -> Iterator[str]:
    """Of a shared or an inline string."""
    if length(rich_text(string)) > MAX_TEXT:
        yield f"text is over {MAX_TEXT:,} characters"
    for run in string.iterfind(".//{*}t"):
        if (
            run.text
            and run.text != run.text.strip(" \t\r\n")
            and "preserve" not in run.attrib.values()
        ):
            yield 'text loses its outer spaces without xml:space="preserve"'
