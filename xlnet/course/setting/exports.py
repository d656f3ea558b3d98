"""What a Canvas gradebook or a Moodle worksheet must give back, for the marks to be imported."""

import re
from collections.abc import Mapping, Sequence

from xlnet.course.record import Site
from xlnet.data import Table
from xlnet.data.words import Cell, text

_NUMBER = re.compile(r"\d[\d.,]*")
_CANVAS_ASSIGNMENT = re.compile(r".*\s\(\d+\)")
_PARTICIPANT = re.compile(r"(\D+)(\d+)")
_MODIFIED = re.compile(r"-|(?=.*\d{4}).*\d\s?[:.h時时]\s?\d\d.*")


def is_canvas(table: Table) -> bool:
    starts = (("Student", "ID"), ("LastName", "FirstName", "ID"))
    return "Section" in table.header and any(table.header[: len(s)] == s for s in starts)


def canvas(table: Table, rows: Mapping[str, int], top: Sequence[Sequence[Cell]]) -> Site:
    """`rows` are the students', by id. `top` is the start of the file, with Points Possible."""
    lines = [[text(cell) for cell in row] for row in top]
    names = next((line for line in lines if "Section" in line), [])
    possible = next((line for line in lines if "Points Possible" in line[:2]), [])
    points = dict(zip(names, possible, strict=False))
    columns = {
        name: _number(points.get(name, ""))
        for name in table.header
        if _CANVAS_ASSIGNMENT.fullmatch(name) and "read only" not in points.get(name, "")
    }
    kept = range(table.header.index("Section") + 1)
    ids = table.texts(table.header.index("ID"))
    return Site("canvas", *_kept(table, rows, kept), {s: ids[k] for s, k in rows.items()}, columns)


def worksheet_columns(table: Table) -> tuple[int, int] | None:
    """Of Moodle's maximum grade and the grade's last change, if this is a grading worksheet.

    The headers are translated, so the columns are known by their order and what they hold.
    """
    participants = [_PARTICIPANT.fullmatch(each) for each in table.texts(0)]
    if not all(participants) or len({match and match[1] for match in participants}) > 1:
        return None
    columns = [set(table.texts(at)) for at in range(len(table.header))]
    dates = [at for at, own in enumerate(columns) if all(map(_MODIFIED.fullmatch, own))]
    for at in range(max(dates, default=0) - 2, 2, -1):
        if len(columns[at]) == 1 and _number(*columns[at]):
            is_after_grades = all(not each or _NUMBER.fullmatch(each) for each in columns[at - 1])
            if is_after_grades:
                return at, dates[-1]
    return None


def moodle(table: Table, rows: Mapping[str, int], most: int, modified: int) -> Site:
    """The feedback comments are not kept: imported again, they would undo any written since."""
    numbers = [re.sub(r"\D", "", each) for each in table.texts(0)]
    columns = {table.header[most - 1]: _number(table.texts(most)[0])}
    kept = _kept(table, rows, (0, 1, most, modified))
    return Site("moodle", *kept, {student: numbers[k] for student, k in rows.items()}, columns)


def _kept(
    table: Table, rows: Mapping[str, int], columns: Sequence[int]
) -> tuple[list[str], dict[str, list[str]]]:
    cells = {student: [text(table.rows[k][at]) for at in columns] for student, k in rows.items()}
    return [table.header[at] for at in columns], cells


def _number(words: str) -> float:
    """Both sites write decimals, so the last point or comma is the decimal sign. 0 if none."""
    if not _NUMBER.fullmatch(words):
        return 0
    *whole, last = re.split("[.,]", words)
    return float(f"{''.join(whole)}.{last}" if whole else last)
