"""One iteration as cards: the forward pass, the error, the backward pass and the update."""

from collections.abc import Callable, Iterable

from xlnet.calc import Expr, Ref
from xlnet.nn.descent import Descent
from xlnet.nn.losses import LOSSES
from xlnet.nn.network import Layer
from xlnet.nn.trace import Step, Trace
from xlnet.views.look import BACKWARD, DATA, ERROR, FORWARD, HUES, PARAMETERS
from xlnet.views.step.cards import Cards, Entry

_TITLES = {
    "weighted_sum": "inputs times weights",
    "net_input": "plus the bias",
    "by_activation": "derivative by the activation",
    "slope": "slope of the activation",
    "delta": "delta: the bias's derivative",
    "weight_derivative": "the weights' derivatives",
}


def add_passes(cards: Cards, trace: Trace, targets: Ref) -> None:
    """`trace` has kept EVERY_STEP of one observation's forward pass."""
    layers, taken = trace.network.layers, len(trace.steps)
    for layer in layers:
        steps = (step for step in trace.steps if step.layer == layer)
        _card(cards, trace, f"Forward: {layer.title}", layer, _entries(trace, steps))
    trace.compare(targets)
    entries = [Entry(targets, DATA), *_entries(trace, trace.steps[taken:])]
    _card(cards, trace, "Error", layers[-1], entries)
    taken = len(trace.steps)
    trace.backward()
    for layer in reversed(layers):
        steps = (step for step in trace.steps[taken:] if step.layer == layer)
        _card(cards, trace, f"Backward: {layer.title}", layer, _entries(trace, steps))


def add_updates(
    cards: Cards,
    trace: Trace,
    batch: Trace,
    batch_size: Expr,
    descent: Descent,
    old: Callable[[Ref], Expr],
    rate: Ref | None = None,
) -> None:
    """`batch` gives the gradient. `old` gives one of the optimizer's states before the update."""
    model, training = trace.model, trace.learning.training
    powers: dict[str, Ref] = {}
    cards.new_line()
    for layer in reversed(trace.network.layers):
        entries = []
        for parameter in layer.parameters:
            if parameter.is_bias and not training.train_biases:
                continue
            kind, letter, places, axes = (
                parameter.kind,
                parameter.letter,
                parameter.places,
                parameter.axes,
            )
            parameters = trace.ref(kind, layer)
            derivative = batch.parameter_gradient(layer, parameter, batch_size)
            gradient: Expr = derivative
            if not isinstance(gradient, Ref):  # a lone observation's derivative is the gradient
                gradient = model.define(f"gradient of the {kind} in the {layer.title}", derivative)
                model.known_as(gradient, layer.symbol(f"∂C/∂{letter}", *axes))
                entries.append(
                    Entry(gradient, BACKWARD, f"gradient of the {kind}", kind=f"{kind}_gradient")
                )
            states = dict(powers)
            before = {name: old(ref.substitute(places)) for name, ref in descent.state.items()}
            moved = descent.once(parameters, gradient, before, states, rate)
            for name, state in states.items():
                if name not in powers:
                    meaning = model.equations.quantities[state.quantity].meaning
                    entries.append(Entry(state, PARAMETERS, meaning, kind=f"{kind}_{name}"))
            powers |= {name: state for name, state in states.items() if not state.axes}
            new = model.define(f"new {kind} in the {layer.title}", moved)
            model.known_as(new, layer.symbol(f"new {letter}", *axes))
            entries.append(Entry(new, PARAMETERS, f"new {kind}", kind=f"new_{kind}"))
        _card(cards, trace, f"Update: {layer.title}", layer, entries)


def _card(cards: Cards, trace: Trace, title: str, layer: Layer, entries: list[Entry]) -> None:
    hue = {"Forward": FORWARD, "Error": ERROR, "Backward": BACKWARD, "Update": PARAMETERS}
    names = trace.network.activation_symbol(layer).names
    if title == "Error" and len(names) == 1:
        names = [""]
    entries = [entry._replace(layer=layer.number) for entry in entries]
    cards.add(title, hue[title.partition(":")[0]], layer.neurons, names, entries)


def _entries(trace: Trace, steps: Iterable[Step]) -> list[Entry]:
    cancels = LOSSES[trace.learning.training.loss].delta_is_error
    entries = []
    for step in steps:
        title = "" if step.role in ("copy", "parameter") else _TITLES.get(step.kind, step.title)
        if step.layer.is_output and step.kind == "by_activation":
            title = "derivative by the output"
        if step.layer.is_output and step.kind == "delta" and cancels:
            title = "delta: the output's slope cancels the logarithm's"
        label = "bias" if step.kind == "biases" else ""
        entries.append(Entry(step.ref, HUES[step.phase], title, label, step.kind))
    return entries
