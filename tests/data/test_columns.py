"""What each column becomes."""

import pytest

from tests.data.samples import columns
from xlnet.errors import InputError


@pytest.mark.parametrize(
    ("cells", "numbers", "options"),
    [
        (["12.5%", "7 %", "0.5"], [0.125, 0.07, 0.5], {}),
        (["($1,200.50)", "-$3", "$-4"], [-1200.5, -3, -4], {}),
        (["−1,5", "1,5E+2", "１２"], [-1.5, 150, 12], {}),
        (["1,23,456", "1,234,567", "1,250"], [123456, 1234567, 1250], {}),
        (["70 kg", "81.5kg", "64"], [70, 81.5, 64], {}),
        (["7.5 knots", "8 knots"], [7.5, 8], {}),
        (["1,250", "980"], [1250, 980], {}),  # settled by the points in y
        (["1,250", "980"], [1.25, 980], {"decimal": "comma", "y": [1, 2]}),
        (["2024-01-02", "3 Jan 2024", "January 4, 2024 6:00 PM"], [45293, 45294, 45295.75], {}),
        (["01/02/2024", "13/02/2024"], [45323, 45335], {}),
        (["02/01/24", "02/13/24"], [45323, 45335], {}),
        (["01.02.2024", "02.02.2024"], [45323, 45324], {}),
        (["01/02/2024", "01/03/2024"], [45293, 45294], {"dates": "mdy"}),
        (["0:00", "6:00"], [0, 0.25], {}),
        (["Ja", "nein", "JA"], [1, 0, 1], {}),
        (["yes", "0", "1", "no"], [1, 0, 1, 0], {}),
        (["+", "-", "+"], [1, 0, 1], {}),
    ],
)
def test_spellings(loaded, cells, numbers, options):
    others = {"y": options.pop("y")} if "y" in options else {}
    assert loaded(columns(x=cells, **others), **options).inputs.ravel().tolist() == numbers


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "3o", "4"], 'row 4, column "x": "3o" is not a number'),
        (["1", "1_0", "3", "4"], 'row 3, column "x": "1_0" is not a number'),
        (["1", "10²", "3", "4"], "row 3.*not a number"),
        (["1.5", "2.5", "3,5", "4"], 'row 4, column "x".*--decimal'),
        (["7", "1.250", "3", "4"], 'row 3, column "x": "1.250" may be 1.25 or 1250.*--decimal'),
        (["1", "2", "1e101", "inf"], "row 4.*beyond the limit"),
        (["$1", "$2", "€3", "$4"], "row 4.*one unit"),
        (["10%", "20%", "30", "5%"], "row 4.*one unit"),
        (["1/1/2024", "1/2/2024", "1/3/2024", "1/4/2024"], 'row 3, column "x".*--dates'),
        (["2024-01-01", "2024-02-30", "2024-03-01", "2024-03-02"], "row 3.*not a date"),
    ],
)
def test_a_doubtful_cell_is_named(loaded, cells, message):
    with pytest.raises(InputError, match=message):
        loaded(columns(x=cells, y=[1, 2, 4, 8]))


@pytest.mark.parametrize(
    ("cells", "categories"),
    [
        (["b", "B ", "a", "b", "C"], ("a", "b", "C")),
        (["room 10", "room 2"] * 2, ("room 2", "room 10")),
        (["0", "1", "2", "3+"] * 3, ("0", "1", "2", "3+")),
        (["None", "brick", "wood"] * 2, ("brick", "None", "wood")),
        (["EU", "NA", "AS", "AF"] * 2, ("AF", "AS", "EU", "NA")),
        (["=1+1", "<b>&", "שלום", "🙂"] * 2, ("<b>&", "=1+1", "שלום", "🙂")),
    ],
)
def test_categories(loaded, cells, categories):
    assert loaded(columns(x=cells)).input_columns[0].categories == categories


COUNT = list(range(1, 13))
AMOUNTS = [count * 5 % 13 / 4 for count in COUNT]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("id", COUNT),
        ("No.", COUNT),
        ("student", COUNT),
        ("PassengerId", [count * 37 for count in COUNT]),
        ("Student number", [*COUNT[1:], "A7"]),
        ("who", [f"person {count}" for count in COUNT]),
        ("comments", ["5", "7", "see above", *[""] * 9]),
        ("weight", [1, 2, *[""] * 10]),
        ("unit", ["cm"] * 11 + [""]),
    ],
)
def test_a_column_that_teaches_nothing_is_left_out(loaded, name, cells):
    dataset = loaded(columns(x=AMOUNTS, **{name: cells}))
    assert (dataset.input_names, len(dataset.inputs)) == (["x"], 12)
    assert any(note.startswith(f'Left out "{name}"') for note in dataset.notes)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *((name, COUNT) for name in ["hours", "day", "acid", "heat index", "atomic number"]),
        ("year", [2000 + count for count in COUNT]),
        ("index", [count * 317 for count in COUNT]),
        ("phone", ["yes", "no"] * 6),
        ("has id", [0, 1] * 6),
    ],
)
def test_a_measurement_stays_though_sorted_and_unique(loaded, name, cells):
    assert len(loaded(columns(x=AMOUNTS, **{name: cells})).input_columns) == 2


def test_features_choose_and_order_the_inputs(loaded):
    table = columns(a=AMOUNTS, typo=[*COUNT[1:], "1o"], id=COUNT)
    assert loaded(table, features=("ID", "a")).input_names == ["id", "a"]
    with pytest.raises(InputError, match="is the target"):
        loaded(table, features=("a", "y"))


def test_no_inputs_left(loaded):
    with pytest.raises(InputError, match=r'left out "id".*--features'):
        loaded(columns(id=COUNT))
