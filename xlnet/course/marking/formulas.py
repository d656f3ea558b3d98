"""The text of a student's formula: its tokens, and the same method without its rounding."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache

from xlnet.course.marking.contents import Contents, Formula
from xlnet.xlsx.cells import REFERENCE
from xlnet.xlsx.grid import Position

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
# A function's token ends with its opening bracket.
_TOKEN = re.compile(rf'"[^"]*"|#[\w/]+[!?]?|{REFERENCE.pattern}|{_NUMBER}|[\w.]+\(?|[<>=]+|\S')
_ROUNDERS = ("ROUND(", "ROUNDUP(", "ROUNDDOWN(", "TRUNC(")
_MAY_ROUND = re.compile(r"ROUND|TRUNC|\.\d\d", re.IGNORECASE)
_FEWEST_DECIMALS = 2  # rounding to fewer is another operation
_CONSTANTS = (
    *(math.e, 1 / math.e, math.log(10), 1 / math.log(10), 1 / 3, 2 / 3, 1 / 6, 1 / 9),
    *(n**power for n in (2, 3) for power in (0.5, -0.5)),
)


@lru_cache(4096)
def tokens(formula: str) -> tuple[str, ...]:
    return tuple(match[0] for match in _TOKEN.finditer(formula.removeprefix("=")))


def is_number(token: str) -> bool:
    return bool(re.fullmatch(_NUMBER, token))


def arguments(parts: tuple[str, ...]) -> Iterator[tuple[int, int, int]]:
    """For each argument or bracketed part: its opening token (-1 for the whole), start and end."""
    opened = [(-1, 0)]
    for k, token in enumerate(parts):
        if token.endswith("("):
            opened.append((k, k + 1))
        elif token in ",)" and len(opened) > 1:
            opening, start = opened.pop()
            yield opening, start, k
            if token == ",":
                opened.append((opening, k + 1))
    yield -1, 0, len(parts)


def without_rounding(contents: Contents, sheet: str, asked: Collection[Position]) -> Contents:
    """With ROUND taken off, and with all the digits of constants such as e.

    Whether a rounded result is close enough would depend on each student's numbers.
    Typed numbers in the `asked` cells of `sheet` are answers, and no constants.
    """
    pages = {}
    for name, page in contents.pages.items():
        formulas = {at: Formula(_exact(f.text), f.array) for at, f in page.formulas.items()}
        helpers = page.values.keys() - page.calculated - set(asked if name == sheet else ())
        numbers = {at: value for at in helpers if isinstance(value := page.values[at], float)}
        values = page.values | {at: _constant(number) for at, number in numbers.items()}
        pages[name] = replace(page, formulas=formulas, values=values)
    names = [n._replace(target=_exact(n.target)) for n in contents.names]
    return Contents(pages, names)


@lru_cache(4096)
def _exact(formula: str) -> str:
    if not _MAY_ROUND.search(formula):
        return formula
    parts = tokens(formula)
    exact = [_exact_number(token) if is_number(token) else token for token in parts]
    for opening, start, end in arguments(parts):
        is_last = opening >= 0 and parts[start - 1] == "," and parts[end] == ")"
        if is_last and parts[opening].upper() in _ROUNDERS:
            decimals = "".join(parts[start:end])  # may also be a cell that holds their number
            if not is_number(decimals.lstrip("-")) or float(decimals) >= _FEWEST_DECIMALS:
                exact[opening], exact[start - 1 : end] = "(", [""] * (end - start + 1)
    return formula if tuple(exact) == parts else "=" * formula.startswith("=") + "".join(exact)


def _exact_number(token: str) -> str:
    return token if (number := _constant(float(token))) == float(token) else repr(number)


def _constant(number: float) -> float:
    """The constant of which the number has three or more digits, or else the number itself."""
    for constant in _CONSTANTS:
        if abs(number - constant) < 0.01:
            decimals = len(repr(number).partition(".")[2])
            if decimals + (number > 1) >= 3 and abs(number - constant) < 10.0**-decimals:
                return constant
    return number
