"""Which sheets a workbook has, and in which order."""

from collections.abc import Callable

from xlnet.sheet.splitting import split_rules
from xlnet.study.problem import Problem
from xlnet.study.tokens import TextSetup
from xlnet.views import (
    charted,
    code,
    dashboard,
    data,
    diagram,
    forward,
    gradient_check,
    new_rows,
    parameters,
    predictions,
    rearranging,
    settings,
    signs,
    solver,
    start,
    step,
    surface,
    threshold,
    training,
    worth,
)
from xlnet.views.draft import DoesNotFit, Draft
from xlnet.views.look import ORANGE
from xlnet.views.tabs import Chapter, arrange
from xlnet.views.text import dashboard as text_dashboard
from xlnet.views.text import data as text_data
from xlnet.views.text import predictions as text_predictions
from xlnet.views.text import writing

_VIEWS = {
    "network": diagram.add,
    "forward": forward.add,
    "signs": signs.add,
    "first_step": step.add_first,
    "step": step.add,
    "gradient_check": gradient_check.add,
    "solver": solver.add,
    "surface": surface.add,
    "code": code.add,
    "worth": worth.add,
    "threshold": threshold.add,
}
_FOR_ANY_LAYERS = {"worth", "threshold", "gradient_check"}
_FOR_TEXT: dict[str, Callable[[Draft], None]] = {}


def compose(problem: Problem) -> Draft:
    study = Draft(problem)
    training.add(study)
    if isinstance(study.setup, TextSetup):
        _add_for_text(study, study.setup)
    else:
        _add_for_numbers(study)
    charted.add(study)
    settings.add(study)
    split_rules(study.book)
    rearranging.add(study)

    first_page = study.add_tab("Start", ORANGE, Chapter.START, "this page.")
    start.add(first_page, study, arrange(study.book, study.tabs))
    return study


def _add_for_numbers(study: Draft) -> None:
    below_data = data.add(study)
    parameters.add(study)
    shown = predictions.add(study)
    new_rows.add(study, shown)

    def add_view(name: str) -> None:
        if name not in _FOR_ANY_LAYERS and not study.network.is_dense:
            raise DoesNotFit("a chain of dense layers with biases")
        _VIEWS[name](study, shown)

    _add_views(study, add_view)
    dashboard.add(study, shown, below_data)


def _add_for_text(study: Draft, text: TextSetup) -> None:
    text_data.add(study, text)
    parameters.add(study)
    scored = text_predictions.add(study, text)

    def add_view(name: str) -> None:
        if name not in _FOR_TEXT:
            raise DoesNotFit("rows of numbers")
        _FOR_TEXT[name](study)

    _add_views(study, add_view)
    text_dashboard.add(study, text, scored, writing.add(study, text))


def _add_views(study: Draft, add_view: Callable[[str], None]) -> None:
    for name in dict.fromkeys(study.spec.workbook.views):
        try:
            add_view(name)
        except DoesNotFit as reason:
            study.notes.append(f"Left out the view {name}: it needs {reason}.")
