"""Read one column of a table as numbers, dates or labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from math import isnan, nan
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from xlnet.data.dataset import Column
from xlnet.data.spellings import SWAP_MARKS, DateOrder, Decimal, day, is_number, number, shared_unit
from xlnet.data.table import Table
from xlnet.data.words import MISSING, NO_NUMBER, Cell, key, listed, one_of, quoted, text
from xlnet.errors import InputError

LARGEST = 1e100
YES = one_of("yes|y|true|1|ja|wahr|oui|vrai|sí|si|sì|sim|verdadero|tak|да")
NO = one_of("no|n|false|0|nein|falsch|non|faux|não|falso|nee|nej|nie|нет")


class Values(Struct, frozen=True, dict=True):
    """A number for each row: the value, or the place of its label. NaN where it is missing."""

    name: str
    numbers: NDArray[np.float64]
    labels: tuple[str, ...] = ()
    kind: Literal["numbers", "dates", "labels"] = "numbers"
    notes: tuple[str, ...] = ()

    @cached_property
    def present(self) -> NDArray[np.float64]:
        return self.numbers[~np.isnan(self.numbers)]

    @property
    def is_constant(self) -> bool:
        return bool((self.present == self.present[:1]).all())

    @property
    def is_whole(self) -> bool:
        return self.kind == "numbers" and not (self.present % 1).any()

    def take(self, rows: NDArray[np.bool_]) -> "Values":
        """Those rows, which must be complete, and only the labels that they use."""
        if not self.labels:
            return replace(self, numbers=self.numbers[rows])
        used, places = np.unique(self.numbers[rows], return_inverse=True)
        labels = tuple(self.labels[int(place)] for place in used)
        return replace(self, numbers=places.astype(float), labels=labels)

    def as_labels(self) -> "Values":
        used, places = np.unique(self.numbers, return_inverse=True)
        return replace(self, numbers=places.astype(float), labels=tuple(map(text, used)))

    def encode(self) -> tuple[Column, NDArray[np.float64]]:
        column = Column(self.name, self.labels)
        if not self.labels:
            return column, self.numbers[:, None]
        places = np.arange(len(self.labels))[-len(column.encoded_categories) :]
        return column, (self.numbers[:, None] == places).astype(float)


class Reader:
    """Reads a table's columns, letting one column settle the spelling of another."""

    def __init__(self, table: Table, decimal: Decimal | None, dates: DateOrder | None) -> None:
        self.table, self.decimal, self.dates = table, decimal, dates
        self.columns: list[Sequence[Cell]] = list(zip(*table.rows, strict=True))
        self.with_commas: list[str] = []  # the columns read with a decimal comma

    def read(self, at: int) -> Values:
        cells = self.columns[at]
        sample = _sample(cells)
        if sum(map(is_number, sample)) * 3 >= len(sample):
            values = self._numbers(at)
        elif sum(map(_is_date, sample)) * 2 > len(sample):
            values = self._dates(at)
        elif any(unit := shared_unit(sample)):
            before, after = unit
            self.columns[at] = [text(c).removeprefix(before).removesuffix(after) for c in cells]
            values = self._numbers(at)
        else:
            values = None
        return values or _labels(self.table.header[at], cells)

    def _fault(self, at: int, cell: Cell, problem: str) -> InputError:
        line = self.table.lines[self.columns[at].index(cell)]
        where = f"{self.table.source}, row {line}, column {quoted(self.table.header[at])}"
        return InputError(f"{where}: {quoted(cell)} {problem}")

    def _numbers(self, at: int) -> Values | None:
        name, cells = self.table.header[at], self.columns[at]
        decimal, numbers = self._plain_numbers(at)
        units: dict[str, Cell] = {}
        known: dict[Cell, float] = {}
        strays: Counter[Cell] = Counter()
        bare = ~np.isnan(numbers)
        for row in np.flatnonzero(~bare).tolist():
            if (cell := cells[row]) in strays:
                strays[cell] += 1
            elif cell in known:
                numbers[row] = known[cell]
            elif found := number(cell, decimal):
                numbers[row] = known[cell] = found.value
                units.setdefault(found.unit.casefold(), cell)
            elif key(cell) in NO_NUMBER:
                known[cell] = nan
            else:
                strays[cell] = 1

        if strays:
            if self._are_labels(strays, numbers):
                return None
            stray = next(iter(strays))
            if is_number(stray):
                problem = f"is not a number with a decimal {decimal}. Correct it, or set --decimal."
            else:
                problem = "is not a number. Correct it, or empty the cell to leave the row out."
            raise self._fault(at, stray, problem)
        if len(large := np.flatnonzero(np.abs(numbers) > LARGEST)):
            problem = f"is beyond the limit of ±{LARGEST:g}. Correct it, or empty the cell."
            raise self._fault(at, cells[large[0]], problem)
        units.pop("", None)
        # Beside 12%, a bare 0.15 is clear, but 15 is not.
        if "%" in units and len(unclear := np.flatnonzero(bare & (np.abs(numbers) > 1))):
            units[""] = cells[unclear[0]]
        if len(units) > 1:
            first, second, *_ = units.values()
            problem = f"is not in the unit of {quoted(first)}. Write the whole column in one unit."
            raise self._fault(at, second, problem)
        if decimal == "comma":
            self.with_commas.append(name)
        notes = (f"{quoted(name)} is in percent: 50% is read as 0.5.",) if "%" in units else ()
        return Values(name, numbers + 0.0, notes=notes)  # adding 0 turns -0 into 0

    def _plain_numbers(self, at: int) -> tuple[Decimal, NDArray[np.float64]]:
        """The decimal mark, and the fast path: what `float` can read, with NaN for the rest."""
        cells = self.columns[at]
        stored = not self.table.separator and not all(isinstance(cell, str) for cell in cells)
        joined = "\0".join([c for c in cells if isinstance(c, str)] if stored else cells)  # type: ignore[arg-type]
        decimal: Decimal = "point"
        if "." in joined or "," in joined:
            decimal = self.decimal or _decimal_shown(cells) or self._decimal_assumed(at)
        if stored:  # a workbook's numbers need no reading
            return decimal, np.array([nan if isinstance(c, str) else c for c in cells], dtype=float)
        if "_" in joined or joined.count("\0") >= len(cells):  # float reads 1_0 as 10
            return decimal, np.full(len(cells), nan)
        if decimal == "comma":
            cells = joined.translate(SWAP_MARKS).split("\0")
        return decimal, _floats(cells)

    @staticmethod
    def _are_labels(strays: Counter[Cell], numbers: NDArray[np.float64]) -> bool:
        """Whether the cells that are no numbers are too many, or too regular, to be typos."""
        present = numbers[~np.isnan(numbers)]
        if strays.total() > len(present) and not any(map(is_number, strays)):
            return True
        words = sum(not is_number(stray) for stray in strays)
        if words > max(10, len(present) / 5):
            return True
        if words < len(strays):
            return False
        levels = set(present.tolist())
        if levels <= {0, 1} and all(key(stray) in YES | NO for stray in strays):
            return True
        # 0, 1, 2, 3+
        few = len(levels) <= min(12, len(present) / 2)
        return few and min(strays.values()) >= max(3, len(present) / 50)

    def _decimal_assumed(self, at: int) -> Decimal:
        """For a column that could be read either way, such as 1,250 and 980."""
        cells = self.columns[at]
        doubtful = (
            each for each in _marked(cells) if number(each, "point") != number(each, "comma")
        )
        if (cell := next(doubtful, None)) is None:
            return "point"
        if len(self._decimals_shown) == 1:
            return next(iter(self._decimals_shown))
        if "," not in cell and self.table.separator in (",", "|", " "):
            return "point"
        point, comma = (text(each.value) for mark in _DECIMALS if (each := number(cell, mark)))
        problem = f"may be {point} or {comma}. Set --decimal point or --decimal comma to say which."
        raise self._fault(at, cell, problem)

    @cached_property
    def _decimals_shown(self) -> set[Decimal]:
        return {shown for cells in self.columns if (shown := _decimal_shown(_sample(cells)))}

    def _dates(self, at: int) -> Values:
        name, cells = self.table.header[at], self.columns[at]
        written = [cell for cell in dict.fromkeys(cells) if key(cell) not in NO_NUMBER]
        orders: tuple[DateOrder, ...] = (self.dates,) if self.dates else ("dmy", "mdy")
        readings = [{cell: day(cell, order) for cell in written} for order in orders]
        faults = [[cell for cell in written if days[cell] is None] for days in readings]
        if all(faults):
            problem = "is not a date like the others. Correct it, or empty the cell."
            hint = f" It was read with --dates {self.dates}." if self.dates else ""
            raise self._fault(at, min(faults, key=len)[0], problem + hint)
        days, *others = (each for each, fault in zip(readings, faults, strict=True) if not fault)
        if others and others[0] != days:
            raise self._fault(
                at,
                next(cell for cell in written if days[cell] != others[0][cell]),
                "may have the day or the month first. Set --dates dmy or --dates mdy.",
            )
        numbers = np.array([days.get(cell, nan) for cell in cells], dtype=float)
        note = f"{quoted(name)} holds dates or times, counted in days as a spreadsheet does."
        return Values(name, numbers, kind="dates", notes=(note,))


_DECIMALS: tuple[Decimal, ...] = ("point", "comma")


def _is_date(cell: Cell) -> bool:
    return day(cell, "dmy") is not None or day(cell, "mdy") is not None


def _sample(cells: Sequence[Cell]) -> Sequence[Cell]:
    """About a hundred cells that are not missing, from all over the column."""
    for step in (len(cells) // 100 + 1, 1):
        filled = (cell for cell in cells[::step] if key(cell) not in NO_NUMBER)
        if len(sample := list(islice(filled, 100))) > 20:
            break
    return sample


def _marked(cells: Iterable[Cell]) -> Iterable[str]:
    return (cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell))


def _decimal_shown(cells: Sequence[Cell]) -> Decimal | None:
    """The decimal mark of most of the first cells that can be read in only one way."""
    readings = ([mark for mark in _DECIMALS if number(cell, mark)] for cell in _marked(cells))
    votes = Counter(islice((marks[0] for marks in readings if len(marks) == 1), 25))
    return votes.most_common(1)[0][0] if votes else None


def _floats(cells: Sequence[Cell]) -> NDArray[np.float64]:
    numbers: list[float] = []
    rest = map(float, cells)
    while len(numbers) < len(cells):
        try:
            numbers.extend(rest)
        except ValueError:  # `rest` goes on after the cell that failed
            numbers.append(nan)
    return np.array(numbers)


def _labels(name: str, cells: Sequence[Cell]) -> Values:
    counts = Counter(cells)
    keys = {cell: key(cell) for cell in counts}
    found = set(keys.values()) - MISSING
    if "+" in found and "-" in keys.values():
        found.add("-")
    if "NA" in counts and len(found) > 2 and all(re.fullmatch("[a-z]{2}", each) for each in found):
        found.add("na")  # North America or Namibia, among other such codes
    if found & YES and found & NO and found <= YES | NO | NO_NUMBER:
        places = {each: float(each in YES) for each in found - NO_NUMBER}
    elif found == {"+", "-"}:
        places = {"-": 0.0, "+": 1.0}
    else:
        places = {each: float(at) for at, each in enumerate(sorted(found, key=_natural))}

    codes = {cell: places.get(keys[cell], nan) for cell in counts}
    labels: dict[float, str] = {}
    variants = []
    for cell, _ in counts.most_common():
        if not isnan(code := codes[cell]) and labels.setdefault(code, shown := text(cell)) != shown:
            variants.append(f"{quoted(shown)} as {quoted(labels[code])}")
    notes = (
        (f"In {quoted(name)}, read {listed(list(dict.fromkeys(variants)), 3)}.",)
        if variants
        else ()
    )
    numbers = np.fromiter(map(codes.__getitem__, cells), float, len(cells))
    return Values(name, numbers, tuple(labels[code] for code in sorted(labels)), "labels", notes)


def _natural(label: str) -> tuple[str, str]:
    """Sorts "room 2" before "room 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), label), label
