"""The Predictions sheet: the network at the shown iteration, on every row, and its scores."""

from typing import NamedTuple

from xlnet.calc import Axis, Expr, Ref
from xlnet.calc.functions import total, where
from xlnet.nn import scores
from xlnet.nn.trace import Trace
from xlnet.study.observations import Part
from xlnet.study.run import Run
from xlnet.views import own_row
from xlnet.views.draft import Draft
from xlnet.views.look import BACKWARD, DATA, ERROR, FORWARD, PARAMETERS, PLAIN, WHOLE, add_title
from xlnet.views.prepared import add_copies, stacked_parts
from xlnet.views.table import BODY, Table
from xlnet.views.tabs import Chapter

_SMALL = 1000  # cells of data; up to here the sheet repeats them, and shows the net inputs


class Scored(NamedTuple):
    """The training rows or the held-out ones, at the shown iteration."""

    part: Part
    trace: Trace
    answer: Ref  # in the user's units, or a class's number
    truth: Ref  # the same from the data
    loss: Expr  # on the scale of the training cost
    score: Expr
    baseline: Expr  # the score of always guessing the training rows' mean or commonest class


class Predictions(NamedTuple):
    parts: list[Scored]
    class_names: Ref | None
    own: own_row.OwnRow
    guess: Ref  # the mean of each target, as the network gets them


def add(study: Draft) -> Predictions:
    model, data, outputs = study.model, study.data, study.network.outputs
    sheet = study.add_tab(
        "Predictions",
        FORWARD.dark,
        Chapter.RESULTS,
        "every row through the network, at the shown iteration.",
        spare=True,
    )
    explanation = "Every row, from left to right through the network at the Dashboard's iteration."
    add_title(sheet, "Predictions", explanation)
    table = stacked_parts(sheet, study, BODY)
    if data.training.order:
        rows = [model.given("row of the data", data.row_labels(p), p.rows) for p in data.parts]
        table.add("Row on Data", DATA, *rows, style=PLAIN)
    inputs, targets = [part.inputs for part in data.parts], [part.targets for part in data.parts]
    kept = {"exponential", "error"}
    if data.rows.size * (study.network.inputs.size + outputs.size) <= _SMALL:
        inputs, targets = add_copies(table, study, inputs, targets)
        kept.add("net_input")
    traces = []
    for part, x, y in zip(data.parts, inputs, targets, strict=True):
        traces.append(study.trace(study.shown, x, part.rows, kept))
        traces[-1].compare(y)
    table.add_traces(*traces)
    study.book.names["predictions"] = traces[0].outputs
    pairs = list(zip(traces, data.parts, strict=True))

    answers, truths = [trace.outputs for trace in traces], [part.raw_targets for part in data.parts]
    class_names = None
    if study.dataset.task == "regression":
        if data.target_scaling:
            answers = [model.define("prediction", data.in_units(each)) for each in answers]
            note = "ŷ·spread + centre: back in the units of the data"
            table.add("Prediction", FORWARD, *answers, note=note)
            truths = [model.define("actual value", each) for each in truths]
            table.add("Actual", DATA, *truths, style=PLAIN)
        fits = [
            scores.regression_score(study.metric, trace.ref("error"), part.targets, part.rows)
            for trace, part in pairs
        ]
        found = [scores.mean(fit, outputs) for fit in fits]
    else:
        rights: list[Expr]
        if study.dataset.classes:
            answers, truths, class_names = _add_classes(table, study, answers, truths)
            rights = [where(a.equals(b), 1, 0) for a, b in zip(answers, truths, strict=True)]
        else:
            rights = [
                scores.share_right(*each, outputs) for each in zip(answers, truths, strict=True)
            ]
        marks = [model.define("right or wrong", right) for right in rights]
        table.add("Right?", ERROR, *marks, note="1: yes", style=ERROR.cell.but(number="General"))
        found = [scores.mean(mark, part.rows) for mark, part in zip(marks, data.parts, strict=True)]
    add_in_a_row(table, study.shown)
    guess, baselines = _add_one_guess(table, study, truths)
    if class_names:
        _place_classes(table, study, class_names)

    parts = [
        Scored(part, trace, answer, truth, batch_loss(study, trace.ref("loss"), part.rows), *rest)
        for (trace, part), answer, truth, *rest in zip(
            pairs, answers, truths, found, baselines, strict=True
        )
    ]
    return Predictions(parts, class_names, own_row.add(study), guess)


def _add_one_guess(table: Table, study: Draft, truths: list[Ref]) -> tuple[Ref, list[Expr]]:
    """Returns the guess, and its score on each part."""
    data, outputs = study.data, study.data.output_axis
    average = study.model.define(
        "mean target", scores.mean(data.training.targets, data.training.rows)
    )
    table.skip()
    row = table.beside(BODY)
    row.add(
        "One guess for all rows",
        DATA,
        average,
        note="the mean of the training rows",
        labels=study.dataset.target_names,
    )
    baselines = []
    for part, truth in zip(data.parts, truths, strict=True):
        if study.dataset.classes:
            is_right = truth.equals(scores.class_number(average, outputs))
            baselines.append(scores.mean(is_right * 1, part.rows))
            continue
        if study.metric == "accuracy":
            fit = scores.mean(truth.equals(where(average > 0.5, 1, 0)) * 1, part.rows)
        else:
            fit = scores.regression_score(
                study.metric, average - part.targets, part.targets, part.rows
            )
        fits = study.model.define("score of one guess", fit)
        row.add(
            f"Its score on the {part.title} rows", ERROR, fits, labels=study.dataset.target_names
        )
        baselines.append(scores.mean(fits, outputs))
    return average, baselines


def add_in_a_row(table: Table, parameters: Ref, gradient: Ref | None = None) -> None:
    """Side by side, like each row's inputs, so that a weighted sum is one SUMPRODUCT."""
    table.skip()
    row = table.beside(BODY)
    row.add("Parameters at the shown iteration", PARAMETERS, parameters)
    if gradient:
        row.add("Their gradient", BACKWARD, gradient)


def batch_loss(study: Draft, losses: Expr, rows: Axis, run: Run | None = None) -> Expr:
    """The loss over any rows, on the scale of one batch's cost so that the two compare."""
    if study.spec.training.reduction == "mean":
        return scores.mean(losses, rows)
    batch = (run or study.run).batch
    if rows.size == batch.observations.size:
        return total(losses, rows)
    return scores.mean(losses, rows) * batch.size


def class_axis(study: Draft, name: str) -> Axis:
    return scores.numbered_classes(study.model, name, study.dataset.classes, study.network.outputs)


def class_labels(study: Draft) -> list[str]:
    """A bare 0 or 1 says nothing without its column's name."""
    dataset = study.dataset
    is_bare = not dataset.target_columns[0].categories and len(dataset.target_names) == 1
    column = "column " * dataset.codebook.is_numbered + dataset.target_names[0]
    return [f"{column} = {name}" if is_bare else name for name in dataset.classes]


def _add_classes(
    table: Table, study: Draft, outputs: list[Ref], targets: list[Ref]
) -> tuple[list[Ref], list[Ref], Ref]:
    model, axis = study.model, study.network.outputs
    names = model.given("name of the class", study.dataset.classes, class_axis(study, "class"))
    rule = "the largest {}" if axis.size > 1 else "1 if the {} is above ½, else 0"
    numbers = []
    for title, source, hue, tables in [
        ("predicted class", "output", FORWARD, outputs),
        ("actual class", "target", DATA, targets),
    ]:
        numbers.append([model.define(title, scores.class_number(each, axis)) for each in tables])
        style = hue.cell.but(number="0")
        table.add(title.capitalize(), hue, *numbers[-1], note=rule.format(source), style=style)
    return numbers[0], numbers[1], names


def _place_classes(table: Table, study: Draft, names: Ref) -> None:
    (classes,) = names.axes
    table.skip()
    key = table.beside(BODY + classes)
    key.add("Class", DATA, study.model.numbering(classes), style=WHOLE)
    key.add("Name", DATA, names, style=PLAIN.but(align="left", indent=1), width=160)
