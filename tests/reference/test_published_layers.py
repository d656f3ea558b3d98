"""Single layers against figures that others have published. Each case names its source."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from xlnet.reference.chain import chain_of
from xlnet.spec import layers as kinds

CASES = json.loads((Path(__file__).parents[1] / "published_layers.json").read_text("utf-8"))


def passes(spec, p, x, by_output=None):
    """The steps, and with `by_output` the derivatives by the input and by the parameters."""
    (layer,) = chain_of([spec], x.shape, 0)
    v = layer.forward(p, x[None])
    if by_output is None:
        return v
    given = p, x[None], v, layer.backward(p, x[None], v, by_output[None])
    return v, layer.by_input(*given)[0], layer.gradient(*given)


def conv(x, w, dy, stride):
    """TensorFlow has the channels last. Its stride of (1, 2) is stride 1 with columns left out."""
    by_output = np.zeros((w.shape[3], x.shape[0] - 1, x.shape[1] - 1))
    by_output[:, :: stride[0], :: stride[1]] = dy.transpose(2, 0, 1)
    spec, p = kinds.Conv(w.shape[3], 2, bias=False), {"weight": w.transpose(3, 2, 0, 1)}
    v, dx, gradient = passes(spec, p, x.transpose(2, 0, 1), by_output)
    return {
        "y": v["activation"][0].transpose(1, 2, 0),
        "dx": dx.transpose(1, 2, 0),
        "dw": gradient["weight"].transpose(2, 3, 1, 0),
    }


def maxpool(x, window, stride, dy=None):
    spec = kinds.MaxPool(window.item(), stride.item())
    if dy is None:
        return {"y": passes(spec, {}, x[None])["pooled"]}
    return {"dx": passes(spec, {}, x[None], dy[None])[1]}


def lstm(theta, x, **_):
    """The source has the candidate first, and a gate's weights and bias in one row."""
    rows = theta[[1, 2, 0, 3]]
    v = passes(kinds.Lstm(1), {"input": rows[:, :2], "state": rows[:, 2:3], "bias": rows[:, 3]}, x)
    return {"h": v["state"], "c": v["cell"]}


def attention(x, Wq, Wk, Wv):
    """The source's head, from three features to two, is the first of two heads over four."""
    matrices = {"query": Wq, "key": Wk, "value": Wv}
    p = {name: np.pad(each.T, [(0, 2), (0, 1)]) for name, each in matrices.items()}
    v = passes(kinds.Attention(2), p | {"output": np.eye(4)}, np.pad(x, [(0, 0), (0, 1)]))
    return {"weights_row2": v["attention"][0, 0, 1], "out": v["projected"][0, :, :2]}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_every_published_figure_is_reproduced(case):
    run = {f.__name__: f for f in (conv, maxpool, lstm, attention)}[case["name"].split("_")[0]]
    found = run(**{key: np.array(each) for key, each in case["inputs"].items()})
    for name, figures in case["published"].items():
        assert_allclose(found[name].ravel(), np.ravel(figures), 0, case["tolerance"], err_msg=name)
