import pytest

from xlnet import InputError
from xlnet.course.roster import read_roster

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (101),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Lee, Ann",5012,s1,alee,ML 1,9.00,90
"Ruiz, José",5013,s2,jruiz,ML 1,,
"Student, Test",5999,,5f2a,ML 1,,
"""
MOODLE = """"First name","Last name","ID number",Institution,Department,"Email address",Quiz
Ann,Lee,{},,,ann@example.org,-
José,Ruiz,{},,,jose@example.org,7
"""
WORKSHEET = """Identifier,"Full name","Email address",Status,Grade
"Participant 7","Ann Lee",ann@example.org,"No submission",
"""


def read(tmp_path, content):
    (path := tmp_path / "class.csv").write_text(content, encoding="utf-8")
    return read_roster(path)[0]


@pytest.mark.parametrize(
    ("content", "people"),
    [
        ("id,name\n007,Ann\n", [("007", "Ann")]),
        ("Class 3B\n\n Name ; ID \nAnn;a1\nMax;b2\nAnn;a1\n", [("a1", "Ann"), ("b2", "Max")]),
        (
            "id,name\nX9,Ann\n2,Bo\n3,Cy\n4,Di\n",
            [*zip(["X9", *"234"], ["Ann", "Bo", "Cy", "Di"], strict=True)],
        ),
        (
            "id,name\n1,Ann\n2,Ann\n3,Min\n4,Max\n",
            [*zip("1234", ["Ann", "Ann", "Min", "Max"], strict=True)],
        ),
        ("id,name\n1,Ann\n2,Bo\n3,Mean\n", [("1", "Ann"), ("2", "Bo"), ("3", "Mean")]),
        ("id,name\n7.0,Ann\n", [("7", "Ann")]),
        (CANVAS, [("5012", "Lee, Ann"), ("5013", "Ruiz, José")]),
        (MOODLE.format("m1", "m2"), [("m1", "Ann Lee"), ("m2", "José Ruiz")]),
        (
            MOODLE.format("", ""),
            [("ann@example.org", "Ann Lee"), ("jose@example.org", "José Ruiz")],
        ),
        (MOODLE.format("m1", ""), [("m1", "Ann Lee"), ("jose@example.org", "José Ruiz")]),
        (
            "Prénom,Nom,Numéro d’identification,Adresse de courriel\n"
            "Ann,Lee,m1,ann@example.org\nJosé,Ruiz,,jose@example.org\n",
            [("m1", "Ann Lee"), ("jose@example.org", "José Ruiz")],
        ),
        ("Etunimi,Sukunimi,Sähköposti\nAnn,Lee,a@example.org\n", [("a@example.org", "Ann Lee")]),
        (WORKSHEET, [("Participant 7", "Ann Lee")]),
    ],
)
def test_rosters(tmp_path, content, people):
    assert read(tmp_path, content) == people


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,name\n1,Ann\n1,Bo\n", "rows 2 and 3 have the same id"),
        ("id,name\n1,Ann\n,Bo\n2,Cy\n", 'row 3: "Bo" has nothing under "id"'),
        ("id,name\n1,Ann\n2,Cy\n,Bo\n", 'row 4: "Bo" has nothing under "id"'),
        ("number,name\n1,Ann\n", "no column 'id'"),
        ("id,group\n1,A\n", "no column 'name'"),
    ],
)
def test_refusals(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    "content",
    [
        "Student,ID,Section\nAnn,1,A\n",
        "id,name,year,a,b,c,d\nP1,Ann,x,2,3,x,x\n",
        MOODLE,
        WORKSHEET,
    ],
)
def test_other_tables_go_back_to_no_site(tmp_path, content):
    (path := tmp_path / "class.csv").write_text(content.format(1, 2), encoding="utf-8")
    assert read_roster(path).site is None


def test_ids_to_type_are_those_that_students_know(tmp_path):
    (path := tmp_path / "class.csv").write_text(CANVAS, encoding="utf-8")
    roster = read_roster(path, are_ids_typed=True)
    assert roster.site.users == {"s1": "5012", "s2": "5013"}


@pytest.mark.parametrize("content", ["name,id\nAnn,1\nMin,2\nMax,3", "id,name\n1,A\n2,B\n3,Sum"])
def test_names_that_look_like_totals(tmp_path, content):
    assert len(read(tmp_path, content)) == 3
