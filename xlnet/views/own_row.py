"""The sheet that takes the observation typed on the dashboard through the network."""

from typing import NamedTuple

from xlnet.calc import Axis, Ref
from xlnet.calc.functions import where
from xlnet.data import Column
from xlnet.nn.trace import Trace
from xlnet.sheet import Accepts
from xlnet.views.draft import Draft
from xlnet.views.look import ANY_NUMBER, DATA, PLAIN, add_title
from xlnet.views.table import BODY, Table


class Field(NamedTuple):
    name: str
    cell: Ref
    accepts: Accepts


class OwnRow(NamedTuple):
    fields: list[Field]  # for the dashboard to place
    trace: Trace


def add(study: Draft) -> OwnRow:
    model, data, axis = study.model, study.data, study.data.input_axis
    sheet = study.book.add_sheet("Own row", DATA.dark)
    add_title(sheet, "Your own observation", "From the Dashboard's cells, through the network.")
    raw = model.declare("input of your own observation", axis)
    lists: list[tuple[str, Ref]] = []
    fields, first = [], 0
    for column in study.dataset.input_columns:
        example = study.dataset.inputs[0, first : first + len(column.headers)].tolist()
        meaning = f"your own {column.name}"
        if not column.categories:
            fields.append(Field(column.name, model.given(meaning, example[0]), ANY_NUMBER))
            model.assign(raw.at(axis, first), fields[-1].cell)
        else:
            name = f"choices_{len(lists) + 1}"
            places = Axis(f"choice of input {first + 1}", len(column.categories))
            choices = study.book.names[name] = model.given("choice", column.categories, places)
            lists.append((column.name, choices))
            cell = model.given(meaning, _category(column, example))
            fields.append(Field(column.name, cell, Accepts("Choose from the list.", options=name)))
            encoded = places.shortened(len(column.headers))
            own = choices.at(places, encoded + (places.size - encoded.size))
            model.assign(raw.at(axis, first + encoded), where(cell.equals(own), 1, 0))
        first += len(column.headers)

    table = Table(sheet, [BODY])
    plain = PLAIN
    table.add("Inputs", DATA, raw, labels=study.dataset.input_names, style=plain)
    inputs = data.for_network(raw)
    if inputs != raw:
        table.add("For the network", DATA, inputs, note="like the training rows")
    trace = study.trace(study.shown, inputs, None)
    table.add_traces(trace)
    table.skip()
    for title, choices in lists:
        listing = Table(sheet, [BODY + choices.axes[0]], table.next_column)
        listing.add("Choices", DATA, choices, labels=[title], style=plain, width=130)
        table.next_column += 1
    return OwnRow(fields, trace)


def _category(column: Column, encoded: list[float]) -> str:
    return column.encoded_categories[encoded.index(1)] if 1 in encoded else column.categories[0]
