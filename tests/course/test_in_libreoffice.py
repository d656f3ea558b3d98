"""Students who work in a real spreadsheet."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from math import log
from zipfile import ZipFile

import openpyxl

from tests.course.classroom import Work, fill_in
from xlnet.xlsx import libreoffice


def test_a_round_in_each_format(room, office, tmp_path):
    key = Work(room.path(kind="keys"))
    files = {"001": tmp_path / "a.xlsx", "002": tmp_path / "b.ods", "003": tmp_path / "c.xls"}
    for student, path in files.items():
        with office.open(room.path(student)) as book:
            fill_in(book, key)
            book.set(f"Exercise!{key.steps[8][0]}", "=1")
            book.save(path)
    grades = list(room.grade({path.name: path for path in files.values()}).values())[:3]
    assert [(g.status, g.score, g.flags) for g in grades] == [("graded", room.full - 1, ())] * 3


def test_stored_values_are_not_trusted(room, office, tmp_path):
    with office.open(room.path(kind="keys")) as book:
        book.save(saved := tmp_path / "saved.xlsx")
    right, wrong = (room.solved().at(text).encode() for text in (">{s2}+{b2}<", ">{s2}<"))
    with ZipFile(saved) as source, ZipFile(stale := tmp_path / "stale.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(right, wrong))
    assert room.faults(saved) == {}
    assert room.faults(stale) == {5: "The bias is left out."}


def test_nothing_is_fetched(room, tmp_path, office):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def parse_request(self):
            requests.append(self.raw_requestline)
            return False

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            formula = f'=_xlfn.WEBSERVICE("http://127.0.0.1:{server.server_port}/")'
            room.solved("002").fill(8, formula).book.save(tmp_path / "b.xlsx")
            (ods,) = libreoffice.convert([tmp_path / "b.xlsx"], "ods", tmp_path)
            grades = room.grade(
                {"a.xlsx": room.solved().fill(8, formula), "b.ods": ods}, in_workers=True
            )
        finally:
            server.shutdown()
    assert requests == []
    for student in "001", "002":
        assert (grades[student].status, grades[student].score) == ("review", room.full - 1)
        assert "reaches outside" in grades[student].flags[0]


def test_practice_marks_each_step(room_with, office):
    room = room_with(count=1, practice=True)
    key = Work(room.path(kind="keys"), room.cells)
    stored = openpyxl.load_workbook(room.path(), data_only=True)["Exercise"]
    with office.open(room.path()) as book:

        def hint():
            return book.get("hint")[0][0]

        book.hard_recalculate()
        assert hint() == stored["B6"].value
        assert hint().startswith("Next: step 1,")
        fill_in(book, key, [1])
        book.set(key.at("Exercise!{z1.0}"), key.at("={s1.0}"))
        assert hint() == "Step 2: The bias is left out."
        marks = [cell for row in book.get("Exercise!A8:Z50") for cell in row if cell in ("✓", "✗")]
        assert marks == ["✓", "✗"]
        book.set("show_formula", 1)
        assert key.at("in {z1.0}, type ={s1.0}+{b1.0}") in hint()
        fill_in(book, key)
        assert hint() == "Every step is right. Well done!"
        # An output that is off by its rounding, and the loss worked out from that.
        y, output = key.value("{y2}"), book.get(key.at("Exercise!{a2}"))[0][0]
        output += 0.9e-5 if output > y else -0.9e-5
        loss = -y * log(output) - (1 - y) * log(1 - output)
        book.set(key.at("Exercise!{a2}"), output)
        book.set(key.at("Exercise!{loss2}"), loss + 0.99e-5)
        assert book.get("progress") == [["17 of 17 steps filled in correctly"]]
