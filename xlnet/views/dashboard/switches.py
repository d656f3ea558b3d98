"""A playground's switches on the Dashboard."""

from xlnet.calc import Ref
from xlnet.calc.functions import largest
from xlnet.sheet import Accepts, Highlight
from xlnet.spec.playground import MOST_NOISE
from xlnet.study.menu import FEATURES, OFF
from xlnet.study.switchboard import Switchboard
from xlnet.views.dashboard import controls
from xlnet.views.dashboard.panel import Stack
from xlnet.views.draft import Draft
from xlnet.views.look import EDITABLE, GREY, TEXT


def add(stack: Stack, study: Draft, board: Switchboard) -> None:
    names = study.book.names

    def switch(name: str, label: str, cell: Ref, accepts: Accepts) -> None:
        controls.add_field(stack, label, cell, accepts)
        names[name] = cell

    stack.heading("Data: change a yellow cell")
    switch("data_set", "Data set ▾", board.data_set, _one_of("data_sets"))
    accepts = Accepts(f"Type a number from 0 to {MOST_NOISE}.", 0, MOST_NOISE)
    switch("noise", f"Noise (0 to {MOST_NOISE})", board.noise, accepts)
    controls.add_seeds(stack, study)

    stack.take(1)
    stack.heading("Features that the network gets ▾")
    quarter, top = stack.width // 4, stack.take(-(-len(FEATURES) // 2))
    for k, (feature, cell) in enumerate(
        zip(FEATURES.values(), board.feature_switches, strict=True)
    ):
        row, left, span = top + k // 2, stack.left + k % 2 * 2 * quarter, (1, quarter)
        stack.sheet.write(row, left, feature.symbol, TEXT.but(align="right", indent=1), span)
        style = EDITABLE.but(align="center", bold=True)
        stack.sheet.place(cell, row, left + quarter, style, span, _one_of("on_or_off"))
        stack.sheet.format(cell, Highlight(cell.equals(OFF), colour=GREY))
        names[feature.name] = cell
    has_feature = largest(board.features_on, board.feature_axis) > 0
    study.demands.append((has_feature, "Check the features: switch at least one on."))

    stack.take(1)
    stack.heading("Network and training")
    switch("activation", "Activation ▾", board.activation, _one_of("activations"))
    for layer, cell in zip(study.network.layers, board.active, strict=False):
        most = layer.neurons.size
        name = "active_neurons" + (f"_{layer.number}" if layer.number > 1 else "")
        accepts = Accepts(f"Type a whole number from 1 to {most}.", 1, most, whole=True)
        switch(name, f"{board.neurons_label(layer.number)} (1 to {most})", cell, accepts)
    controls.add_rates(stack, study)
    controls.add_rewind(stack, study)
    stack.take(1)


def _one_of(options: str) -> Accepts:
    return Accepts("Choose from the cell's list.", options=options)
