"""What a table's spec of format 1 means by the settings that it leaves out. Never change these."""

from collections.abc import Collection
from itertools import pairwise

from msgspec.structs import replace

from xlnet.spec import Spec

LETTERS = {"w": "a", "h": "A", "subscripts": False}  # which its lesson's words may use
_RATES = {"sgd": 0.5, "momentum": 0.1, "rmsprop": 0.01, "adam": 0.04}
_LINEAR_OUTPUT_RATES = _RATES | {"sgd": 0.05, "momentum": 0.02}
_TRAINING_FORMULAS = 520_000


def with_defaults(spec: Spec, given: Collection[str], rows: int, inputs: int, outputs: int) -> Spec:
    """`given` has the keys that the spec sets, and `rows` counts the held-out ones too."""
    rows = max(1, round(rows * (1 - spec.data.validation)))
    network = spec.network
    if "hidden" not in given and not network.weights:
        depth = 1 if isinstance(network.activation, str) else len(network.activation)
        network = replace(network, hidden=(max(12 if rows >= 1000 else 8, 2 * outputs),) * depth)
    if "activation" not in given:
        is_smooth = network.output == "linear" and rows < 100
        network = replace(network, activation="tanh" if is_smooth else "relu")
    training = _training(spec, given, (inputs, *network.hidden, outputs), rows)
    left_out = {key: value for key, value in training.items() if key not in given}
    return replace(spec, network=network, training=replace(spec.training, **left_out))


def _training(
    spec: Spec, given: Collection[str], sizes: tuple[int, ...], rows: int
) -> dict[str, object]:
    optimizer = spec.training.optimizer if "optimizer" in given else "adam"
    batch = min(rows, max(32, 5 * sizes[-1]))
    if "batch_size" in given:
        batch = rows if spec.training.batch_size == "all" else spec.training.batch_size

    is_linear = spec.network.output == "linear"
    rate = (_LINEAR_OUTPUT_RATES if is_linear else _RATES)[optimizer]
    l2 = min(0.01, 2.5 / rows) if len(sizes) > 2 else 0.0
    follows_gradient_size = optimizer in ("sgd", "momentum")
    if follows_gradient_size and is_linear:
        rate *= min(1, 8 / sizes[0])
    if spec.training.reduction == "sum":
        l2 *= batch
        rate /= batch if follows_gradient_size else 1

    is_sized = "batch_size" in given or "hidden" in given
    return {
        "optimizer": optimizer,
        "learning_rate": float(f"{rate:.0e}"),
        "iterations": max(100 if is_sized else 30, _iterations(sizes, batch, rows)),
        "batch_size": "all" if batch >= rows else batch,
        "l2": float(f"{l2:.0e}"),
    }


def _iterations(sizes: tuple[int, ...], batch: int, rows: int) -> int:
    inputs, *hidden, outputs = sizes
    parameters = sum((before + 1) * neurons for before, neurons in pairwise(sizes))
    formulas = batch * (inputs + 3 * sum(hidden) + 5 * outputs + 4) + 4 * parameters
    wanted = min(250, max(100, round(0.6 * rows, -1)))
    affordable = _TRAINING_FORMULAS // formulas - 1
    return int(min(wanted, affordable if affordable < 100 else affordable // 10 * 10))
