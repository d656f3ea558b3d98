"""Few tabs, in reading order and linked from Start, with the workings on one of them."""

import openpyxl
import pytest

import xlnet
from xlnet.lessons import lessons
from xlnet.problem import resolve
from xlnet.views.compose import compose


@pytest.mark.parametrize("name", [name for name, _ in lessons()])
def test_a_lesson_has_at_most_twelve_tabs_and_start_links_to_each(name):
    sheets = compose(resolve(name, {})).book.sheets
    names = [sheet.name for sheet in sheets]
    assert len(names) <= 12
    assert names[:2] == ["Dashboard", "Start"]
    assert names[-1] == "Workings"
    assert [to.sheet for _, to in sheets[1].links] == [names[0], *names[2:]]


def test_the_index_of_the_workings_leads_to_each_title(tmp_path):
    built = xlnet.build("xor", tmp_path / "xor.xlsx", iterations=2)
    book = openpyxl.load_workbook(built.path)
    sheet = book["Workings"]
    targets = {cell.value: cell.hyperlink.location for cell in sheet["A"] if cell.hyperlink}
    titles = {name: sheet[place.removeprefix("Workings!")].value for name, place in targets.items()}
    assert titles["Nudged"] == "Nudged networks"
    assert all(titles.values())
    assert xlnet.verify(built.path).ok
