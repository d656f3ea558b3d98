"""The Surface and Code sheets, for any spec that asks for them."""

import re

import numpy as np
import pytest
from openpyxl import load_workbook
from pytest import approx

import xlnet
from tests.lessons.student import Student
from tests.specs import XOR, write_spec
from tests.workbooks import assert_verifies, build_spec, recalculated, stored
from xlnet.errors import InputError

LINE = {
    "inputs": [[x] for x in (3, 9, 4, 7, 1, 8, 2, 6, 5, 10)],
    "targets": [[y] for y in (5, 21, 9, 12, 4, 15, 3, 14, 12, 19)],
}


def line_spec(data=(), workbook=(), **training):
    return {
        "data": LINE | dict(data),
        "network": {"hidden": []},
        "training": {"learning_rate": 0.001, "iterations": 5} | training,
        "workbook": {"views": ["surface"]} | dict(workbook),
    }


def code_spec(hidden=(3, 2), **data):
    return {"data": XOR | data, "network": {"hidden": hidden}, "workbook": {"views": ["code"]}}


def is_error(cell):
    return str(cell).startswith("#")


@pytest.mark.parametrize(
    "spec, factor",
    [
        (line_spec(), 1),
        (line_spec({"scale": "standard", "validation": 0.2}, batch_size=3, l2=0.1), 1),
        (line_spec(workbook={"layout": "blocks"}, loss="half_squared_error", reduction="sum"), 5),
        (line_spec({"inputs": [[1], [2]], "targets": [[3], [7]]}), 1),
    ],
)
def test_each_square_holds_the_loss_of_its_line(tmp_path, spec, factor):
    path = build_spec(tmp_path, spec)
    assert_verifies(path)
    get = recalculated(path)
    x, y = get("training_inputs").ravel(), get("training_targets").ravel()
    slopes, intercepts = get("surface_slopes").ravel(), get("surface_intercepts").ravel()
    errors = slopes[:, None] * x + intercepts[:, None, None] - y
    assert get("surface_losses") == approx(factor * np.mean(errors**2, axis=-1))
    best = [get("best_slope").item(), get("best_intercept").item()]
    assert best == approx(np.polyfit(x, y, 1)) and best == approx([slopes[10], intercepts[10]])


def test_the_path_lies_on_its_squares_and_rewinds(office, built_lesson):
    with office.open(built_lesson("linear")) as book:
        student = Student(book, built_lesson("linear"))
        book.set("show_iteration", 7)
        middles = (np.arange(21) + 0.5) / 21
        across, up = student.array("surface_path").T
        slopes = np.interp(across, middles, student.array("surface_slopes"))
        intercepts = np.interp(up, middles, student.array("surface_intercepts")[::-1])
        history = student.array("parameter_history")
        assert np.c_[slopes, intercepts] == approx(history[np.minimum(np.arange(len(history)), 7)])


@pytest.mark.parametrize(
    "name, sheet, edit",
    [
        ("linear", "Surface", {"learning_rate": 1e6}),
        ("linear", "Surface", {"data_inputs": 0.1}),
        ("linear", "Surface", {"data_targets": 0, "initial_parameters": 0}),
        ("autoencoder", "Code", {"learning_rate": 1e50}),
    ],
)
@pytest.mark.slow
def test_a_wild_edit_shows_no_error(office, built_lesson, tmp_path, name, sheet, edit):
    with office.open(built_lesson(name)) as book:
        for place, value in edit.items():
            book.set(place, value)
        assert not any(is_error(cell) for row in book.get(f"{sheet}!A1:BH40") for cell in row)
        book.save(tmp_path / "edited.xlsx")
    assert_verifies(tmp_path / "edited.xlsx")


def test_the_code_is_the_layer_of_two_at_the_shown_iteration(office, built_lesson):
    with office.open(built_lesson("autoencoder")) as book:
        student = Student(book, built_lesson("autoencoder"))
        book.set("show_iteration", 30)
        encoder = student.array("parameter_history")[30, :16].reshape(2, 8)
        expected = student.array("data_inputs") @ encoder[:, :-1].T + encoder[:, -1]
        assert student.array("codes") == approx(expected)


def test_each_point_carries_the_name_of_its_row(tmp_path):
    names = ["=1+1", "b & <c>", "猫", "d"]
    path = build_spec(tmp_path, code_spec(row_names=names, validation=0.25))
    book = load_workbook(path)
    sheet = book["Code"]
    labelled = [series for series in sheet._charts[0].series if series.dLbls]
    assert sorted(series.tx.v for series in labelled) == sorted(names)
    for series in labelled:
        home, _, cell = series.xVal.numRef.f.replace("$", "").partition("!")
        across = sheet[re.search(r"Code!([A-Z]+\d+)", book[home][cell].value.replace("$", ""))[1]]
        name = across.offset(0, -1)
        assert name.value == series.tx.v and name.data_type == "s"
    rows = [XOR["inputs"].index(row) for row in stored(path)("training_inputs").tolist()]
    assert [series.tx.v for series in labelled[:3]] == [names[row] for row in rows]


def test_too_few_row_names_are_refused(tmp_path):
    with pytest.raises(InputError, match="row_names has 1 name, but the data has 4 rows"):
        build_spec(tmp_path, code_spec(row_names=["a"]))


@pytest.mark.parametrize(
    "spec, need",
    [
        (line_spec() | {"network": {"hidden": [2]}}, "a straight line"),
        (line_spec(XOR), "a straight line"),
        (line_spec({"inputs": [[1]], "targets": [[3]]}), "from 2 to"),
        (code_spec(hidden=[3]), "a hidden layer of two neurons"),
    ],
)
def test_a_view_that_does_not_fit_is_left_out(tmp_path, spec, need):
    built = xlnet.build(write_spec(tmp_path / "a.toml", **spec), tmp_path / "a.xlsx")
    assert any(need in note for note in built.notes)
    assert not {"Surface", "Code"} & set(load_workbook(built.path).sheetnames)


@pytest.mark.parametrize("name, title", [("linear", "Surface"), ("autoencoder", "Code")])
def test_the_dashboard_leads_to_a_sheet_of_one_page(built_lesson, name, title):
    workbook = load_workbook(built_lesson(name))
    sheet, first_lines = workbook[title], workbook["Dashboard"]["B1:B6"]
    assert any(f"Open the sheet {title}" in str(cell.value) for (cell,) in first_lines)
    assert sheet.sheet_properties.pageSetUpPr.fitToPage and sheet.print_area
