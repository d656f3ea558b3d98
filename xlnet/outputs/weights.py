"""The weights at the shown iteration, with all that it takes to use them elsewhere."""

import json
from dataclasses import dataclass
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from xlnet import reference
from xlnet.calc import Array
from xlnet.checking.by_reference import reference_net
from xlnet.errors import InputError
from xlnet.outputs.trained import Trained, from_workbook
from xlnet.seals import BLANK_SEAL, check_output, write_sealed

FORMAT = 1


@dataclass(frozen=True)
class Export:
    path: Path
    sizes: tuple[int, ...]  # of the layers, the inputs first
    iteration: int


def export(
    workbook: str | PathLike[str],
    output: str | PathLike[str] | None = None,
    *,
    force: bool = False,
) -> Export:
    """Write the network at `show_iteration` as .json or .npz, by default beside the workbook.

    Bad input raises InputError, and then nothing is written.
    """
    source = Path(workbook)
    trained = from_workbook(source)
    path = source.with_suffix(".json") if output is None else Path(output)
    check_output(path, [".json", ".npz"], force, [source])
    net = reference_net(trained.claims.learnings[0], trained.values)
    iteration = int(trained.named("show_iteration"))
    parameters = trained.named("parameter_history")[iteration]
    _check(trained, net, parameters, source.name)

    layers = net.layers
    sizes = (*net.shape, *(layer.output_shape[-1] for layer in net.chain))
    weights, biases = (
        [net.named(parameters)[f"{k}.{name}"] for k in range(len(layers))]
        for name in ("weight", "bias")
    )
    input_centre, input_spread = trained.scaling("training_inputs")
    target_centre, target_spread = trained.scaling("training_targets")
    content = {
        "format": FORMAT,
        "title": trained.spec.title,
        "iteration": iteration,
        "sizes": sizes,
        "activations": [layer.spec.activation for layer in net.chain],
        "input_names": trained.labels(trained.names["training_inputs"].axes[-1]),
        "target_names": trained.target_names,
        "classes": np.array(trained.classes, str),
        "input_centre": input_centre,
        "input_spread": input_spread,
        "target_centre": target_centre,
        "target_spread": target_spread,
        "weights": weights,
        "biases": biases,
    }
    write_sealed(path, _npz(content) if path.suffix.lower() == ".npz" else _json(content))
    return Export(path, sizes, iteration)


def _check(trained: Trained, net: reference.Net, parameters: Array, name: str) -> None:
    """What is handed out must give the workbook's own predictions."""
    shown = trained.named("predictions")
    if not (np.isfinite(parameters).all() and np.isfinite(shown).all()):
        raise InputError(
            f"{name} has no weights at the shown iteration: its training has diverged by then. "
            "Lower the learning rate, or show an earlier iteration."
        )
    outputs = reference.predict(net, net.named(parameters), trained.named("training_inputs"))
    if not np.allclose(outputs, shown, rtol=1e-6, atol=1e-6):
        raise InputError(
            f"The weights in {name} do not give its predictions in a plain network, so they "
            "would mislead. Check the workbook with 'xlnet verify'."
        )


def _json(content: dict[str, Any]) -> bytes:
    """A line for each key."""
    lines = [
        f'  "{key}": {json.dumps(value, ensure_ascii=False, default=np.ndarray.tolist)}'
        for key, value in (content | {"seal": BLANK_SEAL.decode()}).items()
    ]
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def _npz(content: dict[str, Any]) -> bytes:
    arrays = dict(content)
    for key in "weights", "biases":
        arrays |= {f"{key}_{number}": each for number, each in enumerate(arrays.pop(key), 1)}
    buffer = BytesIO()
    np.savez(buffer, **arrays)
    with ZipFile(buffer, "a") as archive:
        archive.comment = BLANK_SEAL
    return buffer.getvalue()
