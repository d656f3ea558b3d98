"""The data as quantities: as the user typed it, split in two, and scaled."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from xlnet.calc import Axis, Expr, Pick, Ref
from xlnet.nn.claims import Claims, Scaled
from xlnet.nn.network import numbered
from xlnet.nn.scaling import Scaling, fit_scaling
from xlnet.study.setup import Setup


class Part(Struct, frozen=True):
    """The training rows, or the held-out ones."""

    title: str
    rows: Axis
    order: Ref | None  # each one's row in the data, unless they are all the data in order
    raw_inputs: Ref
    raw_targets: Ref
    features: Ref  # the raw inputs, unless the network gets values that are worked out from them
    inputs: Ref
    targets: Ref


class Observations:
    def __init__(self, setup: Setup, claims: Claims) -> None:
        model, problem = setup.model, setup.problem
        self.setup, self.model, dataset, split = setup, model, problem.dataset, problem.split
        self.rows, self.output_axis = setup.rows, setup.output_axis
        self.input_axis, self.feature_axis = setup.input_axis, setup.feature_axis
        self.inputs, self.targets = setup.data()

        raw: dict[str, tuple[Axis, Ref | None, Ref, Ref]]
        if np.array_equal(split.training, np.arange(self.rows.size)):
            raw = {"training": (self.rows, None, self.inputs, self.targets)}
        else:
            chosen = {"training": split.training, "held-out": split.validation}
            raw = {title: self._chosen(title, rows) for title, rows in chosen.items() if len(rows)}

        method = problem.spec.data.scale
        features = {title: self._features(inputs) for title, (_, _, inputs, _) in raw.items()}
        basis_inputs, basis_targets = features["training"], raw["training"][-1]
        scales_targets = dataset.task == "regression" and problem.spec.network.output == "linear"
        self.input_scaling = self.target_scaling = None
        if method != "none":
            self.input_scaling = fit_scaling(model, method, basis_inputs)
            if scales_targets:
                self.target_scaling = fit_scaling(model, method, basis_targets)

        def scaled(meaning: str, table: Ref, basis: Ref, scaling: Scaling | None) -> Ref:
            if scaling is None:
                return table
            result = model.define(f"scaled {meaning}", scaling.apply(table))
            claims.scalings.append(Scaled(method, basis, table, result))
            return result

        self.parts: list[Part] = []
        for title, (rows, order, inputs, targets) in raw.items():
            x = scaled("input", features[title], basis_inputs, self.input_scaling)
            y = scaled("target", targets, basis_targets, self.target_scaling)
            self.name_columns(x, y)
            self.parts.append(Part(title, rows, order, inputs, targets, features[title], x, y))

    @property
    def feature_names(self) -> list[str]:
        """Of the network's inputs."""
        return list(self.model.equations.labels[self.feature_axis.name])

    @property
    def training(self) -> Part:
        return self.parts[0]

    @property
    def held_out(self) -> Part | None:
        return self.parts[1] if len(self.parts) > 1 else None

    @property
    def row_names(self) -> tuple[str, ...] | None:
        names = self.setup.problem.spec.data.row_names
        return names if names and len(names) == self.rows.size else None

    def row_labels(self, part: Part) -> Sequence[str | float]:
        """Each row's name, or else its number in the data."""
        split, names = self.setup.problem.split, self.row_names
        places = split.training if part is self.training else split.validation
        return [names[k] for k in places] if names else [int(k) + 1 for k in places]

    def name_columns(self, inputs: Ref, targets: Ref | None = None) -> None:
        self.model.known_as(inputs, numbered("x", self.feature_axis, self.setup.feature_symbols))
        if targets:
            self.model.known_as(targets, numbered("y", self.output_axis))

    def for_network(self, raw_inputs: Ref) -> Ref:
        """Other inputs in the user's units, prepared like the data. New cells only if need be."""
        inputs = self._features(raw_inputs, self.input_scaling)
        self.name_columns(inputs)
        return inputs

    def in_units(self, outputs: Expr) -> Expr:
        return self.target_scaling.undo(outputs) if self.target_scaling else outputs

    def _features(self, raw: Ref, scaling: Scaling | None = None) -> Ref:
        features, axis = self.setup.features(raw), self.feature_axis
        if not features:
            return self.model.define("scaled input", scaling.apply(raw)) if scaling else raw
        rows = (each for each in raw.axes if each != self.input_axis)
        table = self.model.declare("scaled feature" if scaling else "feature", *rows, axis)
        for k, value in enumerate(features):
            self.model.assign(
                table.at(axis, k), scaling.apply(value).at(axis, k) if scaling else value
            )
        return table

    def _chosen(self, title: str, places: NDArray[np.intp]) -> tuple[Axis, Ref | None, Ref, Ref]:
        rows = Axis(f"{title} row", len(places))
        order = self.model.given("row of the data", places + 1, rows)
        inputs = self.model.define(f"{title} input", Pick(self.inputs, self.rows, order))
        targets = self.model.define(f"{title} target", Pick(self.targets, self.rows, order))
        return rows, order, inputs, targets
