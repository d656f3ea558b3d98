"""Cells that change a network without changing its shape. Workbooks store these fields."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from xlnet.calc import Call, Const, Expr, Model, Ref
from xlnet.calc.functions import either, first_of, larger, total
from xlnet.nn.activations import ACTIVATIONS, Activation
from xlnet.nn.network import Layer, Network


class Switches(Struct, frozen=True):
    """A parameter that is not in use starts at 0 and has no gradient, so it stays at 0."""

    activation: Ref  # the title of the hidden layers' activation
    activations: dict[str, str]  # their names, by title
    are_on: tuple[Ref, ...]  # 0 or 1: for each input, and for each neuron of each hidden layer
    in_use: Ref  # 0 or 1, by parameter

    def by_activation(self, value: Callable[[Activation], Expr]) -> Call:
        # Each comparison of texts slows a retraining, so the usual choices are asked for first.
        in_order = (ACTIVATIONS[name] for name in dict.fromkeys(["tanh", "relu", *ACTIVATIONS]))
        *cases, (_, last) = [(self.activation.equals(each.title), value(each)) for each in in_order]
        chosen = first_of(*cases, otherwise=last)
        assert isinstance(chosen, Call)
        return chosen

    def chosen_activation(self) -> Activation:
        return Activation(
            "as on the Dashboard",
            lambda z: self.by_activation(lambda each: each.value(z)).written_as("f({})", z),
            lambda z, a: self.by_activation(lambda each: each.slope(z, a)).written_as("f′({})", z),
            can_die=True,
            span=(-1.5, 1.5),
        )

    def rectifies(self) -> Expr:
        titles = [each.title for each in ACTIVATIONS.values() if each.rectifies]
        return either(*map(self.activation.equals, titles))

    def sizes(self, layer: Layer) -> tuple[Expr, Expr]:
        """How many of its inputs are on, and how many of its neurons."""
        counts = [total(each, *each.axes) for each in self.are_on]
        counts.append(Const(float(layer.neurons.size)))
        return larger(counts[layer.number - 1], 1), counts[layer.number]


def make_switches(
    model: Model, network: Network, activation: Ref, are_on: Sequence[Ref]
) -> Switches:
    in_use = model.declare("is the parameter in use?", network.parameters)
    for layer, source in zip(network.layers, are_on, strict=True):
        neuron = None if layer.is_output else are_on[layer.number]
        model.assign(layer.weights(in_use), source * neuron if neuron else source)
        model.assign(layer.biases(in_use), neuron or 1)
    model.known_as(in_use, network.parameter_symbol("on", "on({})"))
    names = {each.title: name for name, each in ACTIVATIONS.items()}
    return Switches(activation, names, tuple(are_on), in_use)
