"""Which rows train the network, and which are held out."""

from collections.abc import Callable
from random import Random

import numpy as np

from xlnet.data.dataset import Dataset, Split
from xlnet.data.words import counted
from xlnet.errors import InputError

_Group = list[int]  # rows that stay together


def split(dataset: Dataset, validation: float, seed: int, shuffle: bool) -> Split:
    """Hold out the share `validation` of each class, or else the latest rows.

    Every class keeps a training row, and copies of a row stay on one side.
    """
    count = len(dataset.targets)
    # Of Random's methods, only random() is promised to stay the same in every Python.
    draw = Random(seed).random
    classes = _by_class(dataset, draw)
    spare = _in_proportion(classes) if dataset.dates is None else _latest_first(dataset, classes)
    if validation > 0 and not spare:
        cause = "there is only one" if count == 1 else "each class has only one"
        raise InputError(f"No row can be held out: {cause}. Add rows, or set validation = 0.")
    wanted = max(1, int(validation * count + 0.5)) if validation > 0 else 0
    held_out: set[int] = set()
    for group in spare:
        if len(held_out) >= wanted:
            break
        if dataset.dates is not None or len(group) <= wanted:  # one row must not be all the test
            held_out.update(group)
    held_out = held_out or set(min(spare, key=len) if wanted else ())
    training = [row for row in range(count) if row not in held_out]
    if shuffle:
        training.sort(key=lambda _: draw())
    parts = np.array(training, dtype=np.intp), np.array(sorted(held_out), dtype=np.intp)
    return Split(*parts, _notes(dataset, len(held_out)) if held_out else ())


def _by_class(dataset: Dataset, draw: Callable[[], float]) -> list[list[_Group]]:
    """Each class's rows in a random order, each row with its copies."""
    count, stratified = len(dataset.targets), bool(dataset.classes)
    duplicate_groups = (
        range(count) if dataset.duplicate_groups is None else dataset.duplicate_groups.tolist()
    )
    classes: dict[bytes, dict[int, _Group]] = {}
    for row in sorted(range(count), key=lambda _: draw()):
        label = dataset.targets[row].astype(bool).tobytes() if stratified else b""
        classes.setdefault(label, {}).setdefault(duplicate_groups[row], []).append(row)
    return [list(groups.values()) for groups in classes.values()]


def _in_proportion(classes: list[list[_Group]]) -> list[_Group]:
    # Taking a class's rows at even steps from 0 to 1 keeps any cut in proportion.
    spare = sorted(
        ((place + 0.5) / len(groups), turn, group)
        for turn, groups in enumerate(classes)
        for place, group in enumerate(groups[1:])
    )
    return [group for _, _, group in spare]


def _latest_first(dataset: Dataset, classes: list[list[_Group]]) -> list[_Group]:
    """The rows of each date together. Copies go with the earliest of them."""
    assert dataset.dates is not None
    dates: list[float] = dataset.dates.tolist()
    by_date: dict[float, _Group] = {}
    for groups in classes:
        dated = sorted((min(dates[row] for row in group), group) for group in groups)
        for date, group in dated[1:]:
            by_date.setdefault(date, []).extend(group)
    return [by_date[date] for date in sorted(by_date, reverse=True)]


def _notes(dataset: Dataset, held_out: int) -> tuple[str, ...]:
    notes = []
    if dataset.dates is not None:
        notes.append(
            f"The table is in date order, so the latest {counted(held_out, 'row')} "
            "are held out: the score is that of a forecast."
        )
    if dataset.duplicate_groups is not None:
        copies = len(dataset.duplicate_groups) - len(np.unique(dataset.duplicate_groups))
        notes.append(
            f"The table repeats {counted(copies, 'row')}. Copies stay on one side of the split."
        )
    return tuple(notes)
