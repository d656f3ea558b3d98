"""Simulated classes. The steps' numbers are those of the 2-3-1 exercise in `room`."""

import random
import re

import pytest

from xlnet.course.marking import contents
from xlnet.course.marking.contents import Formula
from xlnet.course.marking.copied_formulas import shared_formulas
from xlnet.xlsx.cells import position

SIGMOIDS = ["=1/(1+EXP(-Z))", "=EXP(Z)/(1+EXP(Z))", "=(1+EXP(-Z))^-1", "=1/(1+2.71828^(-Z))"]
SIGMOIDS += ["=1/(EXP(-1*Z)+1)", "=POWER(1+EXP(-Z),-1)", "=(1+TANH(Z/2))/2"]
BAD_SIGMOIDS = ["=1/1+EXP(-Z)", "=1/(1+EXP(Z))", "=Z", "=1/(1-EXP(-Z))", "=EXP(-Z)", "=1/EXP(-Z)"]
# For each step right formulas and wrong ones, the commonest first.
WAYS = {
    1: (
        ["=SUMPRODUCT({w1},{x1})", "=SUMPRODUCT({x1},{w1})", "=MMULT({w1},TRANSPOSE({x1}))"],
        ["=SUM({w1})", "=SUM({w1})*SUM({x1})", "=SUMPRODUCT({w1},{x1})+{b1}"],
    ),
    2: (["={s1}+{b1}", "={b1}+{s1}", "=SUM({s1},{b1})"], ["={s1}", "={s1}*{b1}", "={s1}-{b1}"]),
    3: tuple([f.replace("Z", "{z1}") for f in each] for each in (SIGMOIDS, BAD_SIGMOIDS)),
    5: (["={s2}+{b2}", "={b2}+{s2}", "=SUM({s2},{b2})"], ["={s2}", "={s2}*{b2}", "={s2}-{b2}"]),
    6: tuple([f.replace("Z", "{z2}") for f in each] for each in (SIGMOIDS, BAD_SIGMOIDS)),
    7: (["={a2}-{y2}", "=-({y2}-{a2})"], ["={y2}-{a2}", "={z2}-{y2}", "=({a2}-{y2})^2"]),
    8: (
        ["=-({y2}*LN({a2})+(1-{y2})*LN(1-{a2}))", "=-{y2}*LN({a2})-(1-{y2})*LN(1-{a2})"],
        ["=-({y2}*LOG({a2})+(1-{y2})*LOG(1-{a2}))", "=0.5*{e2}^2", "=-{y2}*LN({a2})"],
    ),
    12: (
        ["={a1}*(1-{a1})", "=(1-{a1})*{a1}", "={a1}-{a1}^2", "=PRODUCT({a1},1-{a1})"],
        ["={z1}*(1-{z1})", "={a1}*1-{a1}", "=1-{a1}", "=1-{a1}^2", "={a1}*({a1}-1)"],
    ),
    13: tuple(
        [f.format("{by_activation1}", "{slope1}", "{a1}") for f in each]
        for each in (
            ["={0}*{1}", "={1}*{0}", "=PRODUCT({0},{1})"],
            ["={0}", "={0}*{2}", "={0}+{1}", "={0}/{1}"],
        )
    ),
    18: (
        ["={b1}-learning_rate*{delta1}", "={b1}-0.7*{delta1}", "={b1}-{delta1}*learning_rate"],
        ["={b1}+learning_rate*{delta1}", "={b1}-{delta1}", "=({b1}-0.7)*{delta1}", "={b1}-0.7"],
    ),
}
HABITS = {"={}": 70, "=+{}": 8, "=ROUND({},4)": 8, "=SUM({})": 8, "=({})": 5, "=IFERROR({},0)": 1}


@pytest.fixture(scope="module")
def marked(room):
    """A formula has the same mark on anyone's numbers, so one workbook serves for all."""
    work, book = room.solved(), contents.read(room.path(kind="keys"))

    def mark(formulas):
        for step, formula in formulas.items():
            work.fill(step, formula)
        entries = {position(cell): Formula(formula) for cell, formula in work.answers.items()}
        book.pages["Exercise"].formulas.update(entries)
        for cell in entries:
            book.pages["Exercise"].values.pop(cell, None)
        return room.marker.mark(book).verdicts

    return mark


def honest(draw):
    """A weak student makes many of the common mistakes, and a habit shows in every step."""
    weakness = draw.choices([0.02, 0.15, 0.5], [5, 3, 2])[0]
    (habit,) = draw.choices(list(HABITS), list(HABITS.values()))
    formulas = {}
    for step, ways in WAYS.items():
        own = ways[draw.random() < weakness]
        (formula,) = draw.choices(own, [0.4**k for k in range(len(own))])
        formulas[step] = habit.format(formula[1:])
    return formulas


@pytest.fixture(scope="module")
def honest_class(marked):
    draw = random.Random(1)
    return {f"s{k}": marked(honest(draw)) for k in range(300)}


@pytest.mark.parametrize("size", [8, 30, 120, 300])
def test_an_honest_class_gets_no_flag(room, honest_class, size):
    assert not list(shared_formulas(room.record.paper, dict(list(honest_class.items())[:size])))


@pytest.mark.parametrize("size", [6, 300])
@pytest.mark.parametrize(
    "copied",
    [
        {2: "={s1}+{b1}*0.37", 13: "={by_activation1}*{slope1}*{a1}"},
        {5: "={s2}+{b2}+{y2}", 7: "={a2}/{y2}", 12: "={a1}*{a1}"},
        {2: "=AVERAGE({s1},{b1})*2", 7: "=IMSUB({a2},{y2})+0", 12: "=0.25/COSH({z1}/2)^2"},
    ],
)
def test_copied_formulas_are_flagged(room, marked, honest_class, size, copied):
    pair = {name: marked(honest(random.Random(name)) | copied) for name in ("ann", "bo")}
    work = dict(list(honest_class.items())[:size]) | pair
    flags = dict(shared_formulas(room.record.paper, work))
    assert list(flags) == ["ann", "bo"]
    assert set(copied) <= set(map(int, re.findall(r"\d+", flags["ann"])))


def test_the_flag_reaches_both_rows(room):
    def copy(student):
        return room.solved(student).fill(2, "={s1}+{b1}*0.37").fill(7, "={a2}/{y2}")

    grades = room.grade(
        {"a.xlsx": copy("001"), "b.xlsx": copy("002"), "c.xlsx": room.solved("003")}
    )
    assert {grade.id: grade.flags for grade in grades.values() if grade.flags} == {
        "001": ("shares wrong or unusual formulas with 002, in steps 2 and 7",),
        "002": ("shares wrong or unusual formulas with 001, in steps 2 and 7",),
    }
