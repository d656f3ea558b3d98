"""The Step sheets: one iteration for one observation, in formulas short enough to trace."""

from xlnet.calc import Const, Expr, Pick, Ref
from xlnet.nn.trace import EVERY_STEP
from xlnet.sheet import Accepts, Style
from xlnet.views import batch
from xlnet.views.draft import Draft, Moment
from xlnet.views.look import BACKWARD, DATA, EDITABLE, PLAIN, add_title
from xlnet.views.predictions import Predictions
from xlnet.views.step.cards import Cards
from xlnet.views.step.iteration import add_passes, add_updates
from xlnet.views.table import TOP
from xlnet.views.tabs import Chapter

_LABEL = Style(align="right", bold=True)


def add(study: Draft, _: Predictions) -> None:
    hint = "Choose the iteration on the Dashboard: early ones move the most."
    _add(study, "Step", batch.shown_moment(study), hint, "the shown iteration for one observation")


def add_first(study: Draft, _: Predictions) -> None:
    moment = batch.add(study, "First batch", Const(0.0), study.run.start)
    _add(
        study,
        "First step",
        moment,
        "The start values are on Parameters.",
        "the very first iteration",
    )


def _add(study: Draft, name: str, moment: Moment, hint: str, subject: str) -> None:
    model, run, observations = study.model, study.run, study.run.batch.observations
    sheet = study.add_tab(name, BACKWARD.dark, Chapter.STEP, f"{subject}, as small matrices.")
    sheet.one_page, sheet.frozen = True, (TOP + 1, 0)
    add_title(
        sheet,
        f"{name}: one iteration, cell by cell",
        f"{hint} Bold cells are worked out here: select one and trace its precedents.",
    )
    sheet.write(TOP, 0, "Iteration", _LABEL, (1, 2))
    sheet.place(model.define("iteration", moment.iteration), TOP, 2, PLAIN)
    if run.falling_rate:
        label, symbol, value = "Falling rate", "ηₜ", run.at(run.falling_rate, moment.iteration)
    else:
        label, symbol, value = "Learning rate", "η", run.learning.settings["learning_rate"]
    rate = model.known_as(model.define(label.lower(), value), symbol)
    sheet.write(TOP, 3, f"{label} {symbol}", _LABEL, (1, 2))
    sheet.place(rate, TOP, 5, PLAIN)
    chosen: list[Expr] = [ref.at(observations, 0) for ref in (moment.inputs, moment.targets)]
    if observations.size > 1:
        number = model.given("observation to show", 1)
        study.book.names[f"{name.lower().replace(' ', '_')}_observation"] = number
        sheet.write(TOP, 6, f"Observation (1 to {observations.size})", _LABEL, (1, 3))
        accepts = Accepts(
            f"Type a whole number from 1 to {observations.size}.", 1, observations.size, True
        )
        sheet.place(number, TOP, 9, EDITABLE, accepts=accepts)
        note = f"Σ is over all n = {observations.size} observations, on the sheet {moment.sheet}."
        sheet.write(TOP, 10, note, Style(colour=DATA.dark, align="left", indent=1))
        chosen = [Pick(ref, observations, number) for ref in (moment.inputs, moment.targets)]

    def old(state: Ref) -> Expr:
        return run.at(state, moment.iteration)

    cards = Cards(sheet, TOP + 2, [observations])
    trace = study.trace(moment.parameters, chosen[0], None, [EVERY_STEP])
    targets = model.known_as(
        model.define("target", chosen[1]), model.symbols[moment.targets.quantity]
    )
    add_passes(cards, trace, targets)
    whole_batch = moment.trace if observations.size > 1 else trace
    add_updates(cards, trace, whole_batch, run.batch.size, run.descent, old, rate)
