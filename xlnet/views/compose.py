"""Which sheets a workbook has, and in which order."""

from xlnet.problem import Problem
from xlnet.sheet import Sheet
from xlnet.views import (
    code,
    dashboard,
    data,
    diagram,
    forward,
    gradient_check,
    parameters,
    predictions,
    settings,
    signs,
    solver,
    start,
    step,
    surface,
    training,
)
from xlnet.views.draft import DoesNotFit, Draft
from xlnet.views.look import DATA, ORANGE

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
}
# In the order of the tabs.
_PURPOSES = {
    "Dashboard": "change the learning rate, rewind the training, and see how well it went.",
    "Start": "",
    "Surface": "the loss of every straight line as a map, and the path of descent on it.",
    "Code": "each observation as a point, where the layer of two neurons puts it.",
    "Recipes": "settings that solve each data set.",
    "Points": "how the data sets are made, and the place for points of your own.",
    "Data": "the observations, for you to change.",
    "Parameters": "the start values, for you to change, and what has become of them.",
    "Network": "the neurons and their connections, with live values.",
    "Forward": "the network as a function, with coefficients that you can type.",
    "Signs": "four sets of coefficients that give one and the same curve.",
    "First step": "the very first iteration, from the start values, as small matrices.",
    "Step": "the shown iteration for one observation, as small matrices. Trace its formulas.",
    "Training": "every iteration. This is where the network learns.",
    "Gradient check": "each derivative beside a finite difference.",
    "Solver": "the same network, for the spreadsheet's Solver to train.",
    "Predictions": "every row through the network, at the shown iteration.",
    "Prepared": "the data after splitting and scaling.",
}
_WORKINGS = [
    *("Path", "Classes", "Batch", "Progress", "Random", "Curves", "Picture", "Own row"),
    *("First batch", "Shown batch", "Nudged", "Drawing", "Status", "Spec"),
]


def compose(problem: Problem) -> Draft:
    study = Draft(problem)
    book = study.book
    training.add(study)
    below_data = data.add(study)
    parameters.add(study)
    shown = predictions.add(study)
    for name in dict.fromkeys(problem.spec.workbook.views):
        try:
            _VIEWS[name](study, shown)
        except DoesNotFit as reason:
            study.notes.append(f"Left out the view {name}: it needs {reason}.")
    dashboard.add(study, shown, below_data)
    settings.add(study)

    first_page = book.add_sheet("Start", ORANGE)
    book.sheets.sort(key=lambda sheet: [*_PURPOSES, *_WORKINGS].index(_kind(sheet)))
    purposes = {}
    for sheet in book.sheets:
        if purpose := _PURPOSES.get(sheet.name):
            purposes[sheet.name] = purpose
        elif _kind(sheet) in _WORKINGS:
            sheet.tab_colour = DATA.mid
    purposes["The pale grey tabs"] = "workings for the sheets above. You need not open them."
    start.add(first_page, study, purposes)
    return study


def _kind(sheet: Sheet) -> str:
    """Its name without the number of a further run."""
    return sheet.name.rstrip(" 0123456789")
