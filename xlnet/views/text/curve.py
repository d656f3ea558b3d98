"""The held-out loss at a few iterations. Each costs a pass of its lines through the network."""

from typing import NamedTuple

from xlnet.calc import Ref
from xlnet.calc.functions import larger, total
from xlnet.study.observations import Part
from xlnet.views.draft import Draft
from xlnet.views.look import DATA, ERROR, PARAMETERS, WHOLE, add_title
from xlnet.views.table import BODY, Table
from xlnet.views.tabs import Chapter
from xlnet.views.text.predictions import FEWEST_LINES, cells_per_line
from xlnet.views.tiles import Tiles

_FORMULAS = 90_000
_FEWEST_POINTS, _USUAL_POINTS, _MOST_POINTS = 3, 6, 11


class HeldOutCurve(NamedTuple):
    iterations: Ref
    losses: Ref
    lines: int  # the first so many


def add(study: Draft, part: Part) -> HeldOutCurve:
    model, run, steps = study.model, study.run, study.network.inputs
    last, passes = run.spec.training.iterations, _FORMULAS // cells_per_line(study)
    rows = part.rows.shortened(min(part.rows.size, max(FEWEST_LINES, passes // _USUAL_POINTS)))
    count = min(max(_FEWEST_POINTS, passes // rows.size), _MOST_POINTS, last + 1)
    iterations = run.checkpoints(count)
    (points,) = iterations.axes
    parameters = run.parameters_at(iterations)
    inputs, targets = (each.at(part.rows, rows) for each in (part.inputs, part.targets))
    trace = study.trace(parameters, inputs, rows)
    tokens = larger(total((targets > 0) * 1, rows, steps), 1)
    losses = model.define("held-out loss", total(trace.compare(targets), rows) / tokens)

    sheet = study.book.add_sheet("Curves", DATA.dark)
    add_title(sheet, "Checkpoints", "The held-out curve is worked out at these iterations only.")
    table = Table(sheet, [BODY + points])
    table.add("Iteration", DATA, iterations, style=WHOLE)
    table.add("Held-out loss", ERROR, losses, note=f"on the first {rows.size} lines")
    table.add("Parameters", PARAMETERS, parameters)

    purpose = "the workings of the held-out curve."
    sheet = study.add_tab("Checkpoints", DATA.dark, Chapter.WORKINGS, purpose)
    add_title(sheet, sheet.name, "Held-out lines through the network, for the Dashboard's curve.")
    sheet.period = band = steps.size + 1
    tiles = Tiles(sheet, study.network, [BODY + (points * rows.size + rows) * band])
    tiles.add("Iteration", DATA, model.define("iteration", iterations, rows), style=WHOLE)
    for step in trace.steps:
        tiles.add_step_tile(step)
    sheet.frozen = (BODY, 1)
    return HeldOutCurve(iterations, losses, rows.size)
