"""Building against other writers, and verifying against the engine alone."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import rivals
from benchmarks.cells import dump_cells
from benchmarks.timing import IMPORTS, XLNET, Figure, best_of
from tests.real_tables import write_table

CORE_LESSONS = ("regressor", "classifier", "xor", "one-step", "customers")
# Each about a million formulas: the lesson, or none for the table, and its iterations.
SHAPES = {"long": ("regressor", 6300), "wide": (None, 380), "blocks": ("customers", 2050)}
_IRONCALC_ALONE = """
import sys, threading, ironcalc
threading.stack_size(1 << 30)
threading.Thread(target=lambda: ironcalc.load_from_xlsx(sys.argv[1]).evaluate()).start()
"""


def million(folder: Path) -> Iterator[Figure]:
    """The three shapes at a million formulas."""
    for shape in SHAPES:
        yield from _against_rivals(folder, shape, 1)
        verify, engine = best_of(
            3,
            folder,
            [*XLNET, "verify", "1.xlsx"],
            [sys.executable, "-c", _IRONCALC_ALONE, "1.xlsx"],
        )
        yield Figure(
            f"{shape}: verify, against IronCalc alone", verify.seconds / engine.seconds, at_most=1.5
        )


def ten_million(folder: Path) -> Iterator[Figure]:
    """The same at ten times the size. It takes over ten minutes."""
    for shape in SHAPES:
        yield from _against_rivals(folder, shape, 10)
        small, large = best_of(2, folder, _build(folder, shape, 1), _build(folder, shape, 10))
        yield Figure(f"{shape} × 10: time, against × 1", large.seconds / small.seconds, at_most=11)


def lessons(folder: Path) -> Iterator[Figure]:
    """Building each core lesson."""
    builds = [[*XLNET, "build", name] for name in CORE_LESSONS]
    imports, *costs = best_of(9, folder, IMPORTS, *builds)
    for name, cost in zip(CORE_LESSONS, costs, strict=True):
        yield Figure(
            f"build {name}, against the imports", cost.seconds / imports.seconds, at_most=2
        )


def _against_rivals(folder: Path, shape: str, times: int) -> Iterator[Figure]:
    source, settings = _request(folder, shape, times)
    dump_cells(source, settings, folder / "cells")
    slow, *fast = (
        [sys.executable, rivals.__file__, name, "cells", "rival.xlsx"] for name in rivals.WRITERS
    )
    ours, *wolfxl = best_of(9 if times == 1 else 2, folder, _build(folder, shape, times), *fast)
    (xlsxwriter,) = best_of(2 if times == 1 else 1, folder, slow)
    name = shape if times == 1 else f"{shape} × {times}"
    yield Figure(f"{name}: build", ours.seconds, "s")
    yield Figure(f"{name}: as fast as XlsxWriter", xlsxwriter.seconds / ours.seconds, at_least=10)
    yield Figure(f"{name}: as fast as wolfxl", min(wolfxl).seconds / ours.seconds, at_least=2)
    yield Figure(f"{name}: peak memory", ours.megabytes, "MB", at_most=150 if times == 1 else 500)


def _request(folder: Path, shape: str, times: int) -> tuple[str | None, dict[str, object]]:
    lesson, iterations = SHAPES[shape]
    settings: dict[str, object] = {"iterations": iterations * times}
    if not lesson:
        table, target = write_table("breast_cancer", folder)
        settings |= {"file": str(table), "target": target}
    return lesson, settings


def _build(folder: Path, shape: str, times: int) -> list[object]:
    source, settings = _request(folder, shape, times)
    options = [f"--{'data' if key == 'file' else key}={value}" for key, value in settings.items()]
    return [*XLNET, "build", *filter(None, [source]), *options, "-o", f"{times}.xlsx"]
