"""All the other commands, on small and large inputs, and the same through the Python API."""

import csv
import timeit
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from random import Random

from benchmarks.timing import IMPORTS, XLNET, Figure, best_of

_PREPARATION = ["build regressor", "build regressor --iterations 6300 -o long.xlsx"]
_COMMANDS = [
    "--help",
    "list",
    "build --data rows.csv --target y",
    "build --all",
    "verify output/regressor.xlsx",
    "verify output/regressor.xlsx --engine libreoffice",
    "animate classifier -o film.gif",
    "animate long.xlsx -o film.gif",
    "export output/regressor.xlsx -o weights.json",
    "export long.xlsx -o weights.json",
    "pdf output/regressor.xlsx -o handout.pdf",
    "pdf long.xlsx -o handout.pdf",
]
_CALLS = [
    'build("regressor")',
    'build("regressor", "long.xlsx", iterations=6300)',
    'build(data="rows.csv", target="y")',
    'verify("output/regressor.xlsx")',
    'verify("long.xlsx")',
    'animate("classifier", "film.gif")',
    'animate("long.xlsx", "film.gif")',
    'export("output/regressor.xlsx", "weights.json")',
    'export("long.xlsx", "weights.json")',
    'pdf("output/regressor.xlsx", "handout.pdf")',
    'pdf("long.xlsx", "handout.pdf")',
]


def commands(folder: Path) -> Iterator[Figure]:
    """rows.csv has 50,000 rows of 8 features, and long.xlsx a million formulas."""
    draw = Random(1)
    with (folder / "rows.csv").open("w", newline="") as file:
        rows = ([round(draw.gauss(0, 1), 3) for _ in range(8)] for _ in range(50_000))
        csv.writer(file).writerows([[*"abcdefgh", "y"], *([*r, r[0] * r[1] + r[2]] for r in rows)])
    best_of(1, folder, *([*XLNET, *line.split()] for line in _PREPARATION))
    imports, *costs = best_of(3, folder, IMPORTS, *([*XLNET, *line.split()] for line in _COMMANDS))
    seconds = {line: cost.seconds for line, cost in zip(_COMMANDS, costs, strict=True)}
    with chdir(folder):
        for call in (f"xlnet.{each}" for each in _CALLS):
            times = timeit.repeat(call, "import gc, xlnet; gc.enable()", number=1, repeat=3)
            seconds[call] = min(times)
    for what, took in seconds.items():
        yield Figure(f"`{what}` ({took:.2f} s), against the imports", took / imports.seconds)
