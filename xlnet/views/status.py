"""The Status sheet: checks on every input, and the tests behind the dashboard's verdict."""

from math import gcd
from typing import NamedTuple

from xlnet.calc import Axis, Expr, Pick, Ref
from xlnet.calc.functions import (
    absolute,
    both,
    either,
    first_of,
    floor,
    if_error,
    joined,
    larger,
    largest,
    place_of_largest,
    total,
    where,
)
from xlnet.nn import scores
from xlnet.sheet import decimals
from xlnet.study.run import Run
from xlnet.views.curves import Curves
from xlnet.views.draft import Draft
from xlnet.views.input_checks import demands
from xlnet.views.look import DATA, ERROR, WORDS, add_title, sentence
from xlnet.views.standing import Standing
from xlnet.views.table import TOP

VERDICTS = {
    "Diverged": "the loss has blown up. Try a tenth of the learning rate.",
    "Not learning": "with a learning rate of 0 the parameters never move.",
    "At the start": "it is too early to tell how the training goes.",
    "Overfitting": "the held-out loss has turned up again. Stop earlier, or hold the weights "
    "back with L2.",
    "Oscillating": "the steps overshoot, so the loss jumps about. Lower the learning rate.",
    "Still improving": "the loss is still falling. More iterations or a higher learning rate "
    "would take it further.",
    "Stuck": "the loss hardly falls, and the fit is little better than one guess for all rows. "
    "Try another rate, start or network.",
    "Converged": "the loss has stopped falling. If the fit is poor, try other start values or "
    "another learning rate.",
}
_WARNINGS = ("Diverged", "Not learning", "Overfitting", "Oscillating", "Stuck")
_FIRST_BATCHES = 8  # so few differ by chance more than by learning


class Verdict(NamedTuple):
    cost: Ref  # at the shown iteration
    words: Expr
    is_warning: Expr


class Line(NamedTuple):
    words: Expr
    is_warning: Ref  # 0 or 1


class Status:
    """Lines of a name and a value, down the sheet."""

    def __init__(self, study: Draft) -> None:
        self.study, self.model = study, study.model
        self.sheet = study.book.add_sheet("Status", DATA.dark)
        add_title(self.sheet, "Status", "How the Dashboard's line of words is decided.")
        self.sheet.widths |= {0: 430, 1: 110, 2: 760}
        self.row = TOP - 1
        self._heading("The verdicts; the first that applies is given")
        self.verdicts = Axis("verdict", len(VERDICTS))
        self.words = self.model.given("verdict", list(VERDICTS), self.verdicts)
        self.advice = self.model.given("advice", list(VERDICTS.values()), self.verdicts)
        numbers = self.model.numbering(self.verdicts)
        for column, ref in enumerate([numbers, self.words, self.advice]):
            self.sheet.place(ref, self.row + self.verdicts, column, WORDS)
        self.row += self.verdicts.size

    def judge(self, standing: Standing, curves: Curves) -> Verdict:
        run = standing.run
        self._heading(f"Training: {run.name}" if run.name else "Training")
        show, t, numbers, losses = self.study.show, run.iterations, run.numbers, run.losses
        is_noisy = run.batch.row_numbers is not None
        self._place(run.ready, 0)
        now = self._line("loss at the shown iteration", run.at(losses, show))
        first = self._line("loss at the start", losses.at(t, 0))
        turn = self._turn(run)
        turns = larger(1, floor(show / ((4 if is_noisy else 10) * (turn or 1))))
        span = self._line("iterations in a stretch", turns * turn if turn > 1 else turns, 0)

        def mean_loss(end: Expr) -> Expr:
            return total((numbers > end - span) * (numbers <= end) * losses, t) / span

        recent = self._line("mean loss in the latest stretch", mean_loss(show))
        earlier = self._line("mean loss in the stretch before", mean_loss(show - span))
        tests = {
            "Diverged": recent > 10 * first + 1e-9,
            "Not learning": run.learning.settings["learning_rate"].equals(0),
            "At the start": show < (2 * turn - 1 if turn else min(_FIRST_BATCHES, t.size - 1)),
            "Overfitting": self._overfitting(curves, standing, first),
            "Oscillating": self._oscillating(run, span, recent, first),
            "Still improving": (
                earlier - recent > (0.01 if turn else 0.1) * earlier + 0.002 * first
            ),
            "Stuck": self._fits_nothing(standing),
        }
        cases = [(test, _number(word)) for word, test in tests.items() if test]
        number = self._line(
            "verdict (an error counts as diverged)",
            if_error(first_of(*cases, otherwise=_number("Converged")), _number("Diverged")),
            0,
        )
        word, advice = (Pick(each, self.verdicts, number) for each in (self.words, self.advice))
        words = joined(word, ": ", advice)
        worries = [number.equals(_number(each)) for each in _WARNINGS]
        if has_twins := self._twins(standing):
            twins = "Twin neurons: some have the very same weights, and act as one. "
            words = joined(where(has_twins > 0, twins, ""), words)
            worries.append(has_twins > 0)
        if dead := self._dead_neurons(standing):
            are_many = 3 * dead >= sum(run.spec.network.hidden)  # a few do little harm
            warning = joined("Dead neurons (0 on every row): ", dead, ". ")
            aside = where(dead > 0, joined(" Dead neurons: ", dead, "."), "")
            words = joined(where(are_many, warning, ""), words, where(are_many, "", aside))
            worries.append(are_many)
        return Verdict(now, words, either(*worries))

    def lines(self, verdicts: list[Verdict], below_data: Ref) -> list[Line]:
        """Each run's verdict, unless an input is at fault. Ask once every input has its cell."""
        faults, messages = self._check_inputs(below_data)
        (checks,) = faults.axes
        has_fault = largest(faults, checks) > 0
        fault = Pick(messages, checks, place_of_largest(faults, checks))
        self._heading("The result")
        return [
            Line(
                where(has_fault, "–" if k else fault, each.words),
                self._line("is it a warning?", where(either(has_fault, each.is_warning), 1, 0), 0),
            )
            for k, each in enumerate(verdicts)
        ]

    def _overfitting(self, curves: Curves, standing: Standing, first: Ref) -> Expr | None:
        if not curves.held_out or not curves.best_held_out:
            return None
        points = curves.checkpoints
        passed = self._line(
            "checkpoints passed", total(curves.iterations <= self.study.show, points), 0
        )
        held_out = self._line("held-out loss at the latest", Pick(curves.held_out, points, passed))
        best = self._line("lowest held-out loss so far", Pick(curves.best_held_out, points, passed))
        training = self._line("loss on all the training rows", standing.losses[0])
        halfway = self._line(
            "held-out loss half way there", Pick(curves.held_out, points, floor((passed + 1) / 2))
        )
        has_turned_up = both(
            held_out > 1.25 * best + 0.02 * first,
            either(held_out > 2 * best, held_out > 1.05 * halfway),
            training < best,  # where the training loss has risen too, the steps are to blame
        )
        is_by_heart = both(training < 0.05 * first, held_out > 0.5 * first)
        return either(has_turned_up, is_by_heart)

    def _turn(self, run: Run) -> int:
        """The iterations until a batch comes round again, or 0 if that is too rare to go by.

        Batches differ, so only the losses of the same rows compare closely.
        """
        rows = self.study.data.training.rows.size
        turn = rows // gcd(rows, run.batch.observations.size)
        return turn if turn == 1 or 4 * turn < run.iterations.size else 0

    def _oscillating(self, run: Run, span: Ref, recent: Ref, first: Ref) -> Expr:
        show, t, losses, turn = self.study.show, run.iterations, run.losses, self._turn(run)
        if not turn:
            return recent > 2 * first + 1e-9
        before = t.shortened(t.size - turn)
        change = losses.at(t, before + turn) - losses.at(t, before)
        numbers = run.numbers.at(t, before + turn)
        counted = (numbers > show - 2 * span) * (numbers <= show)
        rises = self._line(
            "rises of the loss on the same rows, in those two",
            total(counted * (change > 0) * change, before),
        )
        if turn == 1:
            return rises > 0.01 * recent + 1e-3 * first
        return rises > 2 * span * (0.05 * recent + 0.02 * first)

    def _fits_nothing(self, standing: Standing) -> Expr:
        part, outputs = self.study.data.training, self.study.network.outputs
        errors = standing.trace.ref("error")
        fits = self.model.define("R²", scores.r_squared(errors, part.targets, part.rows))
        self._lines("R² of an output, on the training rows", fits)
        # Targets that never vary have an R² of 0, however well they are met.
        size = self._line("mean squared error", scores.mean(errors * errors, part.rows, outputs))
        best = largest(fits, outputs)
        return both(best < 0.1, either(absolute(best) > 0, size > 1e-3))

    def _twins(self, standing: Standing) -> Ref | None:
        """Neighbours in the first hidden layer. Drawn start values are never equal."""
        layer = standing.run.network.layers[0]
        if layer.is_output or layer.neurons.size < 2 or not standing.run.spec.network.weights:
            return None
        pairs = layer.neurons.shortened(layer.neurons.size - 1)
        weights, biases = (
            each.at(layer.neurons, pairs + 1) - each.at(layer.neurons, pairs)
            for each in (layer.weights(standing.parameters), layer.biases(standing.parameters))
        )
        gaps = self.model.define(
            "squared gap", total(weights * weights, layer.inputs) + biases * biases
        )
        self._lines("Squared gap between two neighbours' parameters", gaps)
        return self._line("twins", if_error(total(where(gaps < 1e-12, 1, 0), pairs), 0), 0)

    def _dead_neurons(self, standing: Standing) -> Ref | None:
        counts, rows, learning = [], self.study.data.training.rows, standing.run.learning
        network = learning.network
        for layer in network.layers[:-1]:
            if learning.activation(layer).can_die:
                self._heading(f"Neurons of {layer.title}: a dead one is 0 on every training row")
                peaks = self.model.define(
                    "largest activation", largest(standing.trace.ref("activation", layer), rows)
                )
                for k, name in enumerate(network.activation_symbol(layer).names):
                    self.sheet.write(self.row + k, 0, f"Largest value of {name}", WORDS)
                self.sheet.place(peaks, self.row + layer.neurons, 1, DATA.cell)
                self.row += layer.neurons.size
                is_on = learning.switches.are_on[layer.number] if learning.switches else 1
                counts.append(total(where(peaks.equals(0), is_on, 0), layer.neurons))
        if not counts:
            return None
        return self._line("dead neurons", if_error(sum(counts[1:], counts[0]), 0), 0)

    def _check_inputs(self, below_data: Ref) -> tuple[Ref, Ref]:
        tests = demands(self.study, below_data)
        self._heading("The inputs: 1 marks a fault")
        checks = Axis("check", len(tests))
        faults = self.model.declare("fault in an input", checks)
        for k, (holds, _) in enumerate(tests):
            self.model.assign(faults.at(checks, k), if_error(where(holds, 0, 1), 1))
        messages = self.model.given("message", [message for _, message in tests], checks)
        self.sheet.place(faults, self.row + checks, 1, ERROR.cell.but(number="0"))
        self.sheet.place(messages, self.row + checks, 2, WORDS)
        self.sheet.write(self.row + checks, 0, "Should the dashboard say:", WORDS)
        self.row += checks.size
        return faults, messages

    def _heading(self, text: str) -> None:
        self.sheet.write(self.row + 1, 0, text, DATA.heading, (1, 3))
        self.row += 2

    def _lines(self, label: str, ref: Ref) -> None:
        (axis,) = ref.axes
        self.sheet.write(self.row + axis, 0, label, WORDS)
        self.sheet.place(ref, self.row + axis, 1, DATA.cell.but(number=decimals(4)))
        self.row += axis.size

    def _line(self, meaning: str, value: Expr, digits: int = 4) -> Ref:
        return self._place(self.model.define(meaning, value), digits)

    def _place(self, ref: Ref, digits: int) -> Ref:
        meaning = self.model.equations.quantities[ref.quantity].meaning
        self.sheet.write(self.row, 0, sentence(meaning), WORDS)
        self.sheet.place(ref, self.row, 1, DATA.cell.but(number=decimals(digits)))
        self.row += 1
        return ref


def _number(word: str) -> int:
    return list(VERDICTS).index(word) + 1
