"""The further sheets that a table's workbook gets, unless its spec lists the views."""

from itertools import pairwise

from xlnet.data.dataset import Dataset
from xlnet.spec import Spec
from xlnet.spec.layers import Dense
from xlnet.spec.schema import View

_FEWEST_ROWS = 10
# Beyond these, Step is too large to read, and its copy of the batch slows every edit.
_MOST_PARAMETERS, _LARGEST_BATCH = 600, 100


def views_for_table(spec: Spec, dataset: Dataset, training_rows: int) -> tuple[View, ...]:
    if spec.data.image or spec.data.steps:
        return spec.workbook.views
    spec = next(iter(spec.variants.values()))  # the views are about the first run
    widths = (layer.size for layer in spec.network.hidden_layers if isinstance(layer, Dense))
    sizes = dataset.inputs.shape[1], *widths, dataset.targets.shape[1]
    parameters = sum((inputs + 1) * neurons for inputs, neurons in pairwise(sizes))
    batch = training_rows if spec.training.batch_size == "all" else spec.training.batch_size
    fits: dict[View, bool] = {
        "worth": training_rows >= _FEWEST_ROWS,
        "step": parameters <= _MOST_PARAMETERS and min(batch, training_rows) <= _LARGEST_BATCH,
    }
    return tuple(view for view, is_fit in fits.items() if is_fit)
