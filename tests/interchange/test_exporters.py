"""Files as PyTorch's two exporters and skl2onnx write them."""

import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from tests.conftest import required
from tests.interchange.graphs import assert_close, run
from tests.interchange.test_reading import assert_reads, normal
from xlnet.interchange.onnx_reading import read_onnx

torch, skl2onnx = required("torch"), required("skl2onnx")
nn = torch.nn
pytestmark = pytest.mark.filterwarnings("ignore")


class Digits(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(
            *(nn.Conv2d(1, 2, 3, padding="same"), nn.BatchNorm2d(2), nn.MaxPool2d(2), nn.ReLU()),
            *(
                nn.Conv2d(2, 3, 2),
                nn.LeakyReLU(),
                nn.AvgPool2d(1),
                nn.Dropout(0.2),
                nn.AdaptiveAvgPool2d(1),
            ),
        )
        self.head = nn.Sequential(
            nn.Linear(3, 5), nn.Tanh(), nn.BatchNorm1d(5), nn.Linear(5, 4, bias=False)
        )

    def forward(self, x):
        x = self.features((x / 16 - 0.1) / 0.3)
        return self.head(x.view(x.size(0), -1)).log_softmax(1)


@pytest.mark.parametrize(
    "how",
    [
        {"dynamo": True, "dynamic_shapes": ({0: "batch"},)},
        {"dynamo": False, "input_names": ["x"], "dynamic_axes": {"x": {0: "batch"}}},
        {"dynamo": False, "opset_version": 11},
    ],
    ids=["dynamo", "torchscript", "older, with a fixed batch"],
)
def test_pytorch(how, tmp_path):
    torch.manual_seed(1)
    network, images = Digits(), 16 * normal(3, 1, 8, 8).astype("f")
    network(torch.tensor(images))  # gives the batch normalisations their statistics
    torch.onnx.export(network.eval(), (torch.tensor(images),), tmp_path / "m.onnx", **how)
    model = assert_reads(tmp_path / "m.onnx", images)
    kinds = [layer.kind for layer in model.net.layers]
    assert kinds == ["conv", "max_pool", "conv", "mean_pool", "mean_pool", "dense", "dense"]
    assert_close(model.inputs.spread, [16 * 0.3] * 64)


@pytest.mark.parametrize(
    ("scaler", "kind", "targets", "classes"),
    [
        (StandardScaler, MLPClassifier, [*"abc"] * 10, ("a", "b", "c")),
        (MinMaxScaler, MLPClassifier, [3, 7] * 15, ("3", "7")),
        (StandardScaler, MLPClassifier, (normal(30, 3) > 0) * 1, ()),
        (StandardScaler, MLPRegressor, normal(30), ()),
        (MinMaxScaler, MLPRegressor, normal(30, 2), ()),
    ],
    ids=["classes", "two classes", "labels", "one number", "two numbers"],
)
@pytest.mark.parametrize("zipmap", [True, False])
def test_scikit_learn(scaler, kind, targets, classes, zipmap, tmp_path):
    rows = 50 + 9 * normal(30, 4).astype("f")
    network = kind(hidden_layer_sizes=(5, 3), activation="tanh", max_iter=3, random_state=1)
    pipeline = make_pipeline(scaler(), network)
    options = {"zipmap": zipmap} if kind is MLPClassifier else None
    exported = skl2onnx.to_onnx(pipeline.fit(rows, np.array(targets)), rows, options=options)
    (path := tmp_path / "m.onnx").write_bytes(exported.SerializeToString())
    model, theirs = read_onnx(path), run(path, rows)
    assert_close(model.predict(rows), theirs[:, 1] if len(classes) == 2 else theirs)
    assert (model.classes, len(model.net.layers)) == (classes, 3)


@pytest.mark.parametrize("kind", ["f", "d"])
def test_a_pipeline_that_fills_in_and_one_in_double_precision(kind, tmp_path):
    rows, steps = normal(30, 4).astype(kind), [StandardScaler()]
    if kind == "f":
        rows[3, 1], steps = np.nan, [SimpleImputer(), *steps]
    network = MLPRegressor(hidden_layer_sizes=(3,), activation="logistic", max_iter=3)
    exported = skl2onnx.to_onnx(make_pipeline(*steps, network).fit(rows, normal(30)), rows)
    (tmp_path / "m.onnx").write_bytes(exported.SerializeToString())
    assert_reads(tmp_path / "m.onnx", rows)
