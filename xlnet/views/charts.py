"""The charts that more than one sheet shows."""

from msgspec.structs import replace

from xlnet.calc import Ref
from xlnet.sheet import Chart, ChartAxis, Series
from xlnet.sheet.chart import Dash, Marker
from xlnet.study.run import Run
from xlnet.views.draft import Draft
from xlnet.views.look import ERROR, INK, LINE_COLOURS, RED

MARKERS: tuple[Marker, ...] = ("circle", "diamond", "triangle", "square")
_DASHES: tuple[Dash, ...] = ("solid", "dash", "sysDot", "dashDot", "lgDash")
_MOST_LINES = 24
_MOST_IN_LEGEND = 13


def line(number: int, name: str, x: Ref, y: Ref, width: float = 1.75) -> Series:
    """The line of that number, from 0, in a set. Neighbours differ in greyscale too."""
    dash = _DASHES[number % len(_DASHES)]
    return Series(name, x, y, LINE_COLOURS[number % len(LINE_COLOURS)], width, dash)


def by_iteration(run: Run, title: str, y: ChartAxis, series: list[Series]) -> Chart:
    x = ChartAxis("Iteration", 0, run.spec.training.iterations)
    return Chart(title, x, y, tuple(series))


def cost_chart(run: Run) -> Chart:
    cost = Series("Cost", run.numbers, run.losses, ERROR.dark)
    return by_iteration(run, "Cost", ChartAxis("Cost", low=0), [cost])


def parameter_chart(run: Run) -> Chart:
    axis, names = run.network.parameters, run.network.parameter_names
    lines = [
        line(k, name, run.numbers, run.history.at(axis, k))
        for k, name in enumerate(names[:_MOST_LINES])
    ]
    if len(lines) > _MOST_IN_LEGEND:
        lines = [replace(each, in_legend=False, dash="solid", width=1) for each in lines]
    title = "Parameters" if len(lines) == len(names) else f"The first {len(lines)} parameters"
    return by_iteration(run, title, ChartAxis("Value"), lines)


def points(number: int, name: str, x: Ref, y: Ref, size: int = 5) -> Series:
    """The markers of that number, from 0, in a set."""
    colour, marker = LINE_COLOURS[number % len(LINE_COLOURS)], MARKERS[number % len(MARKERS)]
    return Series(name, x, y, colour, 0, marker=marker, marker_size=size)


def data_points(study: Draft) -> list[Series]:
    """The first target against the first input."""
    data, series = study.data, []
    size = 7 if data.rows.size <= 60 else 4
    for part in data.parts:
        assert part.raw_inputs
        x, y = part.raw_inputs.at(data.input_axis, 0), part.raw_targets.at(data.output_axis, 0)
        name = part.title.capitalize() if data.held_out else "Data"
        dots = points(0 if part is data.training else 1, name, x, y, size)
        series.append(replace(dots, colour=INK if part is data.training else RED))
    return series
