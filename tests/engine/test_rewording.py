"""After an option has changed a lesson, its workbook says nothing that held only before."""

import pytest

from xlnet.planning.resolving import resolve
from xlnet.views.compose import compose


def texts(name, **changes):
    sheets = compose(resolve(name, changes)).book.sheets
    labels = [label.content for sheet in sheets for label in sheet.labels]
    return " | ".join(each for each in labels if isinstance(each, str))


def test_a_line_with_a_hidden_layer_is_no_longer_called_straight():
    changed = texts("linear", hidden=[2])
    assert "The lesson linear, changed: hidden 2" in changed
    assert "best straight line" in texts("linear") and "best straight line" not in changed


@pytest.mark.parametrize("name", ["regressor", "iris", "playground", "perceptron"])
def test_no_claim_of_a_lesson_outlives_a_change(name):
    before, after = resolve(name, {}).spec, resolve(name, {"iterations": 7}).spec
    assert after.title == f"The lesson {name}, changed: iterations 7"
    assert not (after.summary or after.lesson.teaches or after.lesson.experiments)
    if credit := before.lesson.credit:
        assert after.lesson.credit.endswith(f"before it was changed, gave this credit: {credit}")


def test_another_layout_drops_only_what_is_said_of_training():
    before, after = resolve("xor", {}).spec, resolve("xor", {"layout": "rows"}).spec
    assert after.title == before.title and after.lesson.experiments
    assert "block" in str(before.lesson) and "block" not in f"{after.lesson} {after.summary}"
    assert resolve("regressor", {"layout": "rows"}).spec == resolve("regressor", {}).spec


def test_runs_are_no_longer_named_for_how_they_went():
    runs = resolve("learning-rate", {"hidden": [2]}).spec.runs
    assert [run.name for run in runs] == [f"Learning rate {rate}" for rate in (0.2, 0.005, 0.39)]


def test_another_table_takes_neither_the_title_nor_the_credit(tmp_path):
    (tmp_path / "mine.csv").write_text("x,y\n1,2.5\n2,3.5\n3,5.5\n")
    spec = resolve("linear", {"file": str(tmp_path / "mine.csv"), "target": "y"}).spec
    assert (spec.title, spec.lesson.credit) == ("mine", "")


def test_one_of_a_thing_is_singular_and_its_score_is_defined(command):
    said = command("build", "one-step", "--iterations", 1).output
    assert "Absolute error 0." in said
    assert "1 iteration, " in said
