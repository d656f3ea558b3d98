"""Which sheets a workbook has, and in which order."""

from xlnet.sheet.splitting import split_rules
from xlnet.study.problem import Problem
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


def compose(problem: Problem) -> Draft:
    study = Draft(problem)
    training.add(study)
    below_data = data.add(study)
    parameters.add(study)
    shown = predictions.add(study)
    new_rows.add(study, shown)
    for name in dict.fromkeys(problem.spec.workbook.views):
        try:
            if name not in _FOR_ANY_LAYERS and not study.network.is_dense:
                raise DoesNotFit("a chain of dense layers with biases")
            _VIEWS[name](study, shown)
        except DoesNotFit as reason:
            study.notes.append(f"Left out the view {name}: it needs {reason}.")
    dashboard.add(study, shown, below_data)
    charted.add(study)
    settings.add(study)
    split_rules(study.book)
    rearranging.add(study)

    first_page = study.add_tab("Start", ORANGE, Chapter.START, "this page.")
    start.add(first_page, study, arrange(study.book, study.tabs))
    return study
