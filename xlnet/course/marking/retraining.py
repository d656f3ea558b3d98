"""Marks a `tune` exercise by training again from the student's settings, on their own points."""

import numpy as np

from xlnet.calc import Array
from xlnet.course.marking.contents import Contents
from xlnet.course.marking.outcomes import Outcome, Status, Verdict
from xlnet.course.marking.recalculating import recalculate
from xlnet.course.marking.recognising import Recognition
from xlnet.course.record import TUNE, Paper
from xlnet.course.stacks import by_name, places
from xlnet.course.tuning import GOAL, PENALTY, RATE, SCORE, held_out_score, is_steady
from xlnet.sheet import cell_name


def retrained(paper: Paper, contents: Contents, found: Recognition) -> Outcome:
    assert paper.tuning
    page, dealt = contents.pages[found.sheet], np.array(found.student.numbers)
    givens, settings = (places(paper.blocks, paper.of_role(each)) for each in ("given", "setting"))
    row = dealt.copy()
    row[settings] = _settings(contents, found, settings)
    numbers, flags = by_name(paper.blocks, row), [*found.flags, *found.changed_givens(givens)]

    score, goal = held_out_score(paper.tuning, numbers), float(numbers[GOAL])
    status: Status = "graded"
    words = f"Trained again from your settings, the held-out R² is {score:.3f}, "
    words += f"and the goal is {goal:.2f}."
    if unusable := [k for k in settings if np.isnan(row[k])]:
        words = f"{cell_name(*found.cells[unusable[0]])} has no number, so nothing can be trained."
    elif min(numbers[RATE], numbers[PENALTY]) < 0:
        words, score = "The learning rate and the penalty must not be below 0.", np.array(np.nan)
    elif not np.isfinite(score):
        words = "Trained again from your settings, the numbers overflow."

    cell = contents.areas(found.sheet).get(SCORE)
    shown = page.values.get((cell.top, cell.left)) if cell else None
    if isinstance(shown, float) and shown >= goal and not score >= goal:
        if np.isfinite(score) and not is_steady(paper.tuning, numbers, score):
            status = "review"
            flags.append(f"its unsteady training shows {shown:.3f}, and gives {score:.3f} here")
        else:
            flags.append(f"it shows a score of {shown:.3f} that its settings don't give")
    is_reached = bool(score >= goal)
    if not is_reached and any("RAND" in each.text.upper() for each in page.formulas.values()):
        status = "review"  # opening a file draws them again
        flags.append("it has random settings, which may have reached the goal for the student")
    verdict = Verdict(TUNE, int(is_reached), False, "" if is_reached else "mistake", mistake=words)
    return Outcome(status, verdicts=(verdict,), flags=tuple(flags))


def _settings(contents: Contents, found: Recognition, settings: list[int]) -> Array:
    """As the sheet shows them. An empty cell counts as 0 there, and a text is NaN."""
    page, cells = contents.pages[found.sheet], [found.cells[k] for k in settings]
    numbers = np.where([page.is_filled(cell) for cell in cells], found.stored[settings], 0)
    unsaved = np.isnan(numbers) & [cell in page.calculated for cell in cells]
    if unsaved.any():
        known = np.flatnonzero(~unsaved & np.isfinite(numbers))
        inputs = [cells[k] for k in known]
        results = recalculate(contents, found.sheet, {}, inputs, numbers[None, known], cells)
        numbers = np.where(unsaved, results.numbers[0], numbers)
    return numbers
