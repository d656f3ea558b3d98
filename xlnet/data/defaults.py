"""The settings that follow from the data at a glance. `tuning` tries out a table's others."""

from collections.abc import Mapping

from xlnet.data.dataset import Dataset
from xlnet.spec import Spec

Given = Mapping[str, Mapping[str, object]]
Sections = dict[str, dict[str, object]]

OUTPUTS = {"regression": "linear", "binary": "sigmoid", "multiclass": "softmax"}
VALIDATION = 0.2
TINY_TABLE = 30  # rows; a score on five or fewer would say nothing


def defaults_for(dataset: Dataset, spec: Spec, given: Given) -> Sections:
    """Defaults by section and key, which suit both the data and the settings `given`.

    `spec` holds those settings and the schema's defaults. The caller lays `given` over the result.
    """
    output, loss = _output_and_loss(dataset, spec, given)
    defaults: Sections = {"network": {"output": output}, "training": {"loss": loss}}
    if spec.network.weights:
        defaults["network"]["hidden"] = [len(layer) or 1 for layer in spec.network.weights[:-1]]
    if spec.data.file is not None:
        validation = VALIDATION if len(dataset.inputs) >= TINY_TABLE else 0.0
        defaults["data"] = {"scale": "standard", "validation": validation}
    return defaults


def _output_and_loss(dataset: Dataset, spec: Spec, given: Given) -> tuple[str, str]:
    output = OUTPUTS[dataset.task]
    if "output" in given.get("network", {}):
        output = spec.network.output
    elif output == "linear" and spec.training.loss == "cross_entropy":
        output = "sigmoid"
    if output == "step":  # its derivative is the error itself, as the perceptron rule has it
        return output, "half_squared_error"
    classifies = dataset.task != "regression" and output in ("sigmoid", OUTPUTS[dataset.task])
    return output, "cross_entropy" if classifies else "squared_error"
