"""The wait in LibreOffice: opening, retraining after an edit, and rewinding."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from random import Random
from typing import NamedTuple

import xlnet
from benchmarks.timing import Figure
from tests.office import Book, Office
from tests.specs import write_spec
from xlnet.lessons import lessons

_EDITS = 9


class Waits(NamedTuple):
    opening: float
    retraining: float
    rewinding: float


def retraining(folder: Path) -> Iterator[Figure]:
    """The two forms of the derivatives, on a 4-6-3 network with 32 observations."""
    draw = Random(1)
    inputs = [[round(draw.gauss(0, 1), 2) for _ in range(4)] for _ in range(32)]
    targets = [[int(k == row.index(max(row[:3]))) for k in range(3)] for row in inputs]
    spec = write_spec(
        folder / "retraining.toml",
        data={"inputs": inputs, "targets": targets},
        network={"hidden": [6], "activation": "tanh"},
        training={"iterations": 200},
    )
    each, summed = _waits(
        *(xlnet.build(spec, folder / f"{f}.xlsx", derivatives=f).path for f in ("each", "summed"))
    )
    yield Figure(
        "retraining: `summed` as fast as `each`", each.retraining / summed.retraining, at_least=2
    )
    yield Figure(
        "`show_iteration` as fast as retraining", summed.retraining / summed.rewinding, at_least=5
    )


def opening(folder: Path) -> Iterator[Figure]:
    """Every lesson."""
    for name, _ in lessons():
        built = xlnet.build(name, folder / f"{name}.xlsx")
        (waits,) = _waits(built.path)
        yield Figure(f"{name} ({built.formulas:,} formulas): open", waits.opening, "s")
        yield Figure(f"{name}: retrain", waits.retraining, "s")
        yield Figure(f"{name}: rewind", waits.rewinding, "s")


def _waits(*paths: Path) -> list[Waits]:
    """The quickest of several edits, made in turns so that a busy moment hits all alike.

    Each workbook has a LibreOffice of its own, since a later one in a process is a fifth slower.
    """
    with ExitStack() as stack:
        books, openings = [], []
        for path in paths:
            office, start = stack.enter_context(Office()), time.perf_counter()
            books.append(stack.enter_context(office.open(path)))
            openings.append(time.perf_counter() - start)

        def quickest(name: str, change: Callable[[float], float]) -> Iterator[float]:
            rounds = [[_edit(book, name, change) for book in books] for _ in range(_EDITS)]
            return map(min, zip(*rounds, strict=True))

        retrainings = quickest("learning_rate", lambda rate: rate * 0.95)
        rewindings = quickest("show_iteration", lambda shown: shown - 1)
    return [Waits(*each) for each in zip(openings, retrainings, rewindings, strict=True)]


def _edit(book: Book, name: str, change: Callable[[float], float]) -> float:
    ((value,),), start = book.get(name), time.perf_counter()
    book.set(name, change(value))
    book.get("Dashboard!A1:BZ70")  # LibreOffice works out what is looked at
    return time.perf_counter() - start
