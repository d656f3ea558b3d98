"""Which texts in a column are one label, and in which order the labels stand."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import isnan, nan

import numpy as np

from xlnet.data.codebook import MISSING_LABEL, Column
from xlnet.data.values import Values
from xlnet.data.words import MISSING, NO_NUMBER, Cell, key, listed, quoted, text, word_set

YES = word_set("yes|y|true|1|ja|wahr|oui|vrai|sí|si|sì|sim|verdadero|tak|да")
NO = word_set("no|n|false|0|nein|falsch|non|faux|não|falso|nee|nej|nie|нет")
_UNDECIDED = (NO_NUMBER - MISSING) | word_set("maybe|unsure|don't know")
_WORDS = ("Na", "Nan")  # sodium and a name; a missing value is NA, na, NaN or nan


def read_labels(name: str, cells: Sequence[Cell]) -> Values:
    counts = Counter(cells)
    keys = _keys(counts)
    found = set(keys.values()) - {""}
    if found & YES and found & NO and found <= YES | NO | _UNDECIDED:
        others = sorted(found - YES - NO)
        places = {each: float(each in YES) for each in found}
        places |= {each: float(at) for at, each in enumerate(others, 2)}
    elif found == {"+", "-"}:
        places = {"-": 0.0, "+": 1.0}
    else:
        places = {each: float(at) for at, each in enumerate(sorted(found, key=_natural))}

    codes = {cell: places.get(keys[cell], nan) for cell in counts}
    labels: dict[float, str] = {}
    spellings: dict[str, int] = {}
    for cell, _ in counts.most_common():
        if not isnan(code := codes[cell]) and labels.setdefault(code, shown := text(cell)) != shown:
            spellings[shown] = int(code)
    variants = [f"{quoted(each)} as {quoted(labels[code])}" for each, code in spellings.items()]
    notes = (f"In {quoted(name)}, read {listed(variants, 3)}.",) if variants else ()
    column = Column(name, tuple(labels[code] for code in sorted(labels)), tuple(spellings.items()))
    numbers = np.fromiter(map(codes.__getitem__, cells), float, len(cells))
    return Values(column, numbers, "labels", notes)


def match_labels(column: Column, cells: Sequence[Cell]) -> Values:
    """By the labels that `column` already has. NaN for any other."""
    known = [*((label, at) for at, label in enumerate(column.categories)), *column.spellings]
    exact = dict(known)
    loose = {} if column.tells_case else {key(label): at for label, at in known}
    for words in YES, NO:
        if loose.keys() & YES and loose.keys() & NO and len(same := _places(loose, words)) == 1:
            loose = dict.fromkeys(words, same.pop()) | loose

    def place(cell: Cell) -> float:
        written = text(cell)
        if written in exact:
            return exact[written]
        if key(cell) in MISSING and key(cell) not in loose:
            return exact.get(MISSING_LABEL, nan)
        return loose.get(key(cell), loose.get(written.removesuffix(".0"), nan))

    places = {cell: place(cell) for cell in set(cells)}
    return Values(column, np.fromiter(map(places.__getitem__, cells), float, len(cells)), "labels")


def _places(by_key: dict[str, int], keys: frozenset[str]) -> set[int]:
    return {at for each, at in by_key.items() if each in keys}


def _keys(counts: Counter[Cell]) -> dict[Cell, str]:
    """What each cell shares with the other spellings of its label; "" if it is missing."""
    keys = {cell: key(cell) for cell in counts}
    found = set(keys.values()) - MISSING
    if "+" in found:
        found.add("-")
    if "NA" in counts and len(found) > 2 and all(re.fullmatch("[a-z]{2}", each) for each in found):
        found.add("na")  # North America or Namibia, among other such codes
    keys = {c: each if each in found or text(c) in _WORDS else "" for c, each in keys.items()}
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for cell, each in keys.items():
        if each:
            spellings[each][text(cell)] += counts[cell]
    if _case_matters(spellings):
        return {cell: each and text(cell) for cell, each in keys.items()}
    return keys


def _case_matters(spellings: dict[str, Counter[str]]) -> bool:
    """Typing gives Oslo, oslo and OSLO. It does not give Aa beside AA, or mW beside MW."""
    rivals = [each for group in spellings.values() if len(group) > 1 for each in group.items()]
    common = [written for written, count in rivals if count > 1 and written.isalpha()]
    if len(common) < 2:
        return False
    if all(re.fullmatch(r"(?:([a-z])\1)+", each) for each in spellings):  # genotypes
        return any(not (each.isupper() or each.islower()) for each in common) or len(spellings) == 1
    short = [each for each in common if len(each) <= 3]
    only_case_varies = len(spellings) == 1 and len(short) > 1 and YES.isdisjoint(spellings)
    return only_case_varies or any(each[0].islower() and not each.islower() for each in short)


def _natural(label: str) -> tuple[str, str]:
    """Sorts "room 2" before "room 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), label.casefold()), label
