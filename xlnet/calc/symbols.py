"""The names by which equations write quantities."""

import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

from xlnet.calc.axes import Axis

_LOWERED = str.maketrans("0123456789i", "₀₁₂₃₄₅₆₇₈₉ᵢ")


def without_subscripts(name: str) -> str:
    return re.sub("[₀-₉,]", "", name)


class Spelling(NamedTuple):
    """What stands around and between the places of a position."""

    before: str
    after: str
    gap: str
    is_lowered: bool

    def of(self, places: Sequence[str]) -> str:
        joined = self.gap.join(places)
        return (
            self.before + (joined.translate(_LOWERED) if self.is_lowered else joined) + self.after
        )

    def symbol(self, general: str, axes: Sequence[Axis]) -> "Symbol":
        """An axis with only one position is not counted."""
        places = ([str(k + 1) for k in range(axis.size)] for axis in axes if axis.size > 1)
        return Symbol(general, tuple(axes), list(map(self.of, product(*places))), self)


class Symbol(NamedTuple):
    """How equations write a quantity: by name where its position is known, else in general."""

    general: str
    axes: tuple[Axis, ...] = ()
    names: Sequence[str] = ()  # the last axis runs fastest
    spelling: Spelling | None = None

    @property
    def whole(self) -> str:
        """For all its positions, with any mark of its layer."""
        return self.spelling.of([]) if self.spelling and self.spelling.is_lowered else self.general

    def along(self, position: Mapping[Axis, int]) -> str:
        """For a row or a column, with i for the axis that `position` leaves open."""
        places = [str(position[a] + 1) if a in position else "i" for a in self.axes if a.size > 1]
        return self.spelling.of(places) if self.spelling else self.general

    def within(self, pattern: str) -> "Symbol":
        """As a part of a longer one, such as "∂L/∂{}"."""
        spelling, (before, after) = self.spelling, pattern.split("{}")
        if spelling:
            spelling = spelling._replace(
                before=before + spelling.before, after=spelling.after + after
            )
        names = [before + name + after for name in self.names]
        return Symbol(before + self.general + after, self.axes, names, spelling)
