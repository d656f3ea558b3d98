"""A cell that keeps a memory, and gates that decide what enters it, stays in it and leaves it.

A step's net input is the four gates' units, one gate after another.
"""

import numpy as np

from xlnet.reference.activations import activate, slope
from xlnet.reference.arrays import Array, Named, shared, times
from xlnet.reference.layers.rnn import Rnn, in_sequence

GATES = {
    "input_gate": "sigmoid",
    "forget_gate": "sigmoid",
    "candidate": "tanh",
    "output_gate": "sigmoid",
}


class Lstm(Rnn):
    gates = len(GATES)

    def forward(self, p: Named, x: Array) -> Named:
        from_input = times(x, p["input"].mT, 2) + shared(p["bias"], 2)
        state = cell = np.zeros_like(from_input[..., 0, : self.spec.size])
        steps = []
        for t in range(self.shape[0]):
            z = from_input[..., t, :] + state @ p["state"].mT
            v = {"previous_state": state, "previous_cell": cell, "net_input": z}
            for (gate, function), part in zip(GATES.items(), np.split(z, 4, -1), strict=True):
                v[gate] = activate(function, part)
            cell = v["cell"] = v["forget_gate"] * cell + v["input_gate"] * v["candidate"]
            v["squashed_cell"] = np.tanh(cell)
            state = v["state"] = v["output_gate"] * v["squashed_cell"]
            steps.append(v)
        return in_sequence(steps)

    def backward(self, p: Named, x: Array, v: Named, by_output: Array) -> Named:
        later = {"previous_state": np.zeros(1), "previous_cell": np.zeros(1)}
        steps: list[Named] = []
        for t in reversed(range(self.shape[0])):
            now = {name: each[..., t, :] for name, each in v.items()}
            d = {"state": by_output[..., t, :] + later["previous_state"]}
            d["output_gate"] = d["state"] * now["squashed_cell"]
            d["squashed_cell"] = d["state"] * now["output_gate"]
            d["squashed_cell_slope"] = slope("tanh", now["cell"], now["squashed_cell"])
            d["cell"] = d["squashed_cell"] * d["squashed_cell_slope"] + later["previous_cell"]
            d["input_gate"] = d["cell"] * now["candidate"]
            d["candidate"] = d["cell"] * now["input_gate"]
            d["forget_gate"] = d["cell"] * now["previous_cell"]
            d["previous_cell"] = d["cell"] * now["forget_gate"]
            for gate, z in zip(GATES, np.split(now["net_input"], 4, -1), strict=True):
                d[f"{gate}_slope"] = slope(GATES[gate], z, now[gate])
            deltas = np.broadcast_arrays(*(d[gate] * d[f"{gate}_slope"] for gate in GATES))
            d["net_input"] = np.concatenate(deltas, axis=-1)
            d["previous_state"] = d["net_input"] @ p["state"]
            steps.insert(0, later := d)
        return in_sequence(steps)
