"""From what the user asked for to a complete spec and its data."""

from collections.abc import Mapping
from math import prod
from os import PathLike
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from xlnet import limits
from xlnet.data import Dataset, load, split
from xlnet.data.default_views import views_for_table
from xlnet.data.defaults import defaults_for
from xlnet.data.image_defaults import image_defaults
from xlnet.data.lines import check_keys
from xlnet.data.synthetic import playground_rows
from xlnet.data.words import counted
from xlnet.errors import InputError
from xlnet.formats import defaults_1
from xlnet.lessons import FOLDER, spec_path
from xlnet.spec import Spec, Training
from xlnet.spec.outputs import RANGES
from xlnet.spec.overrides import by_section
from xlnet.spec.parsing import Settings, layered, parse_toml, to_spec
from xlnet.spec.rewording import LAYOUT_KEYS, reworded
from xlnet.spec.sense import check_playground, check_sense, check_text
from xlnet.study.problem import Problem
from xlnet.text import legible, read_text
from xlnet.tuning.beforehand import Beforehand
from xlnet.tuning.language import Language

_TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods"}


def resolve(source: str | PathLike[str] | None, overrides: Mapping[str, object]) -> Problem:
    """`source` is a lesson or a spec file. `overrides` has keys of any section, such as "file"."""
    changes = by_section(overrides)
    path = None if source is None else spec_path(source)
    has_own_data = "file" in overrides or "text" in overrides
    if path is None and not has_own_data:
        raise InputError(
            "Name a lesson or a spec file, or give a table with --data FILE --target COLUMN, or "
            "a list with --text FILE. 'xlnet list' shows the lessons."
        )
    origin = path.name if path else "The options"
    written, spec_notes = _read(path, overrides.get("encoding")) if path else ({}, ())
    if path:
        to_spec(layered({"data": {}}, written), origin)
    given, notes = _overridden(written, changes, path.stem if path else "")
    origin = "The options" if changes else origin
    spec = to_spec(given, origin)

    folder = path.parent if path and not has_own_data else Path()
    check_keys(spec.data)
    if spec.data.is_text:
        problem = _of_text(spec, given, path, folder, overrides.get("pretrain") != 0)
        return replace(problem, spec_notes=tuple(map(legible, spec_notes)))
    is_format_1 = spec.format == 1 and "file" not in overrides
    if spec.playground:
        check_playground(spec, spec.playground, given["data"])
        dataset, parts = playground_rows(spec.playground.points, spec.data.validation)
    else:
        dataset, parts = load(spec.data, folder, is_format_1=is_format_1), None
    table = folder / spec.data.file if spec.data.file else None
    name = (path or table or Path()).stem
    defaults = layered({"title": legible(name)}, defaults_for(dataset, spec, given))
    if table and spec.data.image and dataset.inputs.shape[1] == prod(spec.data.image):
        defaults = layered(defaults, image_defaults(dataset, spec, given))
    settled = layered(defaults, given)
    spec = to_spec(settled, origin)
    if table and is_format_1:
        shape = *dataset.inputs.shape, dataset.targets.shape[1]
        spec = defaults_1.with_defaults(spec, _keys(given), *shape)
    elif table and "hidden" not in _keys(settled) and not isinstance(spec.network.activation, str):
        hidden = spec.network.hidden * len(spec.network.activation)
        spec = replace(spec, network=replace(spec.network, hidden=hidden))
    check_sense(spec, dataset.inputs.shape[1], dataset.targets.shape[1])
    _check_targets(spec, dataset)
    _check_row_names(spec.data.row_names, len(dataset.inputs))

    parts = parts or split(dataset, spec.data.validation, spec.network.seed, table is not None)
    if table or spec.pretraining:
        limits.check_network(spec, dataset)
    beforehand = Beforehand(spec, dataset, parts, folder)
    if table and not is_format_1:
        beforehand.choose(_keys(settled), None)
    starts, start_origin = beforehand.pretrain(None) if spec.pretraining else ({}, "")
    spec = beforehand.spec
    notes += filter(None, [*beforehand.notes, start_origin])
    if table and all(each.training.batch_size == "all" for each in spec.variants.values()):
        parts = replace(parts, training=np.sort(parts.training))

    # The workbook holds the numbers, and has no use for a path on this machine.
    data = replace(
        spec.data, inputs=None, targets=None, encoding=None, file=table and legible(table.name)
    )
    if table and "views" not in given.get("workbook", {}):
        views = views_for_table(spec, dataset, len(parts.training))
        spec = replace(spec, workbook=replace(spec.workbook, views=views))
    early_table = spec.pretraining and spec.pretraining.file and folder / spec.pretraining.file
    if spec.pretraining:
        file = legible(early_table.name) if early_table else None
        early = replace(spec.pretraining, inputs=None, targets=None, file=file)
        spec = replace(spec, pretraining=early)
    sources = tuple(each for each in (path, table, early_table) if each)
    told = tuple(map(legible, (*dataset.notes, *parts.notes, *notes)))
    return Problem(
        name,
        replace(spec, data=data),
        dataset,
        parts,
        told,
        sources,
        tuple(map(legible, spec_notes)),
        starts,
        legible(start_origin),
    )


def _of_text(
    spec: Spec, given: Settings, path: Path | None, folder: Path, may_pretrain: bool
) -> Problem:
    check_text(spec, _keys(given))
    language = Language(spec, {*_keys(given), *given["data"]}, folder, path)
    language.choose(may_pretrain)
    limits.check_network(language.spec, language.dataset)
    if language.spec.pretraining:
        language.pretrain(None)
    language.sample()
    name = (path or language.files[0]).stem
    return Problem(
        name,
        replace(language.stored_spec, title=given.get("title", legible(name))),
        language.dataset,
        language.parts,
        tuple(map(legible, language.notes)),
        (*filter(None, [path]), *language.files),
        starts=language.starts,
        start_origin=legible(language.start_origin),
    )


def _keys(settings: Settings) -> set[str]:
    return {key for name in ("network", "training", "workbook") for key in settings.get(name, ())}


def _read(path: Path, encoding: object) -> tuple[Settings, tuple[str, ...]]:
    if path.suffix.lower() in _TABLE_SUFFIXES:
        raise InputError(
            f"{path.name} is not a spec. For a table, use --data FILE --target COLUMN; for a list "
            "of lines, --text FILE."
        )
    if path.parent == FOLDER:
        return parse_toml(path.read_text("utf-8"), path.name), ()
    text, notes = read_text(path, None if encoding is None else str(encoding))
    return parse_toml(text, path.name), notes


def _overridden(written: Settings, changes: Settings, name: str) -> tuple[Settings, list[str]]:
    """The spec with the user's changes, less what those make untrue."""
    kept, notes = layered({"data": {}, "network": {}}, written), []
    changed = {
        key
        for section, values in changes.items()
        for key, value in values.items()
        if written.get(section, {}).get(key) != (list(value) if isinstance(value, tuple) else value)
    } - {"encoding"}
    if varied := sorted(changed & {key for run in written.get("runs", []) for key in run}):
        raise InputError(
            f"This spec compares runs that differ in {varied[0]}, so one value can't replace it. "
            "Change the [[runs]] in a copy of the spec ('xlnet new')."
        )
    if "text" in changed:
        kept["data"] = {k: v for k, v in kept["data"].items() if k == "tokens"}
        kept["workbook"] = {k: v for k, v in kept.get("workbook", {}).items() if k != "prompt"}
    if "file" in changed:
        kept["data"] = {k: v for k, v in kept["data"].items() if k in ("scale", "validation")}
        if early := kept.get("pretraining"):
            kept["pretraining"] = {
                k: v for k, v in early.items() if k in Training.__struct_fields__
            }
    for new, old in (
        ("hidden", {"layers"}),
        ("layers", {"hidden", "activation", "weights", "biases"}),
    ):
        if new in changed:
            kept["network"] = {k: v for k, v in kept["network"].items() if k not in old}
    if changed & {"hidden", "seed", "file", "features", "target"} and "weights" in kept["network"]:
        kept["network"] = {
            k: v for k, v in kept["network"].items() if k not in ("weights", "biases")
        }
        notes.append("The spec's own start values gave way to values drawn from the seed.")
    values = {key: new for part in changes.values() for key, new in part.items() if key in changed}
    kept = reworded(kept, name, values)
    if "playground" in kept and changed - LAYOUT_KEYS:
        stale = {"recipes", "active"} if "hidden" in changed else {"recipes"}
        kept["playground"] = {k: v for k, v in kept["playground"].items() if k not in stale}
    given = layered(kept, changes)
    if "layers" in given["network"] and (
        short := {"hidden", "activation"} & given["network"].keys()
    ):
        raise InputError(
            f"--{min(short)} (network.{min(short)}) is for dense layers in short, "
            "but this network has network.layers. Keep one of the two."
        )
    if "pretrain" in changed:
        given["pretraining"]["iterations"] = given["pretraining"].pop("pretrain")
        if given["pretraining"]["iterations"] == 0:
            del given["pretraining"]
    return given, notes


def _check_targets(spec: Spec, dataset: Dataset) -> None:
    output, targets = spec.network.output, dataset.targets
    low, high, kind = RANGES[output]
    if targets.min() < low or targets.max() > high:
        raise InputError(
            f"A {output} output gives {kind}, but the targets run from {targets.min():g} "
            f'to {targets.max():g}. Use output = "linear" with a squared error.'
        )
    if output == "step" and not np.isin(targets, (0, 1)).all():
        raise InputError(
            'A step output gives only 0 or 1, but some targets lie between. Use output = "sigmoid".'
        )
    if output == "softmax" and not np.allclose(targets.sum(axis=1), 1):
        raise InputError(
            "A softmax's outputs add up to 1, but some rows of the targets do not. Give each row "
            'one class, or use output = "sigmoid".'
        )


def _check_row_names(names: tuple[str, ...] | None, count: int) -> None:
    if names is not None and len(names) != count:
        raise InputError(
            f"data.row_names has {counted(len(names), 'name')}, but the data has "
            f"{counted(count, 'row')}. Give each row one."
        )
