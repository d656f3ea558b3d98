import shutil
import subprocess

import numpy as np
import openpyxl
import pytest

import xlnet
from tests import tampering
from tests.conftest import unavailable
from tests.workbooks import recalculated, stored
from xlnet.checking.reading import Built
from xlnet.outputs.handout import write_light_copy


@pytest.mark.libreoffice
def test_a_page_for_each_reading_sheet_with_the_edited_values(small, tmp_path):
    if not shutil.which("pdftotext"):
        unavailable("pdftotext was not found. Install poppler-utils.")
    path = tampering.edited(small, tmp_path / "edited.xlsx", learning_rate="=1/80")
    handout = xlnet.pdf(path)
    pages = subprocess.check_output(["pdftotext", handout.path, "-"], text=True).split("\f")[:-1]
    assert handout.sheets == ("Dashboard", "Start")
    assert len(pages) == 2
    assert "0.0125" in pages[0]
    assert "is the shown iteration" in pages[0]  # a chart's title
    assert "Check Data" not in pages[0]  # the empty cells under the data stay empty
    assert f"{recalculated(path)('training_score').item():.3f}" in pages[0]
    assert f"{stored(small)('training_score').item():.3f}" not in pages[0]
    assert xlnet.pdf(path) == handout  # over its own untouched output


def test_libreoffice_gets_no_formulas_and_only_the_plotted_training(small, tmp_path):
    built, light = Built(small), tmp_path / "light.xlsx"
    write_light_copy(built.file, built.stored(), light)
    cells = [cell for sheet in openpyxl.load_workbook(light) for row in sheet for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f"]
    assert (stored(light)("loss_history") == stored(small)("loss_history")).all()
    assert np.isnan(stored(light)("data_inputs")).all()


def test_without_libreoffice_it_says_how_to_install_it(small, tmp_path, monkeypatch):
    monkeypatch.delenv("XLNET_SOFFICE", raising=False)
    monkeypatch.setattr(shutil, "which", lambda _: None)
    with pytest.raises(xlnet.InputError, match="apt install libreoffice"):
        xlnet.pdf(small, tmp_path / "handout.pdf")
    assert not list(tmp_path.iterdir())
