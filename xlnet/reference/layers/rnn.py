"""state = tanh(W·x + U·previous state + b), and backpropagation through time."""

import numpy as np

from xlnet.reference.activations import slope
from xlnet.reference.arrays import Array, Named, Shape, earlier, outer, shared, times, total
from xlnet.reference.layer import Layer
from xlnet.spec import layers


class Rnn(Layer[layers.Rnn | layers.Lstm]):
    output = "state"
    gates = 1  # an LSTM has the same parameters for each of its gates

    @property
    def output_shape(self) -> Shape:
        return (self.shape[0], self.spec.size)

    @property
    def parameters(self) -> dict[str, Shape]:
        rows = self.gates * self.spec.size
        return {"input": (rows, self.shape[1]), "state": (rows, self.spec.size), "bias": (rows,)}

    def forward(self, p: Named, x: Array) -> Named:
        from_input = times(x, p["input"].mT, 2) + shared(p["bias"], 2)
        state, net_inputs = np.zeros((1, self.spec.size)), []
        for t in range(self.shape[0]):
            net_inputs.append(from_input[..., t, :] + state @ p["state"].mT)
            state = np.tanh(net_inputs[-1])
        z = np.stack(net_inputs, axis=-2)
        states = np.tanh(z)
        return {"previous_state": earlier(states), "net_input": z, "state": states}

    def backward(self, p: Named, x: Array, v: Named, by_output: Array) -> Named:
        slopes = slope("tanh", v["net_input"], v["state"])
        from_later, steps = np.zeros(1), list[Named]()
        for t in reversed(range(self.shape[0])):
            by_state = by_output[..., t, :] + from_later
            delta = by_state * slopes[..., t, :]
            from_later = delta @ p["state"]
            steps.insert(0, {"state": by_state, "net_input": delta, "previous_state": from_later})
        return in_sequence(steps) | {"state_slope": slopes}

    def by_input(self, p: Named, x: Array, v: Named, d: Named) -> Array:
        return times(d["net_input"], p["input"], 2)

    def gradient(self, p: Named, x: Array, v: Named, d: Named) -> Named:
        delta, previous = d["net_input"], v["previous_state"]
        return {
            "input": outer(delta, x, 2),
            "state": outer(delta, previous, 2),
            "bias": total(delta, 2),
        }


def in_sequence(steps: list[Named]) -> Named:
    """From each step's (..., unit) to (..., step, unit)."""
    return {
        name: np.stack(np.broadcast_arrays(*(step[name] for step in steps)), axis=-2)
        for name in steps[0]
    }
