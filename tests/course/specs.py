"""Small specs to assign."""

from tests.specs import XOR, write_spec

BOTH = ["fill_in", "find_the_bug"]
NETWORKS = {
    "convolution": (
        {"image": [3, 5]},
        15,
        [
            {"kind": "conv", "filters": 1, "size": 2, "activation": "tanh"},
            {"kind": "max_pool", "size": 2},
        ],
    ),
    "attention": ({"steps": 2}, 4, [{"kind": "attention"}]),
    "rnn": ({"steps": 2}, 2, [{"kind": "rnn", "size": 2}]),
    "masked": ({"steps": 3}, 6, [{"kind": "attention", "causal": True}, {"kind": "rms_norm"}]),
    "padded": (
        {"image": [2, 2]},
        4,
        [{"kind": "conv", "filters": 2, "size": 2, "padding": 1}, {"kind": "mean_pool", "size": 2}],
    ),
    "lstm": ({"steps": 2}, 2, [{"kind": "lstm", "size": 1}]),
}


def spec_of(folder, name, **exercise):
    data, inputs, layers = NETWORKS[name]
    data = data | {"inputs": [[0] * inputs, [1] * inputs], "targets": [[0], [1]]}
    network, training = {"layers": layers}, {"learning_rate": 0.5, "optimizer": "sgd"}
    path = folder / "spec.toml"
    return write_spec(path, data=data, network=network, training=training, exercise=exercise)


def small_spec(folder, network=None, training=None, **exercise):
    """A 2-3-1 network, so that its matrices have a row in the middle."""
    return write_spec(
        folder / "spec.toml",
        data=XOR,
        network={"hidden": [3], "output": "sigmoid"} | (network or {}),
        training={"learning_rate": 0.7} | (training or {}),
        exercise=exercise,
    )
