"""Observations as numbers, with the words that explain them."""

from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Task = Literal["regression", "binary", "multiclass"]


class Column(Struct, frozen=True):
    """One of the user's columns. Numbers have no categories."""

    name: str
    categories: tuple[str, ...] = ()

    @property
    def encoded_categories(self) -> tuple[str, ...]:
        """The categories that get a 0/1 column: of two, the second says it all."""
        return self.categories[1:] if len(self.categories) == 2 else self.categories

    @property
    def headers(self) -> tuple[str, ...]:
        """The names of its columns of numbers."""
        return tuple(f"{self.name}: {each}" for each in self.encoded_categories) or (self.name,)


class Dataset(Struct, frozen=True):
    inputs: NDArray[np.float64]  # observation, input; in the user's order and units
    targets: NDArray[np.float64]  # observation, output
    input_columns: tuple[Column, ...]
    target_columns: tuple[Column, ...]
    task: Task  # binary: every output is a 0/1 answer; multiclass: one output per class
    notes: tuple[str, ...] = ()  # what was done to the table, in sentences

    @property
    def input_names(self) -> list[str]:
        return [header for column in self.input_columns for header in column.headers]

    @property
    def target_names(self) -> list[str]:
        return [header for column in self.target_columns for header in column.headers]

    @property
    def classes(self) -> list[str]:
        """The names of the classes, where each observation has exactly one."""
        if self.task == "regression" or (self.task == "binary" and self.targets.shape[1] > 1):
            return []
        if len(self.target_columns) > 1:
            return self.target_names
        return list(self.target_columns[0].categories or ("0", "1"))


class Split(Struct, frozen=True):
    """Row numbers of the data, from 0. Batches take `training` in this order."""

    training: NDArray[np.intp]
    validation: NDArray[np.intp]
