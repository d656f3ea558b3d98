"""What every workbook holds: names, stored values, chart caches, and the same bytes."""

import os
import re
import subprocess
import sys
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest

import xlnet
from tests.specs import XOR, every_sheet, write_spec
from tests.workbooks import assert_verifies, build_spec, cells_of, stored
from xlnet.xlsx.read import WorkbookFile

# For every_sheet: a 1-2-1 network, 9 training rows and 3 held out, 6 iterations.
SHAPES = {
    "learning_rate": (1, 1),
    "show_iteration": (1, 1),
    "random_seed": (1, 1),
    "initial_parameters": (7, 1),
    "data_inputs": (12, 1),
    "data_targets": (12, 1),
    "training_inputs": (9, 1),
    "training_targets": (9, 1),
    "validation_inputs": (3, 1),
    "validation_targets": (3, 1),
    "parameter_history": (7, 7),
    "loss_history": (7, 1),
    "predictions": (9, 1),
}


def test_every_name_is_a_rectangle_of_numbers(book):
    get = stored(book)
    assert {name: get(name).shape for name in SHAPES} == SHAPES
    assert all(np.isfinite(get(name)).all() for name in SHAPES)
    assert get("show_iteration") == 6
    assert get("data_inputs").tolist() == every_sheet()["data"]["inputs"]


def test_parameters_run_by_layer_and_neuron_with_the_bias_last(tmp_path):
    network = {"weights": [[[1, 2], [4, 5]], [[7, 8]]], "biases": [[3, 6], [9]]}
    path = build_spec(tmp_path, {"data": XOR, "network": network}, iterations=1)
    assert stored(path)("initial_parameters").ravel().tolist() == list(range(1, 10))
    assert not {"random_seed", "validation_inputs"} & set(WorkbookFile(path).names)


def test_every_formula_has_its_value_beside_it(book):
    formulas, values = (openpyxl.load_workbook(book, data_only=each) for each in (False, True))
    cells = [cell for sheet in formulas for row in sheet for cell in row if cell.data_type == "f"]
    assert len(cells) == xlnet.verify(book).formulas
    with ZipFile(book) as package:
        sheets = b"".join(package.read(part) for part in WorkbookFile(book).sheet_parts.values())
    assert len(re.findall(rb"(?:</f>|<f [^>]*/>)<v>", sheets)) == len(cells)
    empty = [cell for cell in cells if values[cell.parent.title][cell.coordinate].value is None]
    assert all('""' in cell.value or cell.value == "=" for cell in empty)


def test_every_input_has_validation(book):
    workbook = openpyxl.load_workbook(book)
    for name in list(SHAPES)[:6]:
        for cell in cells_of(book, name).flat:
            sheet, address = cell.split("!")
            rules = workbook[sheet].data_validations.dataValidation
            assert any(address in rule and rule.showErrorMessage for rule in rules), cell


def test_chart_caches_hold_the_values_of_their_cells(book):
    values = openpyxl.load_workbook(book, data_only=True)
    with ZipFile(book) as package:
        charts = [package.read(part) for part in package.namelist() if "charts/chart" in part]
    references = [
        ref for xml in charts for ref in ElementTree.fromstring(xml).iterfind(".//{*}numRef")
    ]
    assert len(references) > 20
    for reference in references:
        sheet, area = reference.findtext("{*}f").split("!")
        cells = np.ravel(np.array(values[sheet.strip("'")][area.replace("$", "")], object))
        cached = {
            int(p.get("idx")): float(p.findtext("{*}v")) for p in reference.iterfind(".//{*}pt")
        }
        numbers = {k: c.value for k, c in enumerate(cells) if isinstance(c.value, int | float)}
        assert cached == pytest.approx(numbers), area


@pytest.mark.parametrize(
    ("classes", "derivatives", "has_columns"),
    [(4, "summed", False), (5, "summed", True), (4, "each", True)],
)
def test_only_a_small_summed_softmax_writes_its_exponentials_in(
    tmp_path, classes, derivatives, has_columns
):
    data = {"inputs": [[k] for k in range(classes)], "targets": np.eye(classes).tolist()}
    path = build_spec(tmp_path, {"data": data}, iterations=2, derivatives=derivatives)
    titles = [cell.value or "" for cell in openpyxl.load_workbook(path)["Training"][3]]
    assert any(title.endswith(": exponential") for title in titles) == has_columns
    assert_verifies(path)


def test_the_same_input_gives_the_same_bytes_in_any_process_and_folder(tmp_path):
    contents = {build_spec(tmp_path, every_sheet()).read_bytes()}
    for seed, zone in ("1", "Asia/Tokyo"), ("2", "America/Lima"):
        folder = tmp_path / seed
        folder.mkdir()
        write_spec(folder / "book.toml", **every_sheet())
        subprocess.run(
            [sys.executable, "-m", "xlnet", "build", "book.toml"],
            cwd=folder,
            env=os.environ | {"PYTHONHASHSEED": seed, "TZ": zone},
            check=True,
        )
        contents.add((folder / "output/book.xlsx").read_bytes())
    assert len(contents) == 1
