"""What a study starts from: data in typed cells, and a network that is fixed once it is built."""

from xlnet.calc import Axis, Expr, Model, Ref
from xlnet.nn.network import Network
from xlnet.nn.switches import Switches
from xlnet.problem import Problem


class Setup:
    """A playground replaces each part with one that follows its switches."""

    feature_symbols: tuple[str, ...] = ()

    def __init__(self, model: Model, problem: Problem) -> None:
        self.model, self.problem, dataset = model, problem, problem.dataset
        self.rows = Axis("data row", len(dataset.inputs))
        self.input_axis = model.labelled_axis("input", dataset.input_names)
        self.output_axis = model.labelled_axis("output", dataset.target_names)
        self.feature_axis = self.input_axis  # of what the network gets

    def data(self) -> tuple[Ref, Ref]:
        model, dataset = self.model, self.problem.dataset
        return (
            model.given("input in the data", dataset.inputs, self.rows, self.input_axis),
            model.given("target in the data", dataset.targets, self.rows, self.output_axis),
        )

    def features(self, inputs: Ref) -> list[Expr]:
        """One for each position of `feature_axis`, or none if the network gets the inputs."""
        return []

    def seed(self, value: int) -> Ref:
        return self.model.given("random seed", value)

    def switches(self, network: Network) -> Switches | None:
        return None
