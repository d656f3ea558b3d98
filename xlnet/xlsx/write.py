"""Writes a book as an .xlsx package: XlsxWriter's shell, with the cells streamed into it."""

import re
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from itertools import chain
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from xlnet.calc import Values
from xlnet.sheet import Book, Sheet, cell_name
from xlnet.sheet.runs import runs
from xlnet.xlsx.charts import ChartWriter
from xlnet.xlsx.deflate import THREADS, Deflater
from xlnet.xlsx.rows import rows_xml
from xlnet.xlsx.seal import SEALED_PART, sealed
from xlnet.xlsx.shell import FIXED_DATE, Shell, shell

Progress = Callable[[float], None]  # hears the share of the cells that is written


def write(book: Book, values: Values, file: IO[bytes], progress: Progress | None = None) -> None:
    Writer(book).write(values, file, progress)


class Writer:
    """Writes a finished book, as often as asked and with any values."""

    def __init__(self, book: Book) -> None:
        self.book = book
        self.charts = ChartWriter(book)
        self.shell = Shell({}, {})

    def write(self, values: Values, file: IO[bytes], progress: Progress | None = None) -> None:
        sheets = {
            f"xl/worksheets/sheet{number}.xml": (sheet, runs(self.book, sheet, values))
            for number, sheet in enumerate(self.book.sheets, 1)
        }
        every_run = [run for _, own in sheets.values() for run in own]
        styles = dict.fromkeys([*self.shell.style_ids, *(run.style for run in every_run)])
        if len(styles) > len(self.shell.style_ids):
            self.shell = shell(self.book, styles, self.charts)
        parts = self.shell.parts
        charts = self.charts.finished(parts, values)
        cells, written = sum(run.length for run in every_run), 0

        def counted(chunks: Iterable[tuple[bytes, int]]) -> Iterable[bytes]:
            nonlocal written
            for chunk, count in chunks:
                written += count
                if progress:
                    progress(written / cells)
                yield chunk

        with ZipFile(file, "w") as package, ThreadPoolExecutor(THREADS) as threads:
            for name, xml in parts.items():
                chunks: Iterable[bytes] = charts.get(name, [xml])
                if name in sheets:
                    sheet, own = sheets[name]
                    head, tail = self._frame(sheet, xml)
                    body = counted(rows_xml(sheet, own, self.shell.style_ids))
                    chunks = chain([head], body, [tail])
                if name != SEALED_PART:
                    _add(package, name, chunks, threads)
            _add(package, SEALED_PART, [sealed(parts[SEALED_PART], package)], threads)

    def _frame(self, sheet: Sheet, xml: bytes) -> tuple[bytes, bytes]:
        """What comes before a sheet's rows, and what after."""
        rows, columns = sheet.used
        used = f'<dimension ref="A1:{cell_name(rows - 1, columns - 1)}"'.encode()
        xml = re.sub(rb'<dimension ref="[^"]*"', used, xml, count=1)
        head, tail = re.split(rb"<sheetData/>|<sheetData>.*</sheetData>", xml)
        return head + b"<sheetData>", b"</sheetData>" + tail


def _add(package: ZipFile, name: str, chunks: Iterable[bytes], threads: Executor) -> None:
    entry = ZipInfo(name, FIXED_DATE.timetuple()[:6])
    entry.compress_type, entry.create_system = ZIP_DEFLATED, 0
    with package.open(entry, "w") as member:
        # zipfile has no public way to take another compressor.
        member._compressor = Deflater(threads)  # type: ignore[attr-defined]
        for chunk in chunks:
            member.write(chunk)
