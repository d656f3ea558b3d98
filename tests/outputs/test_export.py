"""Exported weights, loaded into scikit-learn, give the workbook's predictions."""

import json

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier, MLPRegressor

import xlnet
from tests import tampering
from tests.specs import random_spec
from tests.workbooks import build_spec, cells_of, recalculated, stored
from xlnet.xlsx import ironcalc_engine


def exported(path, folder):
    return json.loads(xlnet.export(path, folder / "net.json").path.read_text("utf-8"))


def assert_predicts_like(path, get, folder):
    net = exported(path, folder)
    x = (np.array(get("data_inputs")) - net["input_centre"]) / net["input_spread"]
    model = MLPRegressor(hidden_layer_sizes=net["sizes"][1:-1], activation=net["activations"][0])
    model.partial_fit(x, np.zeros(len(x)))
    model.coefs_ = [np.transpose(each) for each in net["weights"]]
    model.intercepts_ = [np.array(each) for each in net["biases"]]
    predicted = model.predict(x) * net["target_spread"] + net["target_centre"]

    training, y = np.array(get("training_inputs")), np.array(get("data_targets"))
    rows = [np.abs(x - row).sum(axis=1).argmin() for row in training]
    np.testing.assert_allclose(x[rows], training, atol=1e-9)
    shown = np.ravel(get("predictions")) * y[rows].std() + y[rows].mean()
    np.testing.assert_allclose(predicted[rows], shown, rtol=1e-9)
    return net


def test_as_built(small, tmp_path):
    net = assert_predicts_like(small, stored(small), tmp_path)
    assert (net["format"], net["iteration"], net["sizes"]) == (1, 12, [2, 3, 1])


@pytest.mark.parametrize(
    "edits",
    [
        {"learning_rate": "=1/30", "show_iteration": 5},
        {"random_seed": 7},
        {"initial_parameters": [["=1/3"], *[[k / 10] for k in range(12)]]},
        {"data_inputs": [[k, k * k] for k in range(20)]},
    ],
    ids=lambda edits: next(iter(edits)),
)
def test_edited_with_openpyxl(small, tmp_path, edits):
    path = tampering.edited(small, tmp_path / "edited.xlsx", **edits)
    net = assert_predicts_like(path, recalculated(path), tmp_path)
    assert net["weights"] != exported(small, tmp_path)["weights"]


def test_edited_in_libreoffice_needs_no_engine(office, small, tmp_path, monkeypatch):
    monkeypatch.delattr(ironcalc_engine, "recalculate")
    with office.open(small) as book:
        book.set("learning_rate", "=1/30")
        book.set("show_iteration", 5)
        book.set(cells_of(small, "initial_parameters")[0, 0], "=1/3")
        book.save(tmp_path / "edited.xlsx")
        assert assert_predicts_like(tmp_path / "edited.xlsx", book.get, tmp_path)["iteration"] == 5


def test_stale_stored_values_are_not_used(small, tmp_path):
    path = tampering.retyped(small, tmp_path / "stale.xlsx", learning_rate=0.03)
    assert (stored(path)("predictions") == stored(small)("predictions")).all()
    assert_predicts_like(path, recalculated(path), tmp_path)


def test_a_classifier_as_npz(tmp_path):
    rows = [f"{k % 7},{k % 3 * 10 + k % 4},{['ähre', 'бук', '松'][k % 3]}" for k in range(30)]
    (table := tmp_path / "trees.csv").write_text("\n".join(["a,b,tree", *rows]), "utf-8")
    book = xlnet.build(
        None, tmp_path / "t.xlsx", data=table, target="tree", iterations=5, activation="relu"
    ).path
    net, get = np.load(xlnet.export(book, tmp_path / "net.npz").path), stored(book)
    assert net["classes"].tolist() == ["ähre", "бук", "松"]
    assert net["input_names"].tolist() == ["a", "b"]
    assert net["activations"].tolist() == ["relu", "softmax"]
    x = get("training_inputs")
    model = MLPClassifier(hidden_layer_sizes=net["sizes"][1:-1].tolist())
    model.partial_fit(x[:3], net["classes"], classes=net["classes"])
    model.coefs_ = [net["weights_1"].T, net["weights_2"].T]
    model.intercepts_ = [net["biases_1"], net["biases_2"]]
    np.testing.assert_allclose(model.predict_proba(x), get("predictions"), rtol=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_any_workbook_gives_its_last_row(tmp_path, seed):
    path = build_spec(tmp_path, random_spec(seed))
    net = exported(path, tmp_path)
    layers = zip(net["weights"], net["biases"], strict=True)
    flat = np.concatenate([np.column_stack(layer).ravel() for layer in layers])
    np.testing.assert_allclose(flat, stored(path)("parameter_history")[-1], rtol=1e-12)


@pytest.mark.parametrize("content", [(None, 0.5), ("1/2", None), (None, None)])
def test_a_formula_that_was_typed_over_is_named(small, tmp_path, content):
    cell = cells_of(small, "parameter_history")[-1, 2]
    path = tampering.change_cell(small, tmp_path / "a.xlsx", cell, lambda *_: content)
    with pytest.raises(xlnet.InputError, match=f"{cell} .* changed or typed over"):
        exported(path, tmp_path)
    assert not (tmp_path / "net.json").exists()


def test_a_change_that_leaves_the_weights_alone_is_no_obstacle(small, tmp_path):
    path = tampering.retyped(small, tmp_path / "edited.xlsx", training_score="done")
    assert_predicts_like(path, stored(small), tmp_path)


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({"learning_rate": "fast"}, "learning rate.* no usable value"),
        ({"show_iteration": 13}, "from 0 to 12"),
        ({"learning_rate": 1e60}, "diverged"),
    ],
)
def test_unusable_inputs(small, tmp_path, edits, message):
    with pytest.raises(xlnet.InputError, match=message):
        exported(tampering.retyped(small, tmp_path / "edited.xlsx", **edits), tmp_path)
