"""The workbooks of a worksheet. Students' files and keys are all one book, with other cells."""

from collections.abc import Sequence
from typing import IO

import numpy as np

from xlnet.calc import Array, Axis, Pick, Rule, Values, solve
from xlnet.calc.stacking import upstream
from xlnet.course.pieces import rules_of
from xlnet.course.record import Block, Bug, Paper, Record, Student
from xlnet.course.setting import heading, practice
from xlnet.course.setting.heading import Heading, add_names
from xlnet.course.setting.iteration import Iteration
from xlnet.course.setting.sharing import ClassList
from xlnet.course.stacks import equations_of, stacked
from xlnet.sheet.book import Label
from xlnet.views.look import EDITABLE
from xlnet.xlsx.write import Writer

_WIDTH = 21
_ZERO_UNSEEN = "0.00000;-0.00000;"  # so that a copy of an empty cell looks empty


class Workbooks:
    def __init__(self, iterations: Sequence[Iteration], papers: Sequence[Paper]) -> None:
        """The first version's book serves for all, with their own formulas and words."""
        self.papers, self.paper = papers, papers[0]
        self.book, self.sheet = iterations[0].book, iterations[0].sheet
        model = self.book.model
        self._words = _differing_words([each.sheet.labels for each in iterations])
        model.equations.rules = []
        self._waiting = _waiting_for(self.paper, self.paper.of_role("blank"))
        for block in self.paper.blocks:
            self._dress(block)
        self.heading = Heading(self.sheet, _WIDTH)
        self.sheet.one_page = True
        self._extras: Values = {}
        if self.paper.is_practice:
            self._extras = practice.add(iterations[0], self.paper, heading.ROWS)
        self._extra_rules = model.equations.rules
        self._writer = Writer(self.book)

    def write_student(self, student: Student, file: IO[bytes]) -> None:
        paper = self._turn_to(student.version)
        values = self._values(student, paper.title, *_instructions(paper)) | _blanks(paper)
        self._write(_supplied(paper, student.bug), values, file, self._waiting)

    def write_key(self, student: Student, file: IO[bytes]) -> None:
        paper = self._turn_to(student.version)
        remark = "Any formula that gives the same results on other numbers is right too."
        if student.bug:
            block = paper.blocks[student.bug.block]
            words = block.mistakes[student.bug.mistake].words
            remark = f"The bug is in step {block.number}, {block.place.area.local()}. {words}"
        task = "For the teacher: the student's numbers, with the right formulas."
        values = self._values(student, f"Key: {paper.title}", task, remark)
        self._write(equations_of(paper.blocks).rules, values, file, {})

    def write_shared(self, record: Record, file: IO[bytes]) -> None:
        assert record.shared
        paper, model = self._turn_to(0), self.book.model
        model.equations.rules, model.givens = _supplied(paper, record.shared.bug), {}
        listed = ClassList(self.heading, record, np.zeros(len(record.trials[0])))
        self._follow_version(listed)
        task, remark = _instructions(paper)
        listed.announce(paper.title, task, remark)
        waiting = _waiting_for(paper, [*listed.own, *paper.of_role("blank")])
        for quantity in [*waiting, *(block.ref.quantity for block in listed.own)]:
            self.book.styles[quantity] = self.book.styles[quantity].but(number=_ZERO_UNSEEN)
        model.givens |= _blanks(paper)
        values = solve(model.equations, model.givens, self.book.places)
        Writer(self.book).write({**values, **waiting}, file)

    def _turn_to(self, version: int) -> Paper:
        for k, labels in self._words.items():
            self.sheet.labels[k] = labels[version]
        return self.papers[version]

    def _follow_version(self, listed: ClassList) -> None:
        """Words that differ between versions become formulas, which wait for the id."""
        model, sheet = self.book.model, self.sheet
        versions = Axis("version", len(self.papers) + 1, first=0)
        for labels in self._words.values():
            texts = ["…", *(str(label.content) for label in labels)]
            options = listed.given("Words", texts, versions)
            own = model.define("words", Pick(options, versions, listed.version), is_text=True)
            sheet.place(own, labels[0].place.row, labels[0].place.column, labels[0].style)
        sheet.labels = [label for k, label in enumerate(sheet.labels) if k not in self._words]

    def _values(self, student: Student, *texts: str) -> dict[int, Array]:
        stack = stacked(self.paper.blocks, np.array([student.numbers]))
        own = {quantity: array[0, ...] for quantity, array in stack.items()}
        return {**own, **self.heading.values(student, *texts), **self._extras}

    def _write(self, rules: list[Rule], values: Values, file: IO[bytes], withheld: Values) -> None:
        """`withheld` values are stored in place of those that their formulas give."""
        model, computed = self.book.model, {rule.target.quantity for rule in rules}
        model.equations.rules = rules + self._extra_rules
        model.givens = {q: array for q, array in values.items() if q not in computed}
        # The record has the steps' right values, but not what a bug or the practice marks give.
        if self.paper.is_practice or self.paper.of_role("suspect"):
            values = solve(model.equations, model.givens, self.book.places)
        self._writer.write({**values, **withheld}, file)

    def _dress(self, block: Block) -> None:
        quantity, styles = block.ref.quantity, self.book.styles
        add_names(self.sheet, block)
        if block.role == "blank":
            styles[quantity] = EDITABLE.but(number=styles[quantity].number, shrink=True)
        elif quantity in self._waiting:
            styles[quantity] = styles[quantity].but(number=_ZERO_UNSEEN)
        if not block.is_answer:
            styles[quantity] = styles[quantity].but(bold=False)


def _differing_words(sheets: Sequence[Sequence[Label]]) -> dict[int, list[Label]]:
    """By a label's number: its words in each version, where the first version has it."""
    return {
        k: [Label(same[0].place, each.content, same[0].style.but(shrink=True)) for each in same]
        for k, same in enumerate(zip(*sheets, strict=True))
        if len({each.content for each in same}) > 1
    }


def _supplied(paper: Paper, bug: Bug | None) -> list[Rule]:
    """The formulas that a student gets."""
    exprs = {block.ref: block.expr for block in paper.of_role("shown", "suspect")}
    if bug:
        block = paper.blocks[bug.block]
        exprs[block.ref] = block.mistakes[bug.mistake].expr
    return [rule for ref, expr in exprs.items() if expr for rule in rules_of(ref, expr)]


def _blanks(paper: Paper) -> dict[int, Array]:
    return {block.ref.quantity: np.full(block.shape, np.nan) for block in paper.of_role("blank")}


def _waiting_for(paper: Paper, missing: Sequence[Block]) -> Values:
    """An empty stored value for each formula that depends on cells that have no numbers yet."""
    unknown, equations = {block.ref.quantity for block in missing}, equations_of(paper.blocks)
    return {
        block.ref.quantity: np.full(block.shape, "", object)
        for block in paper.of_role("shown", "suspect")
        if not unknown.isdisjoint(upstream(equations, [block.ref]))
    }


def _instructions(paper: Paper) -> tuple[str, str]:
    blanks, suspects = paper.of_role("blank"), paper.of_role("suspect")
    task = []
    if blanks:
        task.append("Fill in the yellow cells, step by step. Other empty cells fill themselves.")
    if suspects:
        steps = f"{suspects[0].number} to {suspects[-1].number}"
        task.append(f"One of the steps {steps} has a mistake in its formulas: find and repair it.")
    how = "Use formulas that refer to cells: they are tried on other numbers too."
    if paper.exercise.by_hand:
        how = f"Use formulas, or type numbers rounded to {paper.exercise.decimals} decimals."
    if paper.is_practice:
        return " ".join(task), "Use formulas, or type five decimals. Steps are marked as you go."
    return " ".join(task), f"{how} You may work in any white cell. Leave the code as it is."
