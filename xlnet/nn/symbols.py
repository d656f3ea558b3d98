"""How a textbook writes a quantity: a letter, subscripts for its place, a mark for its layer."""

from collections.abc import Sequence
from unicodedata import normalize

from xlnet.calc import Axis, Symbol
from xlnet.calc.symbols import Spelling

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def subscripted(letter: str, axes: Sequence[Axis], layer: int | None = None) -> Symbol:
    """w₁₂⁽¹⁾, and w₂,₁,₃⁽¹⁾ where the digits would run together. Neither is a cell's address."""
    sizes = [axis.size for axis in axes if axis.size > 1]
    gap = "," if len(sizes) > 2 or max(sizes, default=0) > 9 else ""
    mark = f"⁽{layer}⁾".translate(_RAISED) if layer else ""
    return Spelling(letter, mark, gap, is_lowered=True).symbol(letter, axes)


def in_line(letter: str, axes: Sequence[Axis], layer: int | None, largest: int) -> Symbol:
    """a112, as spreadsheet tutorials have it: the layer first. `largest` is of all its sizes."""
    gap = "_" if largest > 9 or not layer else ""
    before = f"{letter}{layer}" if layer else letter
    if layer and any(axis.size > 1 for axis in axes):
        before += gap
    return Spelling(before, "", gap, is_lowered=False).symbol(letter, axes)


def numbered(letter: str, *axes: Axis, instead: Sequence[str] = ()) -> Symbol:
    """Of no layer."""
    return Symbol(letter, axes, instead) if instead else subscripted(letter, axes)


def says_more(name: str, symbol: str) -> bool:
    """Whether a column's name is other than its symbol, as x1 is not."""
    return normalize("NFKC", name) != normalize("NFKC", symbol)
