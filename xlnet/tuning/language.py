"""From lines of text to a complete spec, the lines that the workbook holds, and its start values.

Each line through a GPT takes thousands of formulas. So a workbook holds a sample of a long list
and a few iterations, and most of the learning is pretraining.
"""

from collections.abc import Collection
from pathlib import Path
from random import Random

import numpy as np
from msgspec.structs import replace

from xlnet import reference
from xlnet.calc import size_of
from xlnet.data import Dataset, Split, split
from xlnet.data.lines import Lines, read_lines, text_datasets
from xlnet.data.words import counted
from xlnet.errors import InputError
from xlnet.nn.graph import Graph
from xlnet.reference.arrays import Named
from xlnet.spec import NetworkSpec, Spec
from xlnet.spec import layers as specs
from xlnet.spec.schema import Pretraining
from xlnet.text import legible
from xlnet.tuning.choices import filled
from xlnet.tuning.in_numpy import Rows, net_of, network_of, start_of
from xlnet.tuning.pretraining import pretrained

_TRAINING_FORMULAS, _WITHOUT_PRETRAINING, _HELD_OUT_FORMULAS = 260_000, 500_000, 300_000
_BACKWARD = 2  # times the cells of a forward pass, for one with its backward pass
_MOST_ITERATIONS, _FEWEST_ITERATIONS = 100, 3
_ON_DATA = 100  # lines of each part that a long list leaves there, at most
_TINY_LIST, _SHORT_LIST, _LONG_LIST = 20, 200, 2000
_WIDE_VOCABULARY = 80
_TRIED, _USUAL_PRETRAINING, _FOR_A_TINY_LIST = (40, 80, 160, 320, 640), 1200, 100
_PENALTY, _STRONGEST = 2, 0.06  # L2 times the lines, and L2 at most
_MOST_MEASURED = 3000  # lines


class Language:
    """`given` has the keys of [data], [network] and [training] that the user has set."""

    def __init__(self, spec: Spec, given: Collection[str], folder: Path, path: Path | None) -> None:
        """`folder` is where data.text starts from, and `path` the spec's file."""
        self.given, texts = given, [read_lines(spec.data, folder)]
        if keys := spec.pretraining.changes(spec.data) if spec.pretraining else {}:
            data = replace(spec.data, **{"text": None, "lines": None} | keys)
            if not data.is_text:
                raise InputError("[data] is text, so [pretraining] takes text or lines too.")
            texts.append(read_lines(data, path.parent if path else folder))
        self.texts: list[Lines] = texts
        self.dataset, *self.others = text_datasets(spec.data, *texts)
        self.notes = list(dict.fromkeys(n for d in (self.dataset, *self.others) for n in d.notes))
        count, is_filed = len(self.dataset.inputs), spec.data.text is not None
        if is_filed and count >= _TINY_LIST and "validation" not in given:
            share = 0.2 if count < _LONG_LIST else 0.1
            spec = replace(spec, data=replace(spec.data, validation=share))
        self.parts = split(self.dataset, spec.data.validation, spec.network.seed, is_filed)
        self.spec = filled(spec, given, output="softmax", loss="cross_entropy")
        self.starts: dict[NetworkSpec, Named] = {}
        self.start_origin = ""

    @property
    def files(self) -> list[Path]:
        return [each.path for each in self.texts if each.path]

    @property
    def stored_spec(self) -> Spec:
        """The workbook holds its lines, and has no use for a path on this machine."""
        spec, names = self.spec, [each.path and legible(each.path.name) for each in self.texts]
        data = replace(spec.data, text=names[0], lines=None if names[0] else (), encoding=None)
        early = spec.pretraining and replace(
            spec.pretraining, text=names[-1] if self.others else None, lines=None
        )
        context = len(self.dataset.input_columns)
        return replace(spec, data=replace(data, context=context), pretraining=early)

    def choose(self, may_pretrain: bool) -> None:
        """Typed lines with layers of their own keep the defaults of any typed spec."""
        spec, given, has_layers = self.spec, self.given, "layers" in self.given
        if may_pretrain and not has_layers and not spec.pretraining:
            spec = replace(spec, pretraining=Pretraining(0))
        is_started = bool(spec.pretraining) or "start_from" in given
        is_wide = is_started and len(self._lines_to_pretrain_on().inputs) >= _SHORT_LIST
        is_wide &= len(self.dataset.target_names) <= _WIDE_VOCABULARY
        spec = filled(spec, given, layers=_gpt(16 if is_wide else 8))
        if spec.data.text is None and has_layers:
            self.spec = spec
            return
        spec = filled(spec, given, optimizer="adam", betas=(0.9, 0.99), batch_size=2)
        size, lines = spec.training.batch_size, len(self.parts.training)
        each = _BACKWARD * self._cells(spec) * (lines if size == "all" else min(size, lines))
        each += 4 * network_of(spec, self.dataset).parameters.size
        affordable = (_TRAINING_FORMULAS if is_started else _WITHOUT_PRETRAINING) // each - 1
        iterations = min(max(affordable, _FEWEST_ITERATIONS), _MOST_ITERATIONS)
        spec = filled(spec, given, iterations=iterations)
        if "learning_rate" not in given:
            rate = (0.03 if spec.training.optimizer in ("adam", "rmsprop") else 0.3) / (
                30 if is_started else 1
            )
            spec = filled(spec, given, learning_rate=rate, decay=spec.training.iterations)
        if early := spec.pretraining:
            usual = {"optimizer": "adam", "learning_rate": 0.02, "batch_size": 32}
            spec = replace(spec, pretraining=replace(early, **usual | early.changes(spec.training)))
        self.spec = spec

    def pretrain(self, start: Named | None) -> None:
        spec, lines = self.spec, self._lines_to_pretrain_on()
        assert spec.pretraining
        start = start or start_of(spec, self.dataset)
        if not spec.pretraining.iterations:
            self.spec = spec = _best_pretraining(spec, lines, start)
        assert spec.pretraining
        iterations = spec.pretraining.iterations
        values = pretrained(spec, lines, start, Rows(lines.inputs, lines.targets))
        self.starts = {spec.network: values}
        source = counted(len(lines.inputs), "line" if self.others else "training line")
        self.start_origin = (
            f"The start values are pretrained: xlnet ran {counted(iterations, 'iteration')} on "
            f"{source} from {self.texts[-1].source}, outside this workbook."
        )
        self.notes.append(self.start_origin)
        held_out = self.dataset.take(self._held_out()[:_MOST_MEASURED])
        if len(held_out.inputs) and not self.others and not spec.data.answer_length:
            noun = spec.data.tokens.removesuffix("s")
            self.notes.append(
                f"On {counted(len(held_out.inputs), 'held-out line')}, which it never saw, that "
                f"gave a loss of {_loss(spec, values, held_out):.2f} per {noun}. Counting pairs of "
                f"{noun}s gives {_loss_of_pairs(lines, held_out):.2f}."
            )

    def sample(self) -> None:
        """Leaves of a file's lines those that the workbook has formulas for."""
        spec, whole = self.spec, len(self.dataset.inputs)
        size = spec.training.batch_size
        if spec.data.text is None:
            return
        reached = whole if size == "all" else size * (spec.training.iterations + 1)
        training = self.parts.training[: max(reached, _ON_DATA)]
        affordable = max(_HELD_OUT_FORMULAS // self._cells(spec), 1)
        held_out = self._held_out()[: min(affordable, _ON_DATA)]
        # Where the batches reach only a few lines, those come first. Else the file's order stays.
        kept = np.r_[training, held_out]
        order = np.arange(len(kept)) if reached < len(training) else kept.argsort()
        self.dataset = self.dataset.take(kept[order])
        places = order.argsort()
        self.parts = Split(places[: len(training)], np.sort(places[len(training) :]))
        if len(kept) < whole:
            self.notes.append(
                f"The workbook holds a sample of the {whole:,} lines: {len(training):,} training "
                f"lines and {len(held_out):,} held-out ones."
            )

    def _held_out(self) -> np.typing.NDArray[np.intp]:
        """In an order that makes the first ones a random sample."""
        draw = Random(self.spec.network.seed + 1).random
        return np.array(sorted(self.parts.validation, key=lambda _: draw()), np.intp)

    def _lines_to_pretrain_on(self) -> Dataset:
        """Never a held-out line, nor a copy of one."""
        if not self.others:
            return self.dataset.take(self.parts.training)
        own = self.others[0].without(self.dataset.take(self.parts.validation))
        if not len(own.inputs):
            raise InputError("Every line under [pretraining] is held out in [data]. Give others.")
        is_filed = bool(self.spec.pretraining and self.spec.pretraining.text)
        return own.take(split(own, 0, self.spec.network.seed, is_filed).training)

    def _cells(self, spec: Spec) -> int:
        """Of one line's way forward."""
        graph = Graph(network_of(spec, self.dataset), "cross_entropy", lambda _: None)
        steps = (node for node in graph.forward if node.cells == "always")
        return sum(size_of(node.ref.axes) for node in steps)


def _gpt(width: int) -> tuple[specs.LayerSpec, ...]:
    return (
        specs.Embedding(width, positions=True),
        specs.Residual((specs.RmsNorm(), specs.Attention(heads=2))),
        specs.Residual((specs.RmsNorm(), specs.Dense(2 * width, "relu"), specs.Dense(width))),
    )


def _pretraining(spec: Spec, **keys: object) -> Spec:
    assert spec.pretraining
    return replace(spec, pretraining=replace(spec.pretraining, **keys))


def _best_pretraining(spec: Spec, lines: Dataset, start: Named) -> Spec:
    """A short list is soon learned by heart. So some of its training lines judge each setting."""
    count = len(lines.inputs)
    if count >= _LONG_LIST:
        return _pretraining(spec, iterations=_USUAL_PRETRAINING)
    if len(set(lines.contents())) < 0.8 * _TINY_LIST:
        return _pretraining(spec, iterations=_FOR_A_TINY_LIST)
    parts = split(lines, 0.2, spec.network.seed, shuffle=True)
    fitted, judged = lines.take(parts.training), lines.take(parts.validation)
    rows, losses = Rows(fitted.inputs, fitted.targets), dict[Spec, float]()
    usual = round(min(_PENALTY / count, _STRONGEST), 3)
    for l2 in (usual, usual / 10) if count < _SHORT_LIST else (usual,):
        before = np.inf
        for length in _TRIED:
            tried = _pretraining(spec, iterations=length, l2=l2)
            losses[tried] = round(_loss(spec, pretrained(tried, lines, start, rows), judged), 4)
            if losses[tried] > before:
                break
            before = losses[tried]
    return min(losses, key=losses.__getitem__)


def _loss(spec: Spec, values: Named, lines: Dataset) -> float:
    net = net_of(spec, lines)
    losses = reference.losses(net, reference.forward(net, values, lines.inputs), lines.targets)
    return float(losses.sum() / np.count_nonzero(lines.targets))


def _loss_of_pairs(training: Dataset, held_out: Dataset) -> float:
    """Of predicting each token by how often it follows the one before."""

    def pairs(lines: Dataset) -> tuple[np.typing.NDArray[np.intp], ...]:
        return tuple(
            each[lines.targets > 0].astype(np.intp) - 1 for each in (lines.inputs, lines.targets)
        )

    counts = np.full([len(training.target_names)] * 2, 0.5)
    np.add.at(counts, pairs(training), 1)
    return float(-np.log(counts / counts.sum(axis=1, keepdims=True))[pairs(held_out)].mean())
