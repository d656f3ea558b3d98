"""A workbook of format 1 has no codebook, but its form for one observation tells the same."""

from xlnet.calc import Values
from xlnet.data import Codebook, Column
from xlnet.data.codebook import Task
from xlnet.manifest import Manifest

_FIELD = "your own "


def codebook_of(manifest: Manifest, values: Values) -> Codebook:
    equations, inputs = manifest.equations, []
    for quantity, accepts in sorted(manifest.editable.items()):
        meaning = equations.quantities[quantity].meaning
        if meaning.startswith(_FIELD):
            labels = values[manifest.names[accepts.options].quantity] if accepts.options else ()
            inputs.append(Column(meaning.removeprefix(_FIELD), tuple(labels)))
    names, classes = equations.labels["output"], equations.labels.get("class", ())
    targets = tuple(map(Column, names))
    if classes and names[-1].endswith(suffix := f": {classes[-1]}"):
        targets = (Column(names[-1].removesuffix(suffix), classes),)
    task: Task = "regression"
    if any(each.meaning == "right or wrong" for each in equations.quantities):
        task = "multiclass" if classes and len(names) > 1 else "binary"
    return Codebook(tuple(inputs), targets, task)
