"""A recurrent layer with a cell: gates decide what it forgets, takes in and shows."""

from xlnet.calc import Ref
from xlnet.nn.activations import ACTIVATIONS
from xlnet.nn.layers.rnn import net_input
from xlnet.nn.recording import Recorder
from xlnet.spec.layers import Lstm

TITLE = "LSTM"
_SIGMOID, _TANH = ACTIVATIONS["sigmoid"], ACTIVATIONS["tanh"]


def forward(layer: Recorder, spec: Lstm, x: Ref) -> Ref:
    x = layer.read(x, "steps", "features")
    steps, gates, units = x.axes[0], layer.axis("gate", 4), layer.axis("unit", spec.size)
    previous, z = net_input(layer, x, [gates, units])
    old_cell = layer.blank("previous_cell", "c⁻", "previous cell", (steps, units))

    taken = layer.activate("input_gate", "i", "input gate", z.at(gates, 0), _SIGMOID)
    kept = layer.activate("forget_gate", "f", "forget gate", z.at(gates, 1), _SIGMOID)
    candidate = layer.activate("candidate", "g", "candidate", z.at(gates, 2), _TANH)
    shown = layer.activate("output_gate", "o", "output gate", z.at(gates, 3), _SIGMOID)
    cell = layer.step("cell", "c", "cell", kept * old_cell + taken * candidate)
    squashed = layer.activate("squashed_cell", "c*", "squashed cell", cell, _TANH)
    state = layer.step("state", "h", "state", shown * squashed)

    layer.tape.recur(previous, steps, state.at(units, previous.axes[-1]))
    layer.tape.recur(old_cell, steps, cell)
    return state
