"""`start_from`: a network that was trained before, and the new data in its terms."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from xlnet.calc.entries import with_nan
from xlnet.data import Dataset, Split, load, split
from xlnet.data.dataset import FixedScaling
from xlnet.data.words import counted, listed, quoted
from xlnet.errors import InputError
from xlnet.interchange.weight_reading import SUFFIXES, Weights, read_weights
from xlnet.reference.arrays import Array, Named, Shape
from xlnet.reopened.trained import Trained, from_workbook
from xlnet.spec import Spec
from xlnet.spec.parsing import Settings, layered
from xlnet.tuning.in_numpy import Rows, net_of, prepared

_OF_THE_LAYERS = ("hidden", "activation", "layers")
_OF_THE_ROWS = {"file", "inputs", "text", "lines"}


class Earlier(NamedTuple):
    path: Path
    weights: Weights
    workbook: Trained | None = None
    gives_rows: bool = False  # the user has named no data, so the workbook's is taken

    @property
    def origin(self) -> str:
        at = f", at its iteration {self.workbook.iteration:,}" if self.workbook else ""
        return f"The start values are those of {self.path.name}{at}."

    def under(self, given: Settings) -> Settings:
        """The user's settings, and this network's where those are silent."""
        own = layered({"network": {}, "data": {}}, self.weights.settings)
        if given["network"].keys() & {"hidden", "layers"}:
            has_depth = isinstance(own["network"].get("activation"), str)
            dropped = {*_OF_THE_LAYERS} - ({"activation"} if has_depth else set())
            own["network"] = {k: v for k, v in own["network"].items() if k not in dropped}
        if self.workbook and self.gives_rows:
            spec = self.workbook.spec
            own["data"] = own["data"] | {"file": spec.data.file, "validation": spec.data.validation}
            if spec.data.file is None:  # a table's settings are tried out anew
                own["training"] = msgspec.to_builtins(spec.training)
        if self.workbook and layered(own, given)["data"].get("file"):
            # Another penalty would pull the weights away from where they have settled.
            training = self.workbook.spec.training
            kept = {"l1": training.l1, "l2": training.l2, "reduction": training.reduction}
            own["training"] = own["training"] | kept
        return layered(own, given)

    def dataset(self, spec: Spec, folder: Path) -> Dataset:
        """Labels, fills and scaling stay the earlier ones, or the weights would mean nothing."""
        workbook, names = self.workbook, self.weights.names
        if workbook and self.gives_rows:
            inputs, targets = (workbook.named(f"data_{role}") for role in ("inputs", "targets"))
            dataset = Dataset(with_nan(inputs), targets, workbook.codebook)
        else:
            dataset = load(spec.data, folder, workbook.codebook if workbook else None)
        own = dataset.input_names, dataset.target_names
        for role, found, wanted in zip(("input", "target"), own, names or own, strict=True):
            if len(found) != len(wanted) or (spec.data.file and found != wanted):
                raise InputError(
                    f"{self.path.name} was trained with {counted(len(wanted), role)}, "
                    f"{_listed(wanted)}, but the data gives {_listed(found)}. "
                    + ("" if workbook else "Start from the workbook, which finds them by name.")
                )
        if workbook and spec.data.scale != (scale := workbook.spec.data.scale):
            raise InputError(f"{self.path.name} was trained with --scale {scale}. Keep that.")
        return replace(dataset, fixed_scalings=self.weights.scalings)

    def split(self, spec: Spec, dataset: Dataset) -> Split:
        """Rows keep their side: one that trained the network would flatter the held-out score."""
        share, seed = spec.data.validation, spec.network.seed
        if not self.workbook:
            parts = split(dataset, share, seed, spec.data.file is not None)
            note = f"Any held-out rows that {self.path.name} was trained on flatter the score."
            return replace(parts, notes=(*parts.notes, note)) if share else parts
        keys = _keys(prepared(spec, dataset, dataset))
        trained_on, held_out = (
            np.array([key in known for key in keys])
            for known in (self._rows("training"), self._rows("validation"))
        )
        held_out &= ~trained_on & (share > 0)
        new = np.flatnonzero(~trained_on & ~held_out)
        if share * len(new) >= 1 and len(new) > len(dataset.classes):
            held_out[new[split(dataset.take(new), share, seed, False).validation]] = True
        kept = np.flatnonzero(~held_out)
        order = split(dataset.take(kept), 0, seed, spec.data.file is not None).training
        note = f"The rows that {self.path.name} trained on are not held out."
        notes = (note,) if share and trained_on.any() else ()
        return Split(kept[order], np.flatnonzero(held_out), notes)

    def start(self, spec: Spec, dataset: Dataset) -> Named:
        for each in spec.variants.values():
            self._check(net_of(each, dataset).shapes)
        return self.weights.parameters

    def _check(self, shapes: dict[str, Shape]) -> None:
        parameters, source = self.weights.parameters, self.path.name
        if missing := [name for name in shapes if name not in parameters]:
            found = listed(list(parameters), 12) or "no parameters"
            raise InputError(
                f"{source} has no {listed(missing)}. It has {found}, and the network needs "
                f"{listed(list(shapes), 12)}. Layers are numbered from 0, and an activation is "
                "no layer."
            )
        for name, shape in shapes.items():
            if parameters[name].shape != shape:
                raise InputError(
                    f"In {source}, {name} has the shape {list(parameters[name].shape)}, but the "
                    f"network needs {list(shape)}. Give it the layers and the inputs of {source}."
                )
        if spare := [name for name in parameters if name not in shapes]:
            raise InputError(
                f"{source} has {listed(spare)}, for which the network has no place. Give it the "
                f"layers of {source}."
            )

    def _rows(self, part: str) -> set[bytes]:
        if not self.workbook or f"{part}_inputs" not in self.workbook.names:
            return set()
        return set(_keys(Rows(*(self.workbook.named(f"{part}_{role}") for role in Rows._fields))))


def read_earlier(path: Path, given: Settings) -> Earlier:
    has_rows = bool(given["data"].keys() & _OF_THE_ROWS)
    if path.suffix.lower() in SUFFIXES:
        if not has_rows:
            raise InputError(f"{path.name} holds no rows to train on. Add --data, or name a spec.")
        return Earlier(path, read_weights(path))
    if path.suffix.lower() != ".xlsx":
        hint = " For an ONNX model, use --model." if path.suffix.lower() == ".onnx" else ""
        kinds = listed([".xlsx", *SUFFIXES])
        raise InputError(f"Start values can't be read from {path.name}, only from {kinds}.{hint}")
    workbook = from_workbook(path)
    if workbook.spec.playground or not workbook.has_training:
        raise InputError(f"{path.name} is a playground or a model, which can't be continued.")
    net, parameters = workbook.shown_network()
    if not np.isfinite(net.flat(parameters)).all():
        raise InputError(
            f"The training in {path.name} has diverged by the shown iteration. Show an earlier one."
        )
    if vocabulary := workbook.codebook.vocabulary:
        if not has_rows:
            raise InputError(f"{path.name} holds only a sample of its lines. Add --text FILE.")
        of_text = {"data": {"vocabulary": vocabulary.tokens[:-1]}}
        return Earlier(
            path, Weights(parameters, layered(_settings(workbook.spec), of_text)), workbook
        )
    inputs, targets = (
        FixedScaling(*workbook.preparation(f"training_{role}")) for role in Rows._fields
    )
    names = workbook.codebook.input_names, workbook.codebook.target_names
    weights = Weights(parameters, _settings(workbook.spec), (inputs, targets), names)
    return Earlier(path, weights, workbook, not has_rows)


def _settings(spec: Spec) -> Settings:
    """Those that say what the network is, and what it reads."""
    first = msgspec.to_builtins(next(iter(spec.variants.values())))
    layers = ("hidden", "activation") if spec.network.layers is None else ("layers",)
    of_text = ("tokens", "context", "answer_length")
    wanted = {
        "network": (*layers, "output", "output_bias", "seed"),
        "data": of_text if spec.data.is_text else ("image", "steps", "scale"),
        "training": ("loss",),
    }
    return {
        section: {key: first[section][key] for key in keys if first[section][key] is not None}
        for section, keys in wanted.items()
    }


def _keys(rows: Rows) -> list[bytes]:
    """Rounded, since a sheet and NumPy may differ in the last digits."""
    numbers: Array = np.hstack([each.reshape(len(each), -1) for each in rows])
    return [row.tobytes() for row in (numbers.round(9) + 0.0).astype(np.float32)]


def _listed(names: Iterable[str]) -> str:
    return listed([quoted(name) for name in names], 12)
