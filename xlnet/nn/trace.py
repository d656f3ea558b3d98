"""Backpropagation, step by step. A view chooses which steps get cells; the rest are written in."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from xlnet.calc import Axis, Const, Expr, Model, Ref, Symbol
from xlnet.calc.functions import exp, largest, ln, total
from xlnet.nn.claims import Learning, Pass, Result
from xlnet.nn.losses import LOSSES, PENALTIES, Outcome
from xlnet.nn.network import Layer, numbered

Phase = Literal["data", "parameters", "forward", "error", "backward"]

# Every kind of step: its phase and its title.
KINDS: dict[str, tuple[Phase, str]] = {
    "inputs": ("data", "input"),
    "weights": ("parameters", "weight"),
    "biases": ("parameters", "bias"),
    "weighted_sum": ("forward", "weighted sum"),
    "net_input": ("forward", "net input"),
    "peak": ("forward", "largest net input"),
    "exponential": ("forward", "exponential"),
    "exponential_sum": ("forward", "sum of the exponentials"),
    "activation": ("forward", "activation"),
    "error": ("error", "error"),
    "loss": ("error", "loss"),
    "next_deltas": ("backward", "delta of the next layer"),
    "next_weights": ("parameters", "outgoing weight"),
    "blame": ("backward", "derivative by the activation"),
    "mean_blame": ("backward", "mean of the derivatives by the outputs"),
    "slope": ("backward", "slope of the activation"),
    "delta": ("backward", "delta"),
    "incoming": ("data", "input"),
    "weight_derivative": ("backward", "derivative by a weight"),
    "batch_weight_derivative": ("backward", "derivative by a weight, over the batch"),
    "batch_delta": ("backward", "delta, over the batch"),
}
# Written in, these would make formulas grow with every layer or output.
_ALWAYS_KEPT = {"activation", "loss", "delta", "peak", "exponential_sum", "mean_blame"}
FEW_TERMS = 4  # up to here a sum reads well with its terms written in


class Step(NamedTuple):
    kind: str
    layer: Layer
    ref: Ref
    title: str

    @property
    def phase(self) -> Phase:
        return KINDS[self.kind][0]


class Trace:
    """One passage through the network, over whatever axes its parameters and inputs have."""

    def __init__(
        self,
        model: Model,
        learning: Learning,
        parameters: Ref,
        inputs: Expr,
        observations: Axis | None,
        kept: Collection[str] = (),
        input_rows: Expr | None = None,
    ) -> None:
        """`input_rows` may give the same inputs where they lie side by side, for SUMPRODUCT."""
        self.model, self.learning, self.network = model, learning, learning.network
        self.kept = _ALWAYS_KEPT | set(kept)
        self.steps: list[Step] = []
        self.claim = Pass(parameters, inputs, observations)
        learning.passes.append(self.claim)
        self._values: dict[tuple[str, int], Expr] = {("activation", 0): inputs}
        self._log_of_sum: Expr | None = None
        signal = input_rows or inputs
        for layer in self.network.layers:
            signal = self._forward(layer, signal)

    def ref(self, kind: str, layer: Layer | None = None) -> Ref:
        """A step that was kept, by default of the output layer."""
        found = self._values[kind, (layer or self.network.layers[-1]).number]
        assert isinstance(found, Ref), f"{kind} has no cells"
        return found

    @property
    def outputs(self) -> Ref:
        return self.ref("activation")

    def compare(self, targets: Expr) -> Ref:
        """Each observation's loss."""
        self.claim.targets = targets
        layer = self.network.layers[-1]
        symbol = numbered("e", layer.neurons)
        error = self._step("error", layer, self.outputs - targets, symbol)
        z = self._values["net_input", layer.number]
        self._outcome = Outcome(layer.neurons, z, self.outputs, targets, error, self._log_of_sum)
        loss = LOSSES[self.learning.training.loss]
        self._step("loss", layer, loss.value(self._outcome), Symbol("L"), f"loss ({loss.title})")
        return self.ref("loss")

    def cost(self, batch_size: Expr) -> Ref:
        cost = self.model.define("cost", self._reduced(self.ref("loss"), batch_size))
        self.claim.results.append(Result("cost", len(self.network.layers), cost))
        return self.model.known_as(cost, "C")

    def backward(self) -> None:
        """Each observation's derivatives."""
        for layer in reversed(self.network.layers):
            delta = self._output_delta(layer) if layer.is_output else self._hidden_delta(layer)
            if isinstance(delta, Ref) and "weight_derivative" not in self.kept:
                self._values["delta", layer.number] = delta  # a copy would add nothing
            else:
                delta = self._step("delta", layer, delta, layer.symbol("δ", layer.neurons))
            inputs = self._values["activation", layer.number - 1]
            inputs = self._step("incoming", layer, inputs, self.network.input_symbol(layer))
            symbol = layer.symbol("∂L/∂a", layer.neurons, layer.inputs)
            self._step("weight_derivative", layer, delta * inputs, symbol)

    def gradient(self, batch_size: Expr) -> Ref:
        """All of `layer_gradient`, in the order of the parameters."""
        gradient = self.model.declare("gradient", *self.claim.parameters.axes)
        for layer in self.network.layers:
            by_weight, by_bias = self.layer_gradient(layer, batch_size)
            self.model.assign(layer.weights(gradient), by_weight)
            self.model.assign(layer.biases(gradient), by_bias)
        self.claim.results.append(Result("gradient", 1, gradient))
        return self.model.known_as(gradient, self.network.parameter_symbol("g", "∂C/∂{}"))

    def layer_gradient(self, layer: Layer, batch_size: Expr) -> tuple[Expr, Expr]:
        """The derivatives of the batch's cost and of any penalty: by weights, and by biases."""
        by_weight = self._reduced(self._values["weight_derivative", layer.number], batch_size)
        symbol = layer.symbol("∂C/∂a", layer.neurons, layer.inputs)
        by_weight = self._step("batch_weight_derivative", layer, by_weight, symbol)
        by_bias = self._reduced(self._values["delta", layer.number], batch_size)
        by_bias = self._step("batch_delta", layer, by_bias, layer.symbol("∂C/∂b", layer.neurons))
        weights = self._values["weights", layer.number]
        for name, penalty in PENALTIES.items():
            if name in self.learning.settings:
                by_weight += self.learning.settings[name] * penalty.slope(weights)
        if switches := self.learning.switches:
            by_weight = layer.weights(switches.in_use) * by_weight
            by_bias = layer.biases(switches.in_use) * by_bias
        return by_weight, by_bias

    def _reduced(self, each: Expr, batch_size: Expr) -> Expr:
        observations = self.claim.observations
        if observations is None:
            return each
        is_mean = self.learning.training.reduction == "mean" and observations.size > 1
        return total(each, observations) / batch_size if is_mean else total(each, observations)

    def _forward(self, layer: Layer, inputs: Expr) -> Expr:
        neurons, parameters = layer.neurons, self.claim.parameters
        inputs = self._step("inputs", layer, inputs, self.network.input_symbol(layer))
        weights = self._step(
            "weights", layer, layer.weights(parameters), layer.symbol("a", neurons, layer.inputs)
        )
        biases = self._step("biases", layer, layer.biases(parameters), layer.symbol("b", neurons))
        weighted = total(weights * inputs, layer.inputs)
        weighted = self._step("weighted_sum", layer, weighted, layer.symbol("s", neurons))
        z: Expr = weighted + biases
        function = None if layer.activation == "softmax" else self.learning.activation(layer)
        if not function or self.learning.switches:  # these read the net input several times
            self.kept.add("net_input")
        if function and function.value(z) is z:  # the activation is the net input
            self._values["net_input", layer.number] = z
        else:
            z = self._step("net_input", layer, z, layer.symbol("z", neurons))
        activation = function.value(z) if function else self._softmax(layer, z)
        title = "output" if layer.is_output else f"activation of layer {layer.number}"
        title += f" ({function.title if function else layer.activation})"
        symbol = self.network.activation_symbol(layer)
        return self._step("activation", layer, activation, symbol, title)

    def _softmax(self, layer: Layer, z: Expr) -> Expr:
        if layer.neurons.size > FEW_TERMS:
            self.kept.add("exponential")
        # Taking off the largest changes no share, and keeps EXP from overflowing.
        peak = self._step("peak", layer, largest(z, layer.neurons), Symbol("M"))
        power = self._step("exponential", layer, exp(z - peak), numbered("E", layer.neurons))
        powers = self._step("exponential_sum", layer, total(power, layer.neurons), Symbol("S"))
        self._log_of_sum = peak + ln(powers)
        return power / powers

    def _output_delta(self, layer: Layer) -> Expr:
        slope_of_loss = LOSSES[self.learning.training.loss].slope
        if slope_of_loss is None:
            return self._outcome.error
        return self._through_activation(layer, slope_of_loss(self._outcome))

    def _hidden_delta(self, layer: Layer) -> Expr:
        above = self.network.layers[layer.number]
        deltas = self._values["delta", above.number]
        deltas = self._step("next_deltas", layer, deltas, above.symbol("δ", above.neurons))
        symbol = above.symbol("a", above.neurons, above.inputs)
        weights = self._step("next_weights", layer, self._values["weights", above.number], symbol)
        return self._through_activation(layer, total(deltas * weights, above.neurons))

    def _through_activation(self, layer: Layer, blame: Expr) -> Expr:
        """The chain rule: from the derivative by the activation to that by the net input."""
        a, z = self._values["activation", layer.number], self._values["net_input", layer.number]
        symbol = self.network.activation_symbol(layer)
        blame = self._step("blame", layer, blame, _decorated("∂L/∂{}", symbol))
        if layer.activation == "softmax":  # each net input moves every output
            mean = self._step("mean_blame", layer, total(a * blame, layer.neurons), Symbol("D"))
            return a * (blame - mean)
        slope = self.learning.activation(layer).slope(z, a)
        slope = self._step("slope", layer, slope, _decorated("{}′", symbol), along=layer.neurons)
        return blame if slope == Const(1.0) else blame * slope

    def _step(
        self,
        kind: str,
        layer: Layer,
        value: Expr,
        symbol: Symbol,
        title: str = "",
        along: Axis | None = None,
    ) -> Expr:
        if kind in self.kept:
            title = title or KINDS[kind][1]
            meaning = title if title != KINDS[kind][1] else f"{title} in the {layer.title}"
            value = self.model.define(meaning, value, *([along] if along else []))
            self.steps.append(Step(kind, layer, self.model.known_as(value, symbol), title))
            self.claim.results.append(Result(kind, layer.number, value))
        self._values[kind, layer.number] = value
        return value


def _decorated(pattern: str, symbol: Symbol) -> Symbol:
    names = [pattern.format(name) for name in symbol.names]
    return Symbol(pattern.format(symbol.general), symbol.axes, names)
