"""One training as quantities: its settings, its batches, and its passes through the network."""

from typing import NamedTuple

from xlnet.calc import Axis, Expr, Model, Pick, Ref
from xlnet.calc.functions import count_numbers, mod
from xlnet.nn.claims import Batches, Claims, Learning
from xlnet.nn.descent import Descent
from xlnet.nn.network import Network
from xlnet.nn.optimizers import falling_rate
from xlnet.nn.switches import Switches
from xlnet.nn.trace import FEW_TERMS, Trace
from xlnet.spec import Spec
from xlnet.study.observations import Observations

# `auto` gives each derivative its columns while there are no more of them than this.
_READABLE_DERIVATIVES = {"rows": 400, "blocks": 60}
_MOST_TERMS = 8  # in a mini-batch, whose other form looks up a whole row, which Gnumeric can't


class Batch(NamedTuple):
    observations: Axis
    size: Ref
    row_numbers: Ref | None  # by iteration, for mini-batches
    inputs: Ref
    targets: Ref


class Run:
    def __init__(
        self,
        model: Model,
        claims: Claims,
        name: str,
        number: int,
        spec: Spec,
        network: Network,
        data: Observations,
        start: Ref,
        constants: dict[str, Ref],
        switches: Switches | None = None,
    ) -> None:
        """`constants` gathers fixed numbers that formulas use, by their defined names."""
        self.model, self.name, self.number, self.spec = model, name, number, spec
        self.network, self.start, self.constants = network, start, constants
        training = spec.training
        self.iterations = t = Axis("iteration", training.iterations + 1, first=0)
        self.counter = model.declare("iteration number", t)
        model.recur(self.counter, t, 0, self.counter + 1)

        settings = {"learning_rate": self._setting("learning rate", "η", training.learning_rate)}
        for key, symbol, strength in ("l1", "λ₁", training.l1), ("l2", "λ₂", training.l2):
            if strength or switches:
                settings[key] = self._setting(f"{key.upper()} strength", symbol, strength)
        self.learning = Learning(network, training, settings, switches=switches)
        claims.learnings.append(self.learning)

        self.batch = batch = self._batch(data, claims)
        self.descent = Descent(model, self.learning, t, constants)
        self.trace = Trace(
            model,
            self.learning,
            self.descent.parameters,
            batch.inputs,
            batch.observations,
            self._kept(),
            self._input_rows(data),
        )
        self.trace.compare(batch.targets)
        self.cost = self.trace.cost(batch.size)
        self.trace.backward()
        self.gradient = self.trace.gradient(batch.size)
        self.falling_rate = self._falling_rate()
        self.descent.train(start, self.gradient, self.counter, self.falling_rate)

        # Charts and names need a row per iteration, so blocks are gathered into such a table.
        self.numbers, self.history, self.losses = self.counter, self.descent.parameters, self.cost
        if self.is_in_blocks:
            self.numbers = model.define("iteration number", self.counter)
            self.history = model.define("parameter", self.descent.parameters)
            self.losses = model.define("cost", self.cost)
        self.ready = model.define(
            "0, once every iteration is calculated", 0 * count_numbers(self.losses, t)
        )

    def at(self, by_iteration: Ref, iteration: Expr) -> Expr:
        # `ready` has the training calculated from the top down. Entered at a late iteration,
        # LibreOffice 7.4's threads take it for a circular reference (Err:522).
        return Pick(by_iteration, self.iterations, iteration + self.ready)

    @property
    def is_in_blocks(self) -> bool:
        return self.spec.workbook.layout == "blocks"

    @property
    def shows_each_derivative(self) -> bool:
        workbook, columns = self.spec.workbook, self.network.parameters.size
        if workbook.derivatives != "auto":
            return workbook.derivatives == "each"
        columns *= 1 if self.is_in_blocks else self.batch.observations.size
        return columns <= _READABLE_DERIVATIVES[workbook.layout]

    def own(self, name: str, gap: str = "_") -> str:
        """A defined name or a sheet's name for this run. The first run has the plain one."""
        return name if self.number == 1 else f"{name}{gap}{self.number}"

    def _setting(self, meaning: str, symbol: str, value: float) -> Ref:
        return self.model.known_as(self.model.given(meaning, value), symbol)

    def _constant(self, name: str, symbol: str, value: float) -> Ref:
        if name not in self.constants:
            ref = self.model.define(name.replace("_", " "), value)
            self.constants[name] = self.model.known_as(ref, symbol)
        return self.constants[name]

    def _falling_rate(self) -> Ref | None:
        if self.spec.training.decay is None:
            return None
        decay = self._constant(self.own("rate_decay"), "T", self.spec.training.decay)
        rate = falling_rate(self.learning.settings["learning_rate"], self.counter, decay)
        self.model.known_as(self.counter, "t")
        return self.model.known_as(self.model.define("rate of the iteration", rate), "ηₜ")

    def _batch(self, data: Observations, claims: Claims) -> Batch:
        model, t, part = self.model, self.iterations, data.training
        wanted = self.spec.training.batch_size
        count = part.rows.size if wanted == "all" else min(wanted, part.rows.size)
        size = self._constant(self.own("batch_size"), "n", count)
        observations, row_numbers = part.rows, None
        if count == part.rows.size:
            repeated = [t] if self.is_in_blocks else []
            inputs = model.define("input", part.inputs, *repeated)
            targets = model.define("target", part.targets, *repeated)
        else:
            observations = Axis("observation", count)
            rows = self._constant("training_rows", "N", part.rows.size)
            row_numbers = model.declare("training row in the batch", t, observations)
            first = mod(self.counter * size, rows) + 1
            model.recur(row_numbers, observations, first, mod(row_numbers, rows) + 1)
            inputs = model.define("input", Pick(part.inputs, part.rows, row_numbers))
            targets = model.define("target", Pick(part.targets, part.rows, row_numbers))
        data.name_columns(inputs, targets)
        for table, batch in (part.inputs, inputs), (part.targets, targets):
            claims.batches.append(Batches(table, batch, t, observations))
        return Batch(observations, size, row_numbers, inputs, targets)

    def _input_rows(self, data: Observations) -> Expr | None:
        if self.is_in_blocks or self.network.inputs.size <= FEW_TERMS:
            return None
        part, row_numbers = data.training, self.batch.row_numbers
        if not row_numbers:
            return part.inputs
        is_long = self.network.inputs.size > _MOST_TERMS
        return Pick(part.inputs, part.rows, row_numbers) if is_long else None

    def _kept(self) -> set[str]:
        wanted = self.spec.workbook.net_inputs
        has_net_inputs = self.shows_each_derivative if wanted is None else wanted
        kept = {"error", "net_input"} if has_net_inputs else {"error"}
        if self.shows_each_derivative:
            kept |= {"exponential", "weight_derivative"}
            if self.is_in_blocks:
                kept |= {"batch_weight_derivative", "batch_delta"}
        return kept
