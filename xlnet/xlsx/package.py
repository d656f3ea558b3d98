"""The zip around a workbook: opening it within limits, and following links between its parts."""

import posixpath
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from xlnet.errors import InputError

MAX_UNPACKED_BYTES = 2_500_000_000
"""Room for the largest workbook that xlnet writes, also after a spreadsheet saved it again."""

_MAX_WHOLE_PART_BYTES = 100_000_000
_ZIP_SIGNATURE = b"PK\x03\x04"
# Both .xls files and password-protected .xlsx files are compound documents.
COMPOUND_SIGNATURE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (
    BadZipFile,
    EOFError,
    ElementTree.ParseError,
    LookupError,
    NotImplementedError,
    OverflowError,
    ValueError,
    zlib.error,
)


class Relationship(NamedTuple):
    kind: str
    """The last word of its type, such as "worksheet"."""
    target: str
    """A part's name, or the address of something external."""
    external: bool


def damaged(path: Path, cause: object) -> InputError:
    return InputError(f"{path} is damaged ({cause}). Use another copy, or build it again.")


def not_a_workbook(path: Path) -> InputError:
    return InputError(f"{path} is not an .xlsx workbook. Save it as .xlsx from a spreadsheet.")


@contextmanager
def open_package(path: Path, max_bytes: int = MAX_UNPACKED_BYTES) -> Iterator[ZipFile]:
    """Open the zip. Damage met while reading from it becomes an InputError."""
    try:
        _check_signature(path)
        with ZipFile(path) as archive:
            if any(part.flag_bits & 1 for part in archive.infolist()):
                raise InputError(f"{path} has a password. Save a copy without one.")
            # zipfile stops at the size that a part declares, so the sum can be trusted.
            size = unpacked_size(archive)
            if size > max_bytes:
                raise InputError(
                    f"{path} unpacks to {size / 1e6:,.0f} MB, and the limit is "
                    f"{max_bytes / 1e6:,.0f} MB. Use a smaller workbook."
                )
            yield archive
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror or error}. Check that it is there and readable."
        ) from error
    except _DAMAGE as error:
        raise damaged(path, error) from error


def _check_signature(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name an .xlsx file.")
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the name and the folder.")
    if not path.is_file():
        raise not_a_workbook(path)
    with path.open("rb") as file:
        signature = file.read(4)
    if signature == COMPOUND_SIGNATURE:
        raise InputError(
            f"{path} has a password or is in the old .xls format. "
            "Save a copy as .xlsx, without a password."
        )
    if signature != _ZIP_SIGNATURE:
        raise not_a_workbook(path)


def unpacked_size(archive: ZipFile) -> int:
    return sum(part.file_size for part in archive.infolist())


def parse_part(archive: ZipFile, part: str) -> ElementTree.Element:
    """Read one of the small parts whole. Sheets are streamed instead."""
    if archive.getinfo(part).file_size > _MAX_WHOLE_PART_BYTES:
        raise ValueError(f"{part} is over {_MAX_WHOLE_PART_BYTES // 10**6} MB")
    return ElementTree.fromstring(archive.read(part))


def relationships(archive: ZipFile, part: str) -> dict[str, Relationship]:
    """What a part links to, by id. The part "" is the package itself."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    if listing not in archive.NameToInfo:
        return {}
    links = {}
    for link in parse_part(archive, listing):
        target, external = link.get("Target", ""), link.get("TargetMode") == "External"
        if not external:
            target = posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")
        kind = link.get("Type", "").rpartition("/")[2]
        links[link.get("Id", "")] = Relationship(kind, target, external)
    return links


def linked_part(links: dict[str, Relationship], kind: str) -> str | None:
    return next((link.target for link in links.values() if link.kind == kind), None)


def workbook_part(archive: ZipFile) -> str:
    """The name of the part that lists the sheets; empty if there is none."""
    return linked_part(relationships(archive, ""), "officeDocument") or ""


def tabs(workbook: ElementTree.Element) -> dict[str, ElementTree.Element]:
    """The workbook part's entry for each sheet, by name and in order."""
    return {unescape(tab.attrib["name"]): tab for tab in workbook.iterfind("{*}sheets/{*}sheet")}


def sheet_links(
    workbook: ElementTree.Element, links: dict[str, Relationship]
) -> dict[str, Relationship]:
    """Of the workbook part's `links`, that to each sheet, by name and in order."""
    return {name: links[link_id(tab) or ""] for name, tab in tabs(workbook).items()}


def link_id(element: ElementTree.Element) -> str | None:
    """An element's r:id, whose namespace differs between the format's two dialects."""
    return next((value for key, value in element.items() if key.endswith("ships}id")), None)


def local_name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def unescape(text: str) -> str:
    """Undo `_x000D_`, the format's spelling of characters that XML cannot hold."""
    if "_x" not in text:  # the usual case, and much quicker
        return text
    return re.sub(r"_x([0-9A-Fa-f]{4})_", lambda match: chr(int(match[1], 16)), text)
