"""What parts of a workbook claim to be, in terms that the reference can check.

Workbooks store these, so their fields are part of the format.
"""

from msgspec import Struct

from xlnet.calc import Axis, Expr, Ref
from xlnet.nn.activations import ACTIVATIONS, Activation
from xlnet.nn.network import Layer, Network
from xlnet.nn.switches import Switches
from xlnet.spec import Training


class Result(Struct, frozen=True):
    kind: str  # one of the steps in nn.trace, or "cost" or "gradient"
    layer: int  # from 1
    ref: Ref


class Pass(Struct):
    """`results` come from running the network with these parameters on these observations."""

    parameters: Ref
    inputs: Expr
    observations: Axis | None  # None for a single observation
    targets: Expr | None = None
    results: list[Result] = []


class Update(Struct, frozen=True):
    """One step of the optimizer. The parameters are under the key "parameters"."""

    number: Expr  # from 1
    gradient: Ref
    before: dict[str, Ref]
    after: dict[str, Ref]


class Batches(Struct, frozen=True):
    """`batch` holds, for each iteration, the next rows of `table`."""

    table: Ref  # row, column
    batch: Ref
    iterations: Axis
    observations: Axis


class Scaled(Struct, frozen=True):
    """`scaled` is `raw`, scaled by the statistics of `basis`."""

    method: str
    basis: Ref  # row, column
    raw: Ref
    scaled: Ref


class Prepared(Struct, frozen=True):
    """Tables that are filled in and scaled by the statistics of the training rows of `basis`."""

    method: str  # "fixed" if the statistics are given
    basis: Ref  # row, column
    training: Ref | None  # the numbers of its training rows, unless all are
    gappy: dict[int, Ref]  # typed cells that count in the place of a column of `basis`
    scaled: tuple[bool, ...]  # by column
    is_shared: bool
    statistics: dict[str, Ref]  # those of fill, centre and spread that have cells
    results: list[tuple[Ref, Ref | None, Ref]]  # a table, the numbers of some rows, the result


class Learning(Struct):
    """One network with its way of training, and all that is claimed of it."""

    network: Network
    training: Training
    settings: dict[str, Ref]  # cells that override `training`: learning_rate, l1, l2
    passes: list[Pass] = []
    updates: list[Update] = []
    switches: Switches | None = None

    def activation(self, layer: Layer) -> Activation:
        """Of any layer but a softmax."""
        if self.switches and not layer.is_output:
            return self.switches.chosen_activation(layer)
        return ACTIVATIONS[layer.activation]


class Claims(Struct):
    learnings: list[Learning] = []
    batches: list[Batches] = []
    scalings: list[Scaled] = []  # in format 1
    preparations: list[Prepared] = []
