"""The iterations that xlnet runs before the sheet's. Their result is the sheet's start values."""

from pathlib import Path

import numpy as np
from msgspec.structs import replace

from xlnet import reference
from xlnet.data import Dataset, Split, load, split
from xlnet.errors import InputError
from xlnet.reference.arrays import Named
from xlnet.spec import Spec, Training
from xlnet.tuning.in_numpy import Rows, net_of

_OVERFLOWING = 1e100
_MOST_WORK = 1e11  # parameters times observations, over all iterations: some minutes
_OF_ONE_SOURCE = ("inputs", "targets", "file", "sheet", "header", "encoding")


def own_rows(spec: Spec, dataset: Dataset, parts: Split, folder: Path) -> Dataset | None:
    """The data under [pretraining], in the columns of `dataset`, and without its held-out rows."""
    keys = spec.pretraining.changes(spec.data) if spec.pretraining else {}
    if not keys:
        return None
    data = replace(spec.data, **dict.fromkeys(_OF_ONE_SOURCE) | keys)
    if (data.file is None) != (spec.data.file is None):
        raise InputError(
            "[pretraining] takes its data as [data] does: both from a file, or both typed in."
        )
    own = load(data, folder, dataset.codebook)
    if (own.input_names, own.target_names) != (dataset.input_names, dataset.target_names):
        raise InputError("The data under [pretraining] must have the same columns as [data].")
    own = own.without(dataset.take(parts.validation))
    if not len(own.inputs):
        raise InputError("Every row under [pretraining] is held out in [data]. Give it others.")
    return own.take(split(own, 0, spec.network.seed, shuffle=data.file is not None).training)


def pretrained(spec: Spec, dataset: Dataset, start: Named, rows: Rows) -> Named:
    training, count = _training(spec), len(rows.inputs)
    batch = count if training.batch_size == "all" else min(training.batch_size, count)
    net = net_of(replace(spec, training=replace(training, batch_size=batch)), dataset)
    if (most := int(_MOST_WORK / (batch * net.flat(start).size))) < training.iterations:
        raise InputError(
            f"The pretraining would take too long. Lower --pretrain to {most}, or set a smaller "
            "batch_size under [pretraining]."
        )
    with np.errstate(all="ignore"):
        last, costs = reference.train(net, start, *rows, keep=[-1], seed=spec.network.seed)
    if not (costs < _OVERFLOWING).all():
        raise InputError(
            f"The pretraining diverges. Set learning_rate = {training.learning_rate / 10:.3g} "
            f"under [pretraining], instead of {training.learning_rate:g}."
        )
    return {name: history[0] for name, history in last.items()}


def _training(spec: Spec) -> Training:
    """What it leaves out is as in the sheet. If the sheet's rate falls, so does its own."""
    assert spec.pretraining
    own = spec.pretraining.changes(spec.training)
    falling = {"decay": spec.pretraining.iterations} if spec.training.decay else {}
    return replace(spec.training, **falling | own)
