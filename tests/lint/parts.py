"""Rules for the package: every part is well-formed, has a content type, and is where links say."""

import posixpath
import re
from collections.abc import Iterator
from xml.parsers import expat
from zipfile import ZipFile

from tests.lint.common import repeated
from xlnet.xlsx import package

_TYPES = "[Content_Types].xml"
_SPREADSHEET = "application/vnd.openxmlformats-officedocument.spreadsheetml."
_CONTENT_TYPES = {
    "officeDocument": f"{_SPREADSHEET}sheet.main+xml",
    **{
        kind: f"{_SPREADSHEET}{kind}+xml"
        for kind in ("worksheet", "chartsheet", "styles", "sharedStrings", "table", "comments")
    },
    "chart": "application/vnd.openxmlformats-officedocument.drawingml.chart+xml",
    "drawing": "application/vnd.openxmlformats-officedocument.drawing+xml",
    "theme": "application/vnd.openxmlformats-officedocument.theme+xml",
}
# The kind of part that an element's r:id must lead to.
_LINK_KINDS = {
    "sheet": ("worksheet", "chartsheet"),
    "drawing": ("drawing",),
    "chart": ("chart",),
    "tablePart": ("table",),
    "hyperlink": ("hyperlink",),
}
_CONTROL_CHARACTER = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def check_parts(archive: ZipFile) -> Iterator[tuple[str, str]]:
    """Each problem, after the name of its part."""
    parts = [name for name in archive.namelist() if not name.endswith("/")]
    for part in repeated(name.lower() for name in parts):
        yield part, "the part is in the file twice"
    used_links = {}
    for part in parts:
        if part.endswith((".xml", ".rels")):
            try:
                used_links[part] = _used_links(archive, part)
            except expat.ExpatError as error:
                yield part, _describe_syntax_error(archive.read(part), error)
                return
    if _TYPES not in parts:
        yield _TYPES, "the part is missing"
        return
    if not package.linked_part(package.relationships(archive, ""), "officeDocument"):
        yield "_rels/.rels", "no relationship leads to the workbook"

    listing = package.parse_part(archive, _TYPES)
    keys = [(entry.get("PartName") or entry.get("Extension", "")).lower() for entry in listing]
    declared = {key: entry.get("ContentType") for key, entry in zip(keys, listing, strict=True)}
    types = {
        part: declared.get(f"/{part.lower()}") or declared.get(part.rpartition(".")[2].lower())
        for part in parts
    }
    for key in repeated(keys):
        yield _TYPES, f"{key} has two content types"
    for key in sorted(declared.keys() - {f"/{part.lower()}" for part in parts}):
        if key.startswith("/"):
            yield _TYPES, f"{key} has a content type but is missing"
    for part in parts:
        if part != _TYPES and not types[part]:
            yield part, "the part has no content type"
        if posixpath.basename(part) == "vbaProject.bin":
            yield part, "the workbook has macros"
        if part.endswith(".rels"):
            for name in repeated(link.get("Id") for link in package.parse_part(archive, part)):
                yield part, f"two relationships have the id {name}"

    for part in ["", *parts]:
        links = package.relationships(archive, part)
        for link in links.values():
            if link.external:
                continue
            if link.target not in types:
                yield part or "_rels/.rels", f"a relationship leads to the missing {link.target}"
            elif _CONTENT_TYPES.get(link.kind, types[link.target]) != types[link.target]:
                yield link.target, f"the content type is not that of a {link.kind}"
        for element, name in used_links.get(part, []):
            if name not in links:
                yield part, f"<{element}> uses the missing relationship {name!r}"
            elif element in _LINK_KINDS and links[name].kind not in _LINK_KINDS[element]:
                yield part, f"<{element}> leads to a {links[name].kind}"


def _used_links(archive: ZipFile, part: str) -> list[tuple[str, str]]:
    """Parse a part through, and give each element that has an r:id, with that id."""
    used = []

    def start(element: str, attributes: list[str]) -> None:
        if "r" not in attributes:  # not a row or a cell, of which there may be millions
            for key, value in zip(attributes[::2], attributes[1::2], strict=True):
                if key.endswith("relationships}id"):
                    used.append((element.rpartition("}")[2], value))

    parser = expat.ParserCreate(namespace_separator="}")
    parser.ordered_attributes = True
    parser.StartElementHandler = start
    parser.ParseFile(archive.open(part))
    return used


def _describe_syntax_error(xml: bytes, error: expat.ExpatError) -> str:
    bad_reference = error.code == expat.errors.codes[expat.errors.XML_ERROR_BAD_CHAR_REF]
    if bad_reference or _CONTROL_CHARACTER.search(xml):
        return f"a control character is not escaped as _xHHHH_ ({error})"
    return f"the XML is not well-formed ({error})"
