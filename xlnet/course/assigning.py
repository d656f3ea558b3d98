"""Sets an assignment: a workbook and a key for each student, and the record for grading."""

import hmac
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from xlnet.course import record as records
from xlnet.course.record import Paper, Record, Student
from xlnet.course.setting.roster import Person, file_stem, numbered_people, read_roster
from xlnet.course.setting.sizing import homework_spec
from xlnet.course.setting.variants import Dealer
from xlnet.course.setting.workbooks import Workbooks
from xlnet.data.words import counted
from xlnet.errors import InputError
from xlnet.files import check_destination, whole_file
from xlnet.problem import resolve
from xlnet.seals import is_untouched


@dataclass(frozen=True)
class Assignment:
    folder: Path
    sizes: tuple[int, ...]  # of the layers, the inputs first
    points: dict[str, float]  # by question
    students: tuple[str, ...]  # the ids of all who are in the folder
    added: tuple[str, ...]  # of those who are new to it
    notes: tuple[str, ...]  # what was decided for the user


def assign(
    source: str | PathLike[str],
    folder: str | PathLike[str],
    *,
    roster: str | PathLike[str] | None = None,
    count: int | None = None,
    sheet: str | None = None,
    practice: bool = False,
    force: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Assignment:
    """Write `folder`/students/ID.xlsx and `folder`/keys/ID.xlsx for a lesson or a spec file.

    The class is a `roster` (on its `sheet`, if it has several) or `count` numbered students. In a
    folder that holds this assignment, only what is missing is written, unless with `force`.
    """
    folder = Path(folder)
    problem = resolve(source, {})
    spec, notes = homework_spec(problem)
    if practice and roster is None and count is None:
        count = 1
    people, roster_notes = _people(roster, sheet, count)
    sources = [*problem.sources, *([Path(roster)] if roster else [])]
    workbooks = Workbooks(spec, practice)
    dealer = Dealer(workbooks.iteration, workbooks.paper)
    record, replaced = _record(folder, workbooks.paper, dealer, force)
    known = {student.id for student in record.students}
    added = _enrol(record, people, dealer)

    jobs, edited = [], 0
    for student in record.students:
        writers = (workbooks.write_student, workbooks.write_key)
        for path, write in zip(_paths(folder, student), writers, strict=True):
            if student.id in known and path.is_file():
                is_edited = not is_untouched(path)
                edited += is_edited and not force
                if not (is_edited and force):
                    continue
            check_destination(path, [".xlsx"], force, sources)
            jobs.append((path, write, student))
    # The record comes first: after an interruption, the next run completes the folder. So that
    # it can't take an older file for one of these, those go before it.
    stale = [path for student in replaced for path in _paths(folder, student) if is_untouched(path)]
    for path in stale + [path for path, _, student in jobs if student.id not in known]:
        _remove(path)
    records.save(record, folder)
    for done, (path, write, student) in enumerate(jobs, 1):
        with whole_file(path) as file:
            write(student, file)
        if progress:
            progress(done / len(jobs))

    if edited:
        notes.append(f"Kept {counted(edited, 'edited file')}; --force would write them afresh.")
    if absent := len(known - {person.id for person in people}):
        notes.append(f"Kept {counted(absent, 'student')} from before, who are not on this roster.")
    return Assignment(
        folder,
        workbooks.iteration.network.sizes,
        record.paper.points,
        tuple(student.id for student in record.students),
        tuple(added),
        (*roster_notes, *notes),
    )


def _people(
    roster: str | PathLike[str] | None, sheet: str | None, count: int | None
) -> tuple[list[Person], list[str]]:
    if roster is not None and count is None:
        return read_roster(Path(roster), sheet)
    if roster is None and count is not None:
        return numbered_people(count), []
    raise InputError("Give either --roster FILE, a table with id and name, or --count N.")


def _paths(folder: Path, student: Student) -> list[Path]:
    return [folder / name / f"{student.stem}.xlsx" for name in records.FOLDERS]


def _remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot replace {path}: {error.strerror}. Close it first.") from None


def _record(
    folder: Path, paper: Paper, dealer: Dealer, force: bool
) -> tuple[Record, list[Student]]:
    """The folder's record or a new one, and the students of any assignment that this replaces."""
    replaced: list[Student] = []
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give -o the name of a folder.")
    if (folder / records.FILE_NAME).exists():
        record = records.load(folder)
        if record.paper == paper and dealer.has_settings_of(record.trials[0]):
            return record, []
        if not force:
            raise InputError(
                f"{folder} holds another exercise, or one that another version of xlnet laid out. "
                "Give -o a new folder, also for a late enrolment. --force replaces the exercise, "
                "and the files handed out for it can then no longer be graded."
            )
        replaced = record.students
    secret = secrets.token_hex(32)
    code = f"xlnet-{_digest(secret, 'assignment')[:6]}-"
    trials = dealer.trials(int(_digest(secret, "trials"), 16))
    return Record(records.FORMAT, secret, code, paper, trials, []), replaced


def _enrol(record: Record, people: list[Person], dealer: Dealer) -> list[str]:
    """Adds those who are new, each with a key that the reference agrees with."""
    known = {student.id: student for student in record.students}
    for person in people:
        if person.id in known:
            known[person.id].name = person.name
    new = [person for person in people if person.id not in known]
    seeds = [int(_digest(record.secret, f"numbers {person.id}"), 16) for person in new]
    taken = {student.stem.casefold() for student in record.students}
    for person, variant in zip(new, dealer.deal(seeds), strict=True):
        dealer.iteration.check(variant.values)
        stem = file_stem(person.id, taken)
        taken.add(stem.casefold())
        code = record.code + _digest(record.secret, f"code {person.id}")[:12]
        record.students.append(Student(*person, stem, code, variant.numbers, variant.bug))
    return [person.id for person in new]


def _digest(secret: str, purpose: str) -> str:
    return hmac.new(secret.encode(), purpose.encode(), "sha256").hexdigest()
