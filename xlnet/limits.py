"""The sizes past which a workbook is refused, worked out before anything large is made."""

from collections.abc import Iterator
from math import prod

from xlnet.data import Dataset
from xlnet.errors import InputError
from xlnet.sheet import MAX_COLUMNS, MAX_ROWS, Book
from xlnet.sheet.runs import formula_count
from xlnet.spec import Spec
from xlnet.tuning.in_numpy import network_of

MAX_FORMULAS = 20_000_000
MAX_LAYERS = 30
SLOW_FORMULAS = 1_500_000
GOOGLE_CELLS = 10_000_000


def check_network(spec: Spec, dataset: Dataset) -> None:
    hidden = spec.network.hidden_layers
    if len(hidden) > MAX_LAYERS:
        raise InputError(
            f"{len(hidden):,} hidden layers are over the limit of {MAX_LAYERS}. Lower --hidden."
        )
    count = network_of(spec, dataset).parameters.size
    if 2 * count > MAX_COLUMNS:
        raise InputError(
            f"The network is too large for a sheet: its {count:,} parameters and their gradients "
            f"need more than the {MAX_COLUMNS:,} columns there are. Lower --hidden, or choose "
            "fewer --features."
        )


def check_book(book: Book) -> None:
    formulas = formula_count(book.model.equations)
    if formulas > MAX_FORMULAS:
        on_training = formula_count(book.model.equations, _on(book, "Training"))
        advice = (
            "--iterations or --batch-size" if 2 * on_training > formulas else "the number of rows"
        )
        raise InputError(
            f"The workbook would have {formulas:,} formulas, and the limit is {MAX_FORMULAS:,}. "
            f"Lower {advice}, or --hidden."
        )
    for sheet in book.sheets:
        rows, columns = sheet.used
        if rows > MAX_ROWS or columns > MAX_COLUMNS:
            raise InputError(
                f"The sheet {sheet.name} would need {rows:,} rows and {columns:,} columns, and a "
                f"sheet has {MAX_ROWS:,} and {MAX_COLUMNS:,}. Lower "
                + ("--iterations or --batch-size." if rows > MAX_ROWS else "--hidden.")
            )


def size_warnings(book: Book) -> Iterator[str]:
    formulas = formula_count(book.model.equations)
    if formulas > SLOW_FORMULAS:
        yield "With this many formulas it will be slow to open and to retrain. Lower --iterations."
    # Google Sheets counts empty cells too.
    if sum(prod(sheet.used) for sheet in book.sheets) > GOOGLE_CELLS:
        yield f"It is too large for Google Sheets, which takes {GOOGLE_CELLS:,} cells."


def _on(book: Book, prefix: str) -> set[int]:
    return {quantity for quantity, place in book.places.items() if place.sheet.startswith(prefix)}
