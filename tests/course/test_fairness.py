"""A right method keeps its marks, whatever the student's numbers and however the file was saved."""

import openpyxl
import pytest
from openpyxl.formula.translate import Translator

from tests.course.classroom import Work, zipped
from xlnet.course.marking.formulas import _exact


@pytest.mark.parametrize(
    ("step", "formula", "is_right"),
    [
        (3, "=1/(1+2.71828^(-{z1}))", True),
        (3, "=1/(1+POWER(2.72,-{z1}))", True),
        (3, "=1/(1+AX1^-{z1})", True),
        (3, "=1/(1+2.7^-{z1})", False),
        (7, "=ABS({a2}-{y2})", False),
    ],
)
def test_one_answer_has_one_mark(room, step, formula, is_right):
    for student in room.assignment.students[:4]:
        work = room.solved(student).type({"AX1": 2.718}).fill(step, formula)
        assert list(room.faults(work)) == [step] * (not is_right)


def test_an_answer_at_the_edge_of_the_tolerance_has_one_mark(room):
    for nudge in "3E-7", "1E-6":
        works = (room.solved(each) for each in room.assignment.students)
        faults = {str(room.faults(work.fill(7, f"={{a2}}-{{y2}}+{nudge}"))) for work in works}
        assert len(faults) == 1


def test_rounding_costs_nothing_and_gets_a_word(room):
    work = room.solved()
    work.type({cell: f"=ROUND({formula[1:]},4)" for cell, formula in work.answers.items()})
    work.fill(13, "=ROUND({by_activation1},4)")
    assert room.grade({"a.xlsx": work})["001"].score == room.full - 1
    assert "slope of the activation is left out" in room.feedback()
    assert "without their rounding, with full marks: 1, 2, 3," in room.feedback()


@pytest.mark.parametrize(
    ("formula", "exact"),
    [
        ("=2*round(MAX(A1,1)+ROUNDUP(B1,C1),3)", "=2*(MAX(A1,1)+(B1))"),
        ("=ROUND(A1,-2)+TRUNC(A1)+ROUND(A1,1)", None),
        ('=IF(A1="ROUND(1,4)",0.33,2.75)', None),
        ("=ROUND(A1,", None),
    ],
)
def test_only_rounding_is_taken_off(formula, exact):
    assert _exact(formula) == (exact or formula)


def test_a_setting_that_looks_like_a_constant_stays_itself(room_with):
    room = room_with(count=1, training={"learning_rate": 0.333})
    assert room.faults(room.solved().fill(16, "={b2}-0.333*{e2}")) == {}


def test_a_missing_dollar_is_named(room):
    work = room.solved()
    for step in 1, 14:
        first = work.steps[step][0]
        formula = Translator(work.answers[first].replace("$", ""), first)
        work.type({cell: formula.translate_formula(cell) for cell in work.steps[step]})
    faults = room.faults(work)
    assert list(faults) == [1, 14]
    assert all(words.startswith("A $ is missing") for words in faults.values())


def test_the_key_is_noticed(room):
    edited = Work(room.path("002", "keys"))
    edited.sheet["A1"] = "My homework"
    own = room.solved("003").fill(8, None)
    files = {"a.xlsx": room.path(kind="keys"), "b.xlsx": edited, "c.xlsx": room.path("003", "keys")}
    grades = room.grade(files | {"d.xlsx": own})
    assert [(grades[each].status, grades[each].flags[-1]) for each in ("001", "002", "003")] == [
        ("review", "a.xlsx is the teacher's key: no marks for its 17 points"),
        ("review", "b.xlsx is the teacher's key: no marks for its 17 points"),
        ("duplicate", "c.xlsx is the teacher's key"),
    ]
    assert [grades[each].score for each in ("001", "002", "003")] == [0, 0, room.full - 1]


@pytest.mark.parametrize("digits", [5, 15])
def test_pasted_values_are_flagged(room, digits):
    values = {cell: round(value, digits) for cell, value in room.key_values().items()}
    (flag,) = room.outcome(room.untouched().type(values)).flags
    assert flag.startswith("right numbers but no formulas in 17 steps")
    assert room.outcome(room.solved().fill(5, 0.123)).flags == ()


def test_cells_that_were_cut_away_and_typed_again(room, office, tmp_path):
    key = Work(room.path(kind="keys"), room.cells)
    with office.open(room.path()) as book:
        for area, target in ("{a2}", "AX3"), ("{slope1}", "AZ5"), ("{e2}", "{loss2}"):
            book.move(key.at(f"Exercise!{area}"), key.at(f"Exercise!{target}"))
        for cell, formula in key.answers.items():
            book.set(f"Exercise!{cell}", formula)
        book.save(saved := tmp_path / "cut.xlsx")
    assert "$AX$3" in openpyxl.load_workbook(saved).defined_names["answer_06_activation"].value
    assert room.faults(saved) == {}


def test_formats_that_cannot_be_marked_are_named(room):
    binary = zipped({"[Content_Types].xml": b"", "xl/workbook.bin": b""})
    numbers = zipped({"Index/Document.iwa": b""})
    grades = room.grade({"002.numbers": numbers, "003.xlsb": binary})
    assert "export it from Numbers" in grades["002"].flags[0]
    assert grades["003"].status == "review" and "binary workbook" in grades["003"].flags[0]


def test_a_format_that_needs_libreoffice_is_named_without_it(room, monkeypatch):
    monkeypatch.setenv("XLNET_SOFFICE", "no-such-program")
    ods = zipped({"mimetype": b"application/vnd.oasis.opendocument.spreadsheet"})
    assert "an .ods file: install LibreOffice" in room.grade({"001.ods": ods})["001"].flags[0]
