"""A long table's Dashboard scores a sample of the training rows, and its names keep to all."""

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, r2_score

import xlnet
from tests.workbooks import Live
from xlnet.views import predictions

X = np.random.default_rng(0).normal(size=(300, 4)).round(2)
TARGETS = {
    "amounts": (50 * X[:, 0] + X[:, 1] * X[:, 2]).round(2),
    "classes": np.array(list("abc"))[X[:, :3].argmax(axis=1)],
}
SETTINGS = {"hidden": [3], "iterations": 20, "batch_size": 16, "learning_rate": 0.1, "l2": 0}


@pytest.fixture(autouse=True)
def short_tables_count_as_long(monkeypatch):
    monkeypatch.setattr(predictions, "_MOST_SAMPLED", 40)


def table(folder, name):
    rows = (",".join(map(str, row)) for row in zip(*X.T, TARGETS[name], strict=True))
    (folder / "t.csv").write_text("\n".join(["a,b,c,d,y", *rows]))
    return str(folder / "t.csv")


def quantity(live, meaning):
    equations = live.study.model.equations
    (number,) = (k for k, each in enumerate(equations.quantities) if each.meaning == meaning)
    return equations.whole(number)


@pytest.mark.parametrize("name", TARGETS)
def test_the_sample_is_labelled_and_the_names_are_of_all_rows(tmp_path, name):
    live = Live(file=table(tmp_path, name), target="y", **SETTINGS)
    outputs, targets = live("predictions", show_iteration=3), live("training_targets")
    title, score = "R²", r2_score
    if name == "classes":
        outputs, targets = outputs.argmax(axis=1), targets.argmax(axis=1)
        title, score = "Accuracy", accuracy_score
    whole, sampled = score(targets, outputs), score(targets[::6], outputs[::6])
    assert len(outputs) == 240 and abs(whole - sampled) > 0.001
    assert live("training_score", show_iteration=3) == pytest.approx(whole)
    shown = quantity(live, f"{title} on the sampled training rows")
    assert live(shown, show_iteration=3) == pytest.approx(sampled)
    texts = {label.content for label in live.study.book.sheets[0].labels}
    assert {
        "Training (40)*",
        "Held-out (60)",
        "* One row in 6. Predictions scores all 240.",
    } < texts


def test_a_neuron_that_only_rows_outside_the_sample_reach_is_not_dead(tmp_path):
    live = Live(file=table(tmp_path, "amounts"), target="y", **SETTINGS)
    first = live("training_inputs")[:, 1]
    assert first.max() > first[::6].max()

    def dead(threshold):
        rules, start = live.study.model.equations.rules, live.study.book.names["initial_parameters"]
        rules[:] = [each for each in rules if each.target != start]
        live.study.model.givens[start.quantity] = np.array([0, 1, 0, 0, -threshold] * 3 + [1.0] * 4)
        return live(quantity(live, "dead neurons"), show_iteration=0)

    assert (dead(first[::6].max()), dead(first.max())) == (0, 3)


def test_an_outlier_in_the_sample_does_not_decide_the_verdict(tmp_path):
    live = Live(file=table(tmp_path, "amounts"), target="y", **SETTINGS)
    relative = quantity(
        live, "relative loss on the training rows (the sample's, if the two above agree)"
    )
    targets = live("data_targets").copy()
    targets[live.study.problem.split.training[0]] = 1000
    loss = live("training_loss", data_targets=targets)  # of scaled targets, so it is relative too
    assert (
        live(quantity(live, "relative loss on the sampled rows"), data_targets=targets) > 3 * loss
    )
    assert live(relative, data_targets=targets) == pytest.approx(loss)


def test_it_verifies(tmp_path):
    built = xlnet.build(
        None, tmp_path / "t.xlsx", data=table(tmp_path, "classes"), target="y", **SETTINGS
    )
    assert xlnet.verify(built.path, "ironcalc").ok
