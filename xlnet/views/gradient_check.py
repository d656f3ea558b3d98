"""The Gradient check sheet: each derivative beside a finite difference, and the nudged networks."""

from xlnet.calc import Axis, Expr, Ref
from xlnet.calc.functions import absolute, joined, larger, or_text, total, where
from xlnet.calc.simplifying import added
from xlnet.nn.losses import PENALTIES
from xlnet.sheet import SCIENTIFIC, Accepts, Highlight, Style, decimals
from xlnet.views.batch import shown_moment
from xlnet.views.draft import Draft, require_slopes
from xlnet.views.look import (
    BACKWARD,
    DATA,
    EDITABLE,
    ERROR,
    FORWARD,
    PARAMETERS,
    QUIET,
    WHOLE,
    add_title,
)
from xlnet.views.predictions import Predictions
from xlnet.views.table import BODY, HEADER_ROWS, TOP, Table
from xlnet.views.tabs import Chapter

_AGREEMENT = 1e-6  # of the derivative or the cost, where those exceed 1
_PASS, _FAIL = "✓ agrees", "✗ differs"
_SIDES = Axis("side", 2)


def add(study: Draft, _: Predictions) -> None:
    require_slopes(study)
    model, book, axis = study.model, study.book, study.network.parameters
    sheet = study.add_tab(
        "Gradient check",
        BACKWARD.dark,
        Chapter.CHECKS,
        "each derivative beside a finite difference.",
    )
    add_title(
        sheet,
        "Is the gradient right?",
        "Nudge one parameter up and down by h, and see how the cost C changes. That needs no "
        "calculus, so it checks the Training sheet at the shown iteration.",
    )
    nudge = book.names["nudge"] = model.given("nudge h", 1e-5)
    sheet.write(TOP, 0, "Nudge h", Style(bold=True))
    accepts = Accepts("Type a small number, from 1E-12 to 1.", 1e-12, 1)
    sheet.place(nudge, TOP, 1, EDITABLE.but(number=SCIENTIFIC), accepts=accepts)

    costs = _nudged_costs(study, nudge)
    up, down = (model.define("nudged cost", costs.at(_SIDES, k)) for k in range(2))
    top = TOP + 2
    table = Table(sheet, [top + HEADER_ROWS + axis], top=top)
    precise, names = decimals(8), model.given("name", study.network.parameter_names, axis)
    table.add("Name", DATA, names, style=DATA.cell.but(number="General", align="left", bold=True))
    table.add("Value θ", PARAMETERS, model.define("parameter", study.shown), width=90)
    for title, cost, note in ("Nudged up", up, "C(θ + h)"), ("Nudged down", down, "C(θ − h)"):
        table.add(
            title, ERROR, cost, note=note, style=ERROR.cell.but(number=decimals(12)), width=120
        )
    change, note = up - down, "(up − down) / 2h"
    if penalty := _change_of_penalty(study, nudge):
        table.add(
            "Penalty", ERROR, penalty, note="its change", style=ERROR.cell.but(number=SCIENTIFIC)
        )
        change, note = change + penalty, "(up − down + penalty) / 2h"
    estimate = model.define("finite difference", change / (2 * nudge))
    derivative = model.define("derivative", study.shown_gradient)
    gap = model.define("difference", absolute(estimate - derivative))
    allowed = _AGREEMENT * larger(1, larger(absolute(derivative), up))
    marks = model.define(
        "pass mark", or_text(where(gap <= allowed, _PASS, _FAIL), _FAIL), is_text=True
    )
    style = BACKWARD.cell.but(number=precise)
    table.add("Finite difference", BACKWARD, estimate, note=note, style=style, width=140)
    table.add(
        "Backpropagation", BACKWARD, derivative, note="∂C/∂θ, from Training", style=style, width=140
    )
    table.add("Gap", DATA, gap, style=DATA.cell.but(number=SCIENTIFIC), width=90)
    good = Style(bold=True, colour=FORWARD.dark, fill=FORWARD.light, align="center")
    table.add("Check", DATA, marks, note="within a millionth", style=good, width=120)
    sheet.format(marks, Highlight(marks.equals(_FAIL), fill=ERROR.dark, colour="FFFFFF"))

    passed = total(marks.equals(_PASS) * 1, axis)
    summary = model.define(
        "summary", joined(passed, f" of {axis.size} derivatives agree."), is_text=True
    )
    sheet.place(summary, TOP, 3, Style(size=12, bold=True, align="left"), (1, 3))
    book.names |= {"gradient_check": summary, "finite_differences": estimate}
    limits = "A right derivative can differ if h is far too large or small, or the cost has a kink."
    sheet.write(top + HEADER_ROWS + axis.size + 1, 0, limits, QUIET)
    sheet.one_page, sheet.frozen = True, (top + HEADER_ROWS, 0)


def _nudged_costs(study: Draft, nudge: Ref) -> Ref:
    """The batch's cost with each parameter in turn moved to each side."""
    model, run, axis = study.model, study.run, study.network.parameters
    moment, observations = shown_moment(study), run.batch.observations
    sheet = study.book.add_sheet("Nudged", DATA.dark)
    add_title(
        sheet, "Nudged networks", "In each row one parameter is moved, and the batch runs forward."
    )
    moved = model.labelled_axis("nudged parameter", study.network.parameter_names)
    which = model.given(
        "number of the nudged parameter", [[k + 1] for k in range(axis.size)], moved, _SIDES
    )
    by = model.declare("nudge", moved, _SIDES)
    for side, amount in enumerate([nudge, -nudge]):
        model.assign(by.at(_SIDES, side), amount)
    numbers = model.numbering(axis)
    parameters = model.define(
        "parameter", study.shown + where(which.equals(numbers), by, 0), moved, _SIDES
    )
    trace = study.trace(
        model.known_as(parameters, study.network.parameter_symbol()),
        moment.inputs,
        observations,
        {"error"},
        moment.trace.claim.masks,
    )
    trace.compare(moment.targets)
    costs = trace.cost(run.divisor_at(moment.iteration))

    rows = BODY + 1 + _SIDES * moved.size + moved
    table = Table(sheet, [rows], across=observations, summed=[observations])
    table.add("Nudged", DATA, which, note="its number", style=WHOLE)
    table.add("By", DATA, by, style=DATA.cell.but(number=SCIENTIFIC))
    columns = table.add(
        "Parameters", PARAMETERS, parameters, style=PARAMETERS.cell.but(number=decimals(6))
    )
    sheet.place(numbers, BODY, columns, WHOLE.but(fill=PARAMETERS.mid))
    table.add("Cost", ERROR, costs, style=ERROR.cell.but(number=decimals(8)), width=90)
    table.add_traces(trace)
    sheet.frozen = (BODY + 1, 2)
    return costs.at(moved, axis)


def _change_of_penalty(study: Draft, nudge: Ref) -> Ref | None:
    settings = study.run.learning.settings
    penalties = [
        (settings[name], each.value) for name, each in PENALTIES.items() if name in settings
    ]
    if not penalties:
        return None
    change = study.model.declare("change of the penalty", study.network.parameters)
    for parameter in study.network.tensors:
        weight = parameter.of(study.shown)
        parts: list[Expr] = [
            strength * (value(weight + nudge) - value(weight - nudge))
            for strength, value in penalties
        ]
        study.model.assign(parameter.of(change), added(parts) if parameter.is_penalised else 0)
    return change
