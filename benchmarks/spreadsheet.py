"""The wait in LibreOffice: opening, retraining, and the edits that should not retrain."""

import csv
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from random import Random

from sklearn.metrics import accuracy_score, r2_score

import xlnet
from benchmarks.samples import write_table
from benchmarks.timing import XLNET, Figure, best_of, release
from benchmarks.waits import Edit, Opened, opened, quickest, retrain, rewind
from tests.office import Book
from tests.specs import write_spec
from xlnet.lessons import lessons as all_lessons
from xlnet.sheet import column_letters

_TABLES = (500, 30, 2), (1_300, 8, 0), (7_000, 40, 3)  # rows, inputs, classes
_FRESH_ROWS = 5_000
_PASTED_ROWS = 100
_turns = count()


def tables(folder: Path) -> Iterator[Figure]:
    """Each under its own release's defaults. The score is on rows that neither has seen."""
    commands = {"old.xlsx": release(folder), "new.xlsx": XLNET}
    old, new = (folder / name for name in commands)
    for rows, inputs, classes in _TABLES:
        name, table = f"{rows:,} × {inputs}", write_table(folder / "t.csv", rows, inputs, classes)
        options = ["build", "--data", table, "--target", "y", "--force", "-o"]
        best_of(1, folder, *([*command, *options, file] for file, command in commands.items()))
        fresh = write_table(folder / "fresh.csv", _FRESH_ROWS, inputs, classes, draw=1)
        before, now = (_score(each, fresh, classes) for each in (old, new))
        yield Figure(f"{name}: score, against 0.1's", now, "", at_least=round(before, 3))
        size = new.stat().st_size
        what = f"{name}: size ({size / 1e6:.1f} MB), against 0.1"
        yield Figure(what, size / old.stat().st_size, at_most=0.5)
        with opened(old, new) as (earlier, ours):
            what = f"{name}: opening ({ours.opening:.1f} s), against 0.1"
            yield Figure(what, ours.opening / earlier.opening, at_most=0.5)
            before, now = quickest(retrain, earlier, ours)
            yield Figure(
                f"{name}: retraining ({now:.2f} s), against 0.1", now / before, at_most=0.5
            )
            if (rows, inputs, classes) == _TABLES[-1]:
                yield from _small_edits(name, ours, now, _paste, rewind)


def lessons(folder: Path) -> Iterator[Figure]:
    """Every lesson, in turns with the playground of release 0.1."""
    best_of(1, folder, [*release(folder), "build", "playground", "-o", "yardstick.xlsx"])
    large = {"digits": _draw, "gpt": _prompt, "names": _prompt}
    with opened(folder / "yardstick.xlsx") as (yardstick,):
        for name in dict.fromkeys([*large, "playground", *(each.name for each in all_lessons())]):
            with opened(xlnet.build(name, folder / f"{name}.xlsx").path) as (ours,):
                before, now = quickest(retrain, yardstick, ours)
                what = f"{name}: retraining ({now:.2f} s; opening {ours.opening:.1f} s)"
                most = 5 if name in large else 1.5
                yield Figure(f"{what}, against 0.1's playground", now / before, at_most=most)
                if name in large:
                    yield from _small_edits(name, ours, now, large[name], rewind)


def derivatives(folder: Path) -> Iterator[Figure]:
    """Their two forms, on a 4-6-3 network with 32 observations."""
    draw = Random(1)
    inputs = [[round(draw.gauss(0, 1), 2) for _ in range(4)] for _ in range(32)]
    targets = [[int(k == row.index(max(row[:3]))) for k in range(3)] for row in inputs]
    spec = write_spec(
        folder / "retraining.toml",
        data={"inputs": inputs, "targets": targets},
        network={"hidden": [6], "activation": "tanh"},
        training={"iterations": 200},
    )
    built = [xlnet.build(spec, folder / f"{f}.xlsx", derivatives=f) for f in ("each", "summed")]
    with opened(*(each.path for each in built)) as workbooks:
        each, summed = quickest(retrain, *workbooks)
    yield Figure("retraining: `summed` as fast as `each`", each / summed, at_least=2)


def _small_edits(name: str, workbook: Opened, retraining: float, *edits: Edit) -> Iterator[Figure]:
    for edit in edits:
        (wait,) = quickest(edit, workbook)
        what = f"{name}: {edit.__name__.strip('_')} ({wait:.2f} s), against retraining"
        yield Figure(what, wait / retraining, at_most=0.1)


def _score(workbook: Path, table: Path, classes: int) -> float:
    output = table.with_name("predicted.csv")
    xlnet.predict(workbook, table, output, force=True)
    with output.open(encoding="utf-8-sig") as file:
        pairs = [(row["y"], row["prediction"]) for row in csv.DictReader(file)]
    if classes:
        return accuracy_score(*zip(*pairs, strict=True))
    return r2_score(*([float(text) for text in column] for column in zip(*pairs, strict=True)))


def _draw(book: Book) -> None:
    book.set("drawing", [[next(_turns) % 16]])


def _prompt(book: Book) -> None:
    book.set("prompt", "abc"[next(_turns) % 3])


def _paste(book: Book) -> None:
    inputs, top = _TABLES[-1][1], 6 + next(_turns)
    left = book.get("'New rows'!A5:Z5")[0].index("x0")
    rows = f"Data!B{top}:{column_letters(inputs)}{top + _PASTED_ROWS - 1}"
    book.copy(rows, f"'New rows'!{column_letters(left)}6")
    assert book.get("new_predictions")[_PASTED_ROWS - 1][0]
