"""From `build --model` to a model, its spec, and any table in its terms."""

import dataclasses
from collections.abc import Mapping
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from xlnet.data import Codebook, Dataset
from xlnet.errors import InputError
from xlnet.interchange.fitting import own_codebook, with_table
from xlnet.interchange.model import TrainedNet, require
from xlnet.spec import Spec
from xlnet.spec.overrides import by_section
from xlnet.spec.parsing import Settings, layered, to_spec
from xlnet.text import legible

_FROM_THE_MODEL = {"hidden", "activation", "layers", "output", "output_bias", "weights", "biases"}
_FROM_THE_MODEL |= {"start_range", "start_from", "scale", "steps", "pretrain", "text"}
# The products decide the wait after an edit, where each formula has hundreds.
_FORMULAS_FOR_ROWS, _PRODUCTS_FOR_ROWS = 1_000_000, 100_000_000
_FOR_A_TABLE = {"file", "target", "features", "sheet", "header", "encoding", "decimal", "dates"}
_WITHOUT_TRAINING = {*_FOR_A_TABLE, "task", "image", "iterations"}


class Imported(NamedTuple):
    name: str
    model: TrainedNet
    spec: Spec
    settings: Settings  # those of the spec that the user or the model gave
    codebook: Codebook
    dataset: Dataset | None
    notes: tuple[str, ...]
    sources: tuple[Path, ...]
    spec_notes: tuple[str, ...] = ()

    @property
    def room(self) -> int:
        """For how many rows the workbook has room, each on its way through the model."""
        net = self.model.net
        layers = net.named_layers.values()
        formulas = 2 * prod(net.shape) + 3 * sum(prod(each.output_shape) for each in layers) // 2
        products = sum(
            prod(each.output_shape) * prod(each.parameters.get("weight", ())[1:]) for each in layers
        )
        return max(min(_FORMULAS_FOR_ROWS // formulas, _PRODUCTS_FOR_ROWS // products), 2)

    def rows_within_reach(self) -> tuple[Dataset, list[str]]:
        """The table, or else a sample of it and a note with the score of the whole."""
        dataset, room = self.dataset, self.room
        assert dataset
        if (count := len(dataset.inputs)) <= room:
            return dataset, []
        outputs, targets = self.model.predict(dataset.inputs), dataset.targets
        if dataset.task == "multiclass":
            score = f"accuracy is {np.mean(outputs.argmax(1) == targets.argmax(1)):.1%}"
        elif dataset.task == "binary":
            score = f"accuracy is {np.mean(np.abs(outputs - targets) < 0.5):.1%}"
        else:
            unexplained = ((outputs - targets) ** 2).mean(0) / np.maximum(targets.var(0), 1e-300)
            score = f"R² is {1 - unexplained.mean():.3f}"
        note = (
            f"On all {count:,} rows the model's {score}. The workbook has room for {room:,} of "
            "them, drawn at random; xlnet predict takes any number."
        )
        drawn = np.random.default_rng(self.spec.network.seed).choice(count, room, replace=False)
        return dataset.take(np.sort(drawn)), [note]


def resolve_model(path: Path, overrides: Mapping[str, object]) -> Imported:
    _check_options(overrides)
    given = by_section({k: v for k, v in overrides.items() if (k, v) != ("iterations", 0)})
    data = to_spec(layered({"data": {}}, given), "The options").data
    require("onnx", "Reading an ONNX model")
    from xlnet.interchange.onnx_reading import read_onnx

    model, dataset, sources = read_onnx(path), None, (path,)
    if data.image:
        model = _as_image(model, (1, *data.image)[-3:])
    if data.file:
        model, dataset = with_table(model, data, Path())
    net, name = model.net, legible(path.stem)
    network = {
        "layers": msgspec.to_builtins(net.layers[:-1]),
        "output": net.output.activation,
        "output_bias": net.output.bias,
    }
    shape: dict[str, Any] = {"image": net.shape} if len(net.shape) == 3 else {}
    settings = layered({"title": name}, given, {"network": network, "data": shape})
    spec = to_spec(settings, "The options")
    shown = msgspec.structs.replace(spec.data, file=data.file and legible(Path(data.file).name))
    return Imported(
        name,
        model,
        msgspec.structs.replace(spec, data=shown),
        settings,
        dataset.codebook if dataset else own_codebook(model),
        dataset,
        tuple(map(legible, (*model.notes, *(dataset.notes if dataset else ())))),
        (*sources, Path(data.file)) if data.file else sources,
    )


def _check_options(overrides: Mapping[str, object]) -> None:
    for key in overrides:
        option = "--" + key.replace("_", "-")
        if key in _FROM_THE_MODEL:
            raise InputError(f"A model brings its own layers and scaling. Leave out {option}.")
        if key not in _WITHOUT_TRAINING and not overrides.get("iterations"):
            raise InputError(f"{option} is for training the model further. Add --iterations.")
        needs_table = key in _FOR_A_TABLE or (key == "iterations" and overrides[key])
        if needs_table and "file" not in overrides:
            raise InputError(f"{option} needs a table. Add --data FILE --target COLUMN.")


def _as_image(model: TrainedNet, shape: tuple[int, ...]) -> TrainedNet:
    net = model.net
    fits = prod(shape) == prod(net.shape) and net.layers[0].kind == "dense"
    if shape != net.shape and not fits:
        own, asked = ("×".join(map(str, each)) for each in (net.shape, shape))
        raise InputError(f"The model's input is {own}, and not {asked}. Leave out --image.")
    return dataclasses.replace(model, net=dataclasses.replace(net, shape=shape))
