"""The Data sheet, which the user edits, and Prepared, which splits and scales it."""

from collections.abc import Sequence

import numpy as np

from xlnet.calc import Expr, Ref
from xlnet.nn.scaling import Scaling
from xlnet.sheet import Accepts, Sheet, Style
from xlnet.study.observations import Observations
from xlnet.views.draft import Draft
from xlnet.views.look import ANY_NUMBER, DATA, EDITABLE, PLAIN, WHOLE, YELLOW, add_title
from xlnet.views.table import BODY, Table
from xlnet.views.tabs import Chapter

_SCALES = {
    "standard": "centre: the mean; spread: the standard deviation",
    "minmax": "centre: the smallest value; spread: the range",
}


def add(study: Draft) -> Ref:
    """Returns the empty cells under the data, where nothing may be pasted."""
    book, data = study.book, study.data
    sheet = study.add_tab("Data", YELLOW, Chapter.DATA, "the observations, for you to change.")
    count = data.rows.size
    style, explanation = (
        EDITABLE,
        (
            f"Change any yellow cell, and everything retrains. The workbook uses exactly {count:,} "
            "rows: for more or fewer, build another with xlnet build --data FILE --target COLUMN."
        ),
    )
    if data.inputs.quantity not in study.model.givens:
        style, sheet.tab_colour = PLAIN, DATA.dark
        explanation = (
            "These formulas follow the Dashboard's data set. Your own points go on Points."
        )
    add_title(sheet, "Data", explanation)
    table = Table(sheet, [BODY + data.rows])
    table.add("Row", DATA, study.model.numbering(data.rows), style=WHOLE, width=48)
    is_share = study.spec.network.output != "linear"
    for title, ref, names, columns, accepts in [
        ("Inputs", data.inputs, study.dataset.input_names, study.dataset.input_columns, ANY_NUMBER),
        (
            "Targets",
            data.targets,
            study.dataset.target_names,
            study.dataset.target_columns,
            Accepts("Type a number from 0 to 1.", 0, 1) if is_share else ANY_NUMBER,
        ),
    ]:
        note = (
            "Categories: 1 is yes, 0 is no" if any(column.categories for column in columns) else ""
        )
        table.add(title, DATA, ref, note=note, labels=names, style=style, accepts=accepts)
    if data.row_names:
        labels = study.model.given("name of the row", data.row_names, data.rows)
        table.add("Name", DATA, labels, style=PLAIN.but(align="left", indent=1), width=140)
    below = study.model.given("cell under the data", np.nan, data.input_axis)
    sheet.place(below, BODY + count, 1 + data.input_axis, EDITABLE.but(fill="", edges=""))
    sheet.frozen = (BODY, 1)

    book.names |= {"data_inputs": data.inputs, "data_targets": data.targets}
    for prefix, part in zip(("training", "validation"), data.parts, strict=False):
        book.names |= {f"{prefix}_inputs": part.inputs, f"{prefix}_targets": part.targets}
    if data.training.inputs != data.inputs:
        _add_prepared(
            study.add_tab(
                "Prepared",
                DATA.dark,
                Chapter.RESULTS,
                "the data after splitting and scaling.",
                spare=True,
            ),
            study,
        )
    return below


def stacked_parts(sheet: Sheet, study: Draft, top: int) -> Table:
    """A table with the training rows, the held-out ones below them, and their numbers."""
    parts = study.data.parts
    tops = [top, top + parts[0].rows.size]
    table = Table(sheet, [first + part.rows for first, part in zip(tops, parts, strict=False)])
    if len(parts) > 1:
        sets = [study.model.given("set", part.title, part.rows) for part in parts]
        table.add("Set", DATA, *sets, style=PLAIN.but(align="left"))
    numbers = [study.model.numbering(part.rows) for part in parts]
    table.add("Row", DATA, *numbers, style=WHOLE, width=48)
    sheet.frozen = (top, table.next_column)
    return table


def data_styles(data: Observations) -> list[Style]:
    """Of the network's inputs and targets: as they were typed, unless they are worked out."""
    part = data.training
    pairs = (part.inputs, part.raw_inputs), (part.targets, part.raw_targets)
    return [PLAIN.but(shrink=False) if used == raw else DATA.cell for used, raw in pairs]


def add_copies(
    table: Table, study: Draft, inputs: Sequence[Expr], targets: Sequence[Expr]
) -> tuple[list[Ref], list[Ref]]:
    """Columns that repeat what the network gets, for the formulas beside them to use."""
    data = study.data
    xs = [study.model.define("input", each) for each in inputs]
    ys = [study.model.define("target", each) for each in targets]
    for pair in zip(xs, ys, strict=True):
        data.name_columns(*pair)
    notes = ["scaled" if each else "" for each in (data.input_scaling, data.target_scaling)]
    table.add("Inputs", DATA, *xs, note=notes[0], style=data_styles(data)[0])
    table.add("Targets", DATA, *ys, note=notes[1], style=data_styles(data)[1])
    return xs, ys


def _add_prepared(sheet: Sheet, study: Draft) -> None:
    data, dataset = study.data, study.dataset
    held_out = " Held-out rows only measure the network." if data.held_out else ""
    explanation = f"Training takes the rows in this order.{held_out}"
    add_title(sheet, "The data, as the network gets it", explanation)
    table = stacked_parts(sheet, study, BODY + 2 * bool(data.input_scaling))
    orders = [part.order for part in data.parts if part.order]
    raw_inputs = [part.raw_inputs for part in data.parts]
    raw_targets = [part.raw_targets for part in data.parts]
    if orders:
        table.add("Row on Data", DATA, *orders, style=WHOLE)
        table.add("Inputs", DATA, *raw_inputs, labels=dataset.input_names, style=PLAIN)
        table.add("Targets", DATA, *raw_targets, labels=dataset.target_names, style=PLAIN)
    if data.feature_axis != data.input_axis:
        features, note = [part.features for part in data.parts], "0 where switched off"
        table.add("Features", DATA, *features, note=note, labels=data.feature_names)
    if data.input_scaling:
        for row, name in enumerate(["centre", "spread"], BODY):
            sheet.write(row, 0, name, DATA.label.but(align="left"))
        inputs = [part.inputs for part in data.parts]
        _add_scaled(table, study, "inputs", inputs, data.feature_names, data.input_scaling)
    if data.target_scaling:
        targets = [part.targets for part in data.parts]
        _add_scaled(table, study, "targets", targets, dataset.target_names, data.target_scaling)


def _add_scaled(
    table: Table, study: Draft, role: str, refs: list[Ref], names: list[str], scaling: Scaling
) -> None:
    note = f"(value − centre) / spread;  {_SCALES[study.spec.data.scale]} of the training rows"
    symbols = study.model.symbols[refs[0].quantity].names
    labels = [
        n if n == symbol else f"{symbol}: {n}" for symbol, n in zip(symbols, names, strict=True)
    ]
    columns = table.add(f"Scaled {role}", DATA, *refs, note=note, labels=labels)
    for row, ref in enumerate(scaling, BODY):
        table.sheet.place(ref, row, columns, DATA.cell.but(fill=DATA.mid))
