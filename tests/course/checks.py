"""What must hold for the files of any exercise."""

import re

import numpy as np

from tests.course.classroom import Work, unzipped
from tests.lint import lint


def check_round(room):
    """The key is right and the student's file is not; neither would need a repair."""
    assert room.faults(room.path(kind="keys")) == {}
    untouched = room.outcome(room.path())
    blanks = {block.name for block in room.record.paper.of_role("blank")}
    wrong = {v.name: v.mistake for v in untouched.verdicts if v.fault and v.name not in blanks}
    if bug := room.record.students[0].bug:
        planted = room.record.paper.blocks[bug.block]
        assert wrong.pop(planted.name) == planted.mistakes[bug.mistake].words
    assert not wrong
    assert not any(verdict.right for verdict in untouched.verdicts if verdict.name in blanks)
    assert untouched.flags == ()
    assert lint(room.path()) == lint(room.path(kind="keys")) == []


def leaks(room, path):
    """The answers, right formulas and secrets that are anywhere in a file's bytes."""
    content = b"\n".join(unzipped(path).values()).decode()
    numbers = np.array([float(each) for each in re.findall(r"\d+\.\d+(?:[eE]-?\d+)?", content)])
    steps = room.untouched().steps
    cells = [cell for block in room.record.paper.of_role("blank") for cell in steps[block.number]]
    values, formulas = room.key_values(), Work(room.path(kind="keys")).answers
    # A short answer may happen to be a given number, or a column's width.
    long = [c for c in cells if values[c] and abs(values[c] - round(values[c], 3)) > 1e-6]
    found = [c for c in long if np.abs(numbers - abs(values[c])).min() < 1e-6]
    found += [formulas[cell] for cell in cells if f">{(formulas[cell] or '=?')[1:]}<" in content]
    return found + re.findall(f"{room.record.secret}|manifest|The bug is", content)
