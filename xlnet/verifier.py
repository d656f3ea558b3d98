"""Recalculates a workbook and checks every computed cell."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from threading import Thread
from typing import Literal, TypeVar

import numpy as np

from xlnet.calc import Const, Values, view
from xlnet.checking.by_equations import by_equations, usable
from xlnet.checking.by_reference import by_reference
from xlnet.checking.comparing import Expectation, Mismatch, in_doubt, mismatches, origins
from xlnet.checking.reading import Built
from xlnet.errors import InputError
from xlnet.nn.descent import is_iterations
from xlnet.sheet import cell_name
from xlnet.sheet.runs import formula_count
from xlnet.xlsx import ironcalc_engine, libreoffice
from xlnet.xlsx.grid import Grid

Engine = Literal["ironcalc", "libreoffice"]
Fault = Literal["recalculated", "stored", "typed"]

_T = TypeVar("_T")
_ENGINES = {"ironcalc": ironcalc_engine.recalculate, "libreoffice": libreoffice.recalculate}
# The sheets' sigmoid stops at 1e-131 and the reference's goes on to 0. Larger factors show that.
_MODERATE = 1e50
_FALSE_ERROR = (
    " The formulas are sound, so this is most likely LibreOffice's false Err:522, saved with the"
    " file. Open it there, press Ctrl+Shift+F9, and save."
)


@dataclass(frozen=True)
class Difference:
    fault: Fault  # the value that is wrong, or "typed" for a value where a formula belongs
    cell: str
    meaning: str
    found: float | str | None
    expected: float | str | None  # None where the training has diverged

    def __str__(self) -> str:
        found = "nothing" if self.found is None else repr(self.found)
        gives = "" if self.expected is None else f" that gives {self.expected!r}"
        fault = {
            "recalculated": f"recalculates to {found}, but should be {self.expected!r}",
            "stored": f"has the stored value {found}, but should be {self.expected!r}",
            "typed": f"holds a typed {found}, where a formula belongs{gives}",
        }
        is_saved_error = self.fault == "stored" and str(self.found).startswith(("#", "Err:"))
        return f"{self.cell} ({self.meaning}) {fault[self.fault]}.{_FALSE_ERROR * is_saved_error}"


@dataclass(frozen=True)
class Verification:
    path: Path
    engine: Engine
    formulas: int
    has_stored_values: bool
    difference: Difference | None  # the first
    notes: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return self.difference is None


def verify(path: str | PathLike[str], engine: Engine = "ironcalc") -> Verification:
    """Check a workbook as it is now, with any inputs that were edited."""
    if engine not in _ENGINES:
        raise InputError(f"There is no engine '{engine}'. Use {' or '.join(_ENGINES)}.")
    built = Built(path)
    manifest = built.manifest
    # The engine is another process, so the stored values are checked while it works.
    reading = _in_background(partial(_check_stored, built))
    grids = _ENGINES[engine](built.file.path, manifest.extents)
    stored, stored_difference = reading.result()

    found = built.values(grids, empty=np.inf)
    built.require_inputs(found, manifest.editable)
    difference = first_difference(built, grids, found, "recalculated") or stored_difference
    results = manifest.outcome
    sheet = manifest.locate(results).sheet
    cells = built.cells(results, {sheet: stored[sheet].resized(*manifest.extents[sheet]).numbers})
    return Verification(
        built.file.path,
        engine,
        formula_count(manifest.equations),
        bool(np.isfinite(cells).any()),
        difference,
        () if difference else tuple(_notes(built, stored, found)),
    )


def _in_background(work: Callable[[], _T]) -> Future[_T]:
    """In a daemon thread: on Ctrl-C, Python would wait for an executor's thread to finish."""
    future: Future[_T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def _check_stored(built: Built) -> tuple[dict[str, Grid], Difference | None]:
    grids = built.stored()
    return grids, first_difference(built, grids, built.values(grids, empty=np.nan), "stored")


def first_difference(
    built: Built,
    grids: Mapping[str, Grid],
    found: Values,
    fault: Fault,
    with_reference: bool = True,
) -> Difference | None:
    """From the workbook's own equations, or else from the reference. NaN in `found` is excused."""
    manifest = built.manifest
    sound = {quantity: usable(array) for quantity, array in found.items()}
    own_check = partial(by_equations, manifest)
    if fault == "recalculated" and (suspects := _typed_over(built, own_check(sound))):
        fault = "typed"
    else:
        own_check = partial(own_check, among=in_doubt(own_check(sound), found))
        suspects = origins(own_check, sound, mismatches(own_check, sound, found))
    if with_reference and not suspects:
        moderate = {quantity: usable(array, _MODERATE) for quantity, array in sound.items()}
        suspects = mismatches(partial(by_reference, manifest.claims), moderate, moderate)
    if not suspects:
        return None
    mismatch = min(suspects, key=_iteration)
    position, expected = mismatch.first()
    sheet, at, meaning = built.describe(mismatch.ref, position)
    grid = grids[sheet].resized(*manifest.extents[sheet])
    value = grid.texts.get(at) if np.isnan(grid.numbers[at]) else float(grid.numbers[at])
    return Difference(fault, f"{sheet}!{cell_name(*at)}", meaning, value, expected)


def _typed_over(built: Built, expectations: Iterator[Expectation]) -> list[Mismatch]:
    manifest, typed = built.manifest, {}
    for sheet, extent in manifest.extents.items():
        typed[sheet] = np.zeros(extent, bool)
        for row, column in built.file.typed(sheet):
            typed[sheet][row : row + 1, column : column + 1] = True
    overwritten = {
        rule.target: cells
        for rule in manifest.equations.rules
        if not isinstance(rule.expr, Const) and (cells := built.cells(rule.target, typed)).any()
        if rule.target.quantity not in manifest.editable
    }
    if not overwritten:
        return []
    return [
        Mismatch(each, overwritten[each.ref]) for each in expectations if each.ref in overwritten
    ]


def _iteration(mismatch: Mismatch) -> int:
    position, _ = mismatch.first()
    cell = zip(mismatch.ref.indices, mismatch.ref.substitute(position).indices, strict=True)
    timed = (at.offset for index, at in cell if any(map(is_iterations, index.axes)))
    return next(timed, -1)


def _notes(built: Built, stored: Mapping[str, Grid], found: Values) -> Iterator[str]:
    manifest = built.manifest
    losses = manifest.names.get("loss_history")
    if losses and (is_blown := np.isnan(usable(view(losses, losses.axes, found)))).any():
        yield (
            f"With these inputs the training diverges at iteration {is_blown.argmax()}, and what "
            "follows from there could not be checked. Lower the learning rate."
        )
    for sheet, (rows, _) in manifest.extents.items():
        if np.isfinite(stored[sheet].numbers[rows:]).any():
            yield f"The rows added to {sheet}, below row {rows}, were not checked."
