"""One iteration's batch on a sheet of its own, taken forward and back from given parameters."""

from xlnet.calc import Expr, Pick, Ref
from xlnet.nn.trace import BY_PARAMETERS
from xlnet.views.draft import Draft, Moment
from xlnet.views.look import DATA, WHOLE, add_title
from xlnet.views.prepared import add_copies
from xlnet.views.table import BODY, Table


def shown_moment(study: Draft) -> Moment:
    """Made when a view first asks for it."""
    if study.shown_moment is None:
        study.shown_moment = add(study, "Shown batch", study.show, study.shown)
    return study.shown_moment


def add(study: Draft, name: str, iteration: Expr, parameters: Ref) -> Moment:
    model, run, part = study.model, study.run, study.data.training
    observations = run.batch.observations
    sheet = study.book.add_sheet(name, DATA.dark)
    add_title(sheet, name, "The same steps for every observation of the batch, a row for each.")
    table = Table(sheet, [BODY + observations])
    table.add("Observation", DATA, model.numbering(observations), style=WHOLE)
    tables: list[Expr] = [part.inputs, part.targets]
    if run.batch.row_numbers:
        rows = model.define("training row", run.at(run.batch.row_numbers, iteration))
        table.add("Training row", DATA, rows, style=WHOLE)
        tables = [Pick(each, part.rows, rows) for each in (part.inputs, part.targets)]
    (inputs,), (targets,) = add_copies(table, study, tables[:1], tables[1:])
    kept = {"net_input", "exponential", "error", "delta", BY_PARAMETERS}
    masks = run.masks_at(iteration)
    trace = study.trace(parameters, inputs, observations, kept, masks)
    trace.compare(targets)
    trace.backward()
    table.add_traces(trace)
    sheet.frozen = (BODY, 1)
    return Moment(name, iteration, parameters, inputs, targets, trace)
