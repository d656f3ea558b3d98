"""The sheet that a workbook opens on. `show_iteration` rewinds all of it, without retraining."""

from collections.abc import Iterable

from msgspec.structs import replace

from xlnet.calc import Expr, Ref
from xlnet.calc.functions import absolute, joined
from xlnet.nn.activations import title_of
from xlnet.nn.losses import LOSSES
from xlnet.nn.optimizers import OPTIMIZERS
from xlnet.sheet import Chart, Highlight, Sheet, Style
from xlnet.study.run import Run
from xlnet.study.switchboard import Switchboard
from xlnet.views import curves
from xlnet.views.charts import parameter_chart
from xlnet.views.dashboard import controls, fit, images, progress, region, switches, weights
from xlnet.views.dashboard.panel import Pair, Stack
from xlnet.views.draft import Draft
from xlnet.views.look import ERROR, FORWARD, LINE_COLOURS, PARAMETERS, RED, YELLOW, add_title, tint
from xlnet.views.playground import picture, points, recipes
from xlnet.views.predictions import Predictions
from xlnet.views.standing import Standing, standings
from xlnet.views.status import Line, Status
from xlnet.views.table import BODY
from xlnet.views.tabs import Chapter

_STATUS_ROW = 2
# In pixels. The controls and the map end at column Z, after which no column is a narrow square.
_MARGIN, _CONTROLS, _CHARTS = 12, (66, 66, 88, 88), (34,) * 12
_GAP = 26
_NAME_WIDTH = 2  # of a run, before its status
_NETWORK_ROWS = 12
_DEEP = 4  # layers
_BAND = Style(size=11, bold=True, fill=FORWARD.light, indent=1, align="left", shrink=True)


def add(study: Draft, predictions: Predictions, below_data: Ref) -> None:
    sheet = study.add_tab(
        "Dashboard",
        YELLOW,
        Chapter.DASHBOARD,
        "change the learning rate, rewind the training, and see how well it went.",
    )
    sheet.one_page = True  # headings stay: LibreOffice would hide them on every sheet
    has_map, menu = study.data.input_axis.size == 2, None
    if isinstance(study.setup, Switchboard):
        menu = recipes.add(study, study.setup)
        points.add(study, study.setup)
    leads: list[str | Ref] = [f"→ {lead}" for lead in study.leads]
    if menu and menu.advice:
        leads.append(study.model.define("advice", joined("→ ", menu.advice), is_text=True))
    add_title(sheet, study.spec.title, description(study), column=1)
    top = _STATUS_ROW + len(study.runs) + len(leads) + 1
    sheet.heights |= {0: 28, 1: 18} | dict.fromkeys(range(_STATUS_ROW, top), 22) | {top - 1: 6}
    left = Stack.on_new_columns(sheet, _MARGIN, _CONTROLS, top)
    if study.spec.data.image:
        stacks = [images.on_new_columns(sheet, study, _GAP, top)]
    else:
        gap, columns = (0, region.COLUMNS) if has_map else (_GAP, _CHARTS)
        stacks = [Stack.on_new_columns(sheet, gap, columns, top)]
        stacks.append(Stack.on_new_columns(sheet, _GAP, _CHARTS, top))
    band = Stack(sheet, left.left, len(sheet.widths) - left.left, _STATUS_ROW)
    runs = standings(study, predictions)
    checkpoints = [curves.add(study, each) for each in runs]
    status = Status(study)
    verdicts = [status.judge(*each) for each in zip(runs, checkpoints, strict=True)]

    _add_controls(left, study, predictions, runs, menu)
    effect = progress.loss_chart(study, checkpoints, verdicts)
    if study.spec.data.image:
        images.add(
            stacks[0], study, predictions, [effect, progress.gradient_chart(study, checkpoints)]
        )
    else:
        effect = _add_pictures(stacks, study, predictions, runs, checkpoints, effect)

    lines = status.lines(verdicts, below_data)
    _add_bands(band, study, lines, leads)
    _show_effect(study, lines[0].is_warning, effect)
    _keep_large_numbers_readable(sheet)


def _add_pictures(
    stacks: list[Stack],
    study: Draft,
    predictions: Predictions,
    runs: list[Standing],
    checkpoints: list[curves.Curves],
    effect: Chart,
) -> Chart:
    """Returns the chart that shows best what an edit does: the fit, or else `effect`, the loss."""
    (middle, right), sheet, has_map = stacks, stacks[0].sheet, study.data.input_axis.size == 2
    pair = Pair([right] if has_map else [middle, right])
    neurons = sum(study.network.sizes[1:])
    if (switched := study.run.learning.switches) and neurons <= picture.MOST_NEURONS:
        right.chart(picture.network_chart(study, switched), _NETWORK_ROWS)
    pair.chart(effect)
    for chart in study.featured:
        pair.chart(chart)
    if len(study.network.trained_layers) >= _DEEP:
        pair.chart(progress.layers_chart(study, checkpoints))
    if has_map:
        plane = region.add_region(middle, study, predictions)
        region.add_thumbnails(middle, study, plane)
    elif study.network.inputs.size == 1:
        effect, *hidden = fit.curve_charts(study, runs)
        for chart in effect, *hidden:
            pair.chart(chart)
    else:
        fit.add_fit(pair, study, predictions)
    needed = weights.width_needed(study) if study.network.is_dense else 0
    if 0 < needed <= right.width:
        weights.add_weights(pair.shorter, study)
    pair.chart(progress.gradient_chart(study, checkpoints))
    if lines_chart := parameter_chart(study.run):
        pair.chart(replace(lines_chart, title=study.about_first(lines_chart.title)))
    if needed > right.width:
        sheet.widths |= dict.fromkeys(range(right.left, right.left + needed), _CHARTS[0])
        weights.add_weights(Stack(sheet, right.left, needed, right.row), study)
    return effect


def _add_controls(
    stack: Stack,
    study: Draft,
    predictions: Predictions,
    runs: list[Standing],
    menu: recipes.Menu | None,
) -> None:
    if menu and isinstance(study.setup, Switchboard):
        switches.add(stack, study, study.setup, menu)
    else:
        controls.add_settings(stack, study)
    if len(runs) > 1:
        controls.add_comparison(stack, study, runs)
    controls.add_scores(stack, study, predictions)
    if not study.spec.data.image:
        controls.add_own_row(stack, study, predictions)
        controls.add_examples(stack, study, predictions)


def _add_bands(band: Stack, study: Draft, lines: list[Line], leads: list[str | Ref]) -> None:
    """Each run's status, and the way to any sheet that has the lesson's point."""
    sheet, model = band.sheet, study.model
    for k, (run, (words, is_warning)) in enumerate(zip(study.runs, lines, strict=True)):
        line = study.book.names[run.own("status")] = model.define("status", words, is_text=True)
        warns = _flag(sheet, is_warning, band.row, 0)
        if run.name:
            name = _BAND.but(fill=tint(LINE_COLOURS[k]))
            band.line((_NAME_WIDTH, run.name, name), (band.width - _NAME_WIDTH, line, _BAND))
        else:
            band.line((band.width, line, _BAND))
        sheet.format(line, Highlight(warns, fill=ERROR.dark, colour="FFFFFF"))
    for lead in leads:
        band.line((band.width, lead, _BAND.but(fill=PARAMETERS.light, bold=False)))


def _show_effect(study: Draft, is_warning: Ref, chart: Chart) -> None:
    """On the other sheets to type on, where the Dashboard is out of sight."""
    for sheet in study.book.sheets:
        if sheet.name in ("Data", "Points", "Parameters"):
            line = study.model.define("status", study.book.names["status"], is_text=True)
            sheet.place(line, 0, 3, Style(bold=True, align="left", colour=FORWARD.dark))
            sheet.format(line, Highlight(_flag(sheet, is_warning, 0, 2), colour=RED))
        if sheet.name == "Data":
            sheet.draw(chart, BODY, sheet.used[1] + 1, (20, 8))


def _flag(sheet: Sheet, is_warning: Ref, row: int, column: int) -> Expr:
    """An unseen copy, as a conditional format may only look at its own sheet in Excel 2007."""
    flag = sheet.book.model.define("is the status a warning?", is_warning)
    sheet.place(flag, row, column, Style(number=";;;"))
    return flag.equals(1)


def _keep_large_numbers_readable(sheet: Sheet) -> None:
    """When training blows up, a fixed number of decimals would show ####."""
    book = sheet.book
    for quantity, place in book.places.items():
        if place.sheet == sheet.name and book.styles[quantity].number not in ("General", ";;;"):
            ref = book.model.equations.whole(quantity)
            sheet.format(ref, Highlight(absolute(ref) >= 1e6, is_scientific=True))


def description(study: Draft) -> str:
    """The network and its training in a line. It leaves out what differs between runs."""

    def common(phrases: Iterable[str]) -> str:
        first, *others = set(phrases)
        return "" if others else first

    training, shape = study.spec.training, "-".join(map(str, study.network.sizes))
    hidden = common(map(_hidden_neurons, study.runs))
    optimizer = common(f" by {OPTIMIZERS[r.spec.training.optimizer].title}" for r in study.runs)
    batches = common(
        f" in batches of {run.batch.observations.size}" if run.batch.row_numbers else ""
        for run in study.runs
    )
    output = f"{title_of(study.spec.network.output)} output"
    network = f"A {shape} network ({hidden}{output})"
    if not study.network.is_dense:
        titles = (layer.title.rstrip(" 0123456789") for layer in study.network.layers[:-1])
        network = f"A network ({', '.join([*dict.fromkeys(titles), output])})"
    learns = f"lowers its {LOSSES[training.loss].title}{optimizer}"
    if study.spec.network.output == "step" and training.optimizer == "sgd":
        learns = "learns by the perceptron rule"
    return f"{network} {learns}{batches}. New here? The Start sheet says what to try."


def _hidden_neurons(run: Run) -> str:
    if run.learning.switches:
        return "with switches for its inputs and hidden neurons, "
    titles = dict.fromkeys(map(title_of, run.spec.network.activations[:-1]))
    return f"{' and '.join(titles)} hidden neurons, " if titles else ""
