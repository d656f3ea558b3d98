"""The script in which IronCalc runs, for `process.ask`. It imports little, to start at once."""

import marshal
import os
import sys
from array import array
from functools import partial

import ironcalc

SheetValues = tuple[bytes, dict[tuple[int, int], str], set[tuple[int, int]]]


def read_sheet(model: ironcalc.Model, sheet: int, rows: int, columns: int) -> SheetValues:
    """The fields of a Grid, with the numbers as bytes."""
    numbers = array("d")
    texts, errors = {}, set()
    nan = float("nan")
    for row in range(rows):
        values = list(map(partial(model.get_cell_value, sheet, row + 1), range(1, columns + 1)))
        kinds = set(map(type, values))
        if str in kinds or bool in kinds:
            for column, value in enumerate(values):
                if isinstance(value, bool):
                    texts[row, column] = str(value).upper()
                elif isinstance(value, str) and value:
                    texts[row, column] = value
                    kind = model.get_cell_type(sheet, row + 1, column + 1)
                    if kind == ironcalc.CellType.ErrorValue:
                        errors.add((row, column))
        numbers.fromlist([value if type(value) is float else nan for value in values])
    return numbers.tobytes(), texts, errors


def main(message: str) -> None:
    with open(message, "rb") as request:  # noqa: PTH123 (pathlib is slow to import)
        path, extents = marshal.load(request)
    folder, name = os.path.split(path)
    os.chdir(folder)  # IronCalc takes only paths that are valid Unicode
    model = ironcalc.load_from_xlsx(name)
    model.evaluate()
    index = {sheet["name"]: i for i, sheet in enumerate(model.get_worksheets_properties())}
    sheets = {name: read_sheet(model, index[name], *extent) for name, extent in extents.items()}
    with open(message, "wb") as reply:  # noqa: PTH123
        marshal.dump(sheets, reply)
    os._exit(0)  # freeing the model cell by cell would only waste time


if __name__ == "__main__":
    main(sys.argv[1])
