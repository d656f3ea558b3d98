"""The [playground] section: switches that retrain the workbook live."""

from typing import Annotated, Literal

from msgspec import Meta

from xlnet.spec.section import Amount, Section

MOST_NOISE = 5

DataSetName = Literal["circle", "xor", "blobs", "spiral"]
Feature = Literal["x1", "x2", "x1^2", "x2^2", "x1*x2", "sin x1", "sin x2"]
Neurons = Annotated[int, Meta(ge=0)]
Noise = Annotated[float, Meta(ge=0, le=MOST_NOISE)]


class Recipe(Section, frozen=True):
    """Settings for the user to try, and what comes of them. The rest stay as they were built."""

    name: str
    see: str = ""
    data_set: DataSetName | None = None
    noise: Noise | None = None
    features: tuple[Feature, ...] | None = None
    activation: str | None = None
    active: tuple[Neurons, ...] | None = None
    learning_rate: Amount | None = None
    l1: Amount | None = None
    l2: Amount | None = None


class Playground(Section, frozen=True):
    """Where the switches stand when the workbook opens."""

    points: Annotated[int, Meta(ge=20, le=2000)] = 240
    data_set: DataSetName = "circle"
    noise: Noise = 0.2
    features: tuple[Feature, ...] = ("x1", "x2")
    active: tuple[Neurons, ...] | None = None  # neurons in each hidden layer; by default all
    recipes: Annotated[tuple[Recipe, ...], Meta(max_length=12)] = ()
