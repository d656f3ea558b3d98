"""Small specs for tests, written out and drawn at random."""

import json
import random
from itertools import pairwise
from typing import get_args

from xlnet.spec import schema
from xlnet.spec.outputs import PROBABILITIES

XOR = {"inputs": [[0, 0], [0, 1], [1, 0], [1, 1]], "targets": [[0], [1], [1], [0]]}


def as_toml(value):
    if isinstance(value, dict):
        pairs = (f"{key} = {as_toml(each)}" for key, each in value.items() if each is not None)
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)


def write_spec(path, **sections):
    lines = []
    for name, content in sorted(sections.items(), key=lambda item: not isinstance(item[1], str)):
        if isinstance(content, str):
            lines.append(f"{name} = {json.dumps(content, ensure_ascii=False)}")
            continue
        for table in content if isinstance(content, list) else [content]:
            lines.append(f"[[{name}]]" if isinstance(content, list) else f"[{name}]")
            lines += [f"{key} = {as_toml(v)}" for key, v in table.items()]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def random_spec(seed):
    """Any valid spec that is small and trains gently."""
    draw = random.Random(seed)

    def one_of(kind):
        return draw.choice(get_args(kind))

    def matrix(rows, columns, reach):
        return [
            [round(draw.uniform(-reach, reach), 2) for _ in range(columns)] for _ in range(rows)
        ]

    rows, inputs = draw.choice([1, 2, 5, 9, 14]), draw.choice([1, 1, 2, 2, 3, 6])
    output = one_of(schema.Output)
    outputs = draw.choice([2, 3, 4] if output == "softmax" else [1, 1, 2, 3])
    if output == "softmax":
        classes = [draw.randrange(outputs) for _ in range(rows)]
        targets = [[int(k == own) for k in range(outputs)] for own in classes]
    elif output != "linear":
        values = draw.choice([(0, 1), (0, 1), (0.1, 0.7)]) if output != "step" else (0, 1)
        targets = [[draw.choice(values) for _ in range(outputs)] for _ in range(rows)]
    else:
        targets = matrix(rows, outputs, 2)
    hidden = [draw.choice([1, 2, 3, 5]) for _ in range(draw.choice([0, 1, 1, 2, 3]))]
    network = {"hidden": hidden, "output": output, "seed": draw.randrange(1000)}
    network["activation"] = [one_of(schema.ActivationName) for _ in hidden]
    if draw.random() < 0.3:
        shapes = list(pairwise([inputs, *hidden, outputs]))
        network["weights"] = [matrix(neurons, before, 1) for before, neurons in shapes]
        network["biases"] = [matrix(1, neurons, 1)[0] for _, neurons in shapes]
    losses = [
        each
        for each in get_args(schema.LossName)
        if each != "cross_entropy" or output in PROBABILITIES
    ]
    spec = {
        "data": {
            "inputs": matrix(rows, inputs, 2),
            "targets": targets,
            "scale": one_of(schema.Scale),
            "validation": draw.choice([0, 0.3]) if rows > 8 else 0,
        },
        "network": network,
        "training": {
            "loss": draw.choice(losses),
            "reduction": draw.choice(["mean", "sum"]),
            "optimizer": one_of(schema.OptimizerName),
            "learning_rate": 0.002,
            "iterations": draw.choice([1, 2, 7]),
            "batch_size": draw.choice(["all", "all", 1, 4]),
            "l1": draw.choice([0, 0, 0.01]),
            "l2": draw.choice([0, 0, 0.05]),
            "train_biases": draw.random() < 0.8,
        },
        "workbook": {
            "layout": one_of(schema.Layout),
            "derivatives": one_of(schema.Derivatives),
            "net_inputs": draw.random() < 0.5,
            "views": [view for view in get_args(schema.View) if draw.random() < 0.6],
        },
    }
    if draw.random() < 0.2:
        spec["runs"] = [{"name": "first"}, {"name": "other", "optimizer": "adam", "batch_size": 3}]
    return spec


def every_sheet(layout="rows", **training):
    """A small spec with all the views, scaling, held-out rows, mini-batches and Adam."""
    xs = [round(-2 + 0.37 * k, 2) for k in range(12)]
    return {
        "data": {
            "inputs": [[x] for x in xs],
            "targets": [[round(x * x / 3 + 0.1 * x, 3)] for x in xs],
            "scale": "standard",
            "validation": 0.25,
        },
        "network": {"hidden": [2], "activation": "sigmoid", "seed": 3},
        "training": {"optimizer": "adam", "learning_rate": 0.05, "iterations": 6, "batch_size": 4}
        | training,
        "workbook": {"layout": layout, "views": list(get_args(schema.View))},
    }
