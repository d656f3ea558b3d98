"""What an imported study starts from: a trained model, its spec, and any table in its terms."""

from math import prod
from pathlib import Path
from typing import NamedTuple

import numpy as np

from xlnet.data import Codebook, Dataset
from xlnet.data.words import as_in_sheet
from xlnet.interchange.model import TrainedNet
from xlnet.reference.scores import accuracy, r_squared
from xlnet.spec import Spec
from xlnet.spec.parsing import Settings

# The products decide the wait after an edit, where each formula has hundreds.
_FORMULAS_FOR_ROWS, _PRODUCTS_FOR_ROWS = 1_000_000, 100_000_000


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
        if dataset.task == "regression":
            score = f"R² is {as_in_sheet(float(r_squared(outputs, targets)), '.3f')}"
        else:
            share = accuracy(outputs, targets, are_classes=dataset.task == "multiclass")
            score = f"accuracy is {as_in_sheet(float(share), '.1%')}"
        note = (
            f"On all {count:,} rows the model's {score}. The workbook has room for {room:,} of "
            "them, drawn at random; xlnet predict takes any number."
        )
        drawn = np.random.default_rng(self.spec.network.seed).choice(count, room, replace=False)
        return dataset.take(np.sort(drawn)), [note]
