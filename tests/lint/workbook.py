"""Rules for what all sheets share: their names, defined names, styles and strings."""

import re
from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from tests.lint.common import (
    Book,
    Fault,
    check_order,
    is_true,
    length,
    repeated,
    text_problems,
)
from tests.lint.formulas import formula_problems, looks_like_cell
from xlnet.xlsx import package

_WORKBOOK_ORDER = """fileVersion fileSharing workbookPr revisionPtr workbookProtection bookViews
    sheets functionGroups externalReferences definedNames calcPr oleSize customWorkbookViews
    pivotCaches smartTagPr smartTagTypes webPublishing fileRecoveryPr* webPublishObjects extLst"""
_STYLES_ORDER = """numFmts fonts fills borders cellStyleXfs cellXfs cellStyles dxfs tableStyles
    colors extLst"""
_STYLE_LISTS = {"fontId": "fonts", "fillId": "fills", "borderId": "borders", "xfId": "cellStyleXfs"}
_FIRST_CUSTOM_FORMAT = 164


def describe(archive: ZipFile) -> Book:
    main = package.linked_part(package.relationships(archive, ""), "officeDocument") or ""
    root, links = package.parse_part(archive, main), package.relationships(archive, main)
    styles, strings = (
        package.parse_part(archive, part) if part else Element("absent")
        for part in (package.linked_part(links, kind) for kind in ("styles", "sharedStrings"))
    )
    sheets = [
        (package.unescape(sheet.get("name", "")), links.get(package.link_id(sheet) or ""))
        for sheet in root.iterfind("{*}sheets/{*}sheet")
    ]
    return Book(
        root,
        styles,
        strings,
        [(name, link.target) for name, link in sheets if link and link.kind == "worksheet"],
        {name.lower() for name, _ in sheets},
        {name.get("name", "").lower() for name in root.iterfind("{*}definedNames/{*}definedName")},
        Counter({package.local_name(child): len(child) for child in styles}),
    )


def check_workbook(book: Book) -> Iterator[Fault]:
    yield from check_order(book.root, _WORKBOOK_ORDER)
    sheets = book.root.findall("{*}sheets/{*}sheet")
    yield from _check_sheet_list(sheets)
    visible = [i for i, sheet in enumerate(sheets) if sheet.get("state", "visible") == "visible"]
    if not visible:
        yield Fault("", "no sheet is visible")
    for view in book.root.iterfind("{*}bookViews/{*}workbookView"):
        if int(view.get("activeTab", 0)) not in visible:
            yield Fault("", "the active sheet is hidden or missing")
    if any(is_true(settings.get("iterate")) for settings in book.root.iterfind("{*}calcPr")):
        yield Fault("", "circular references are switched on")
    yield from _check_names(book, len(sheets))


def _check_sheet_list(sheets: list[Element]) -> Iterator[Fault]:
    names = [package.unescape(sheet.attrib["name"]) for sheet in sheets]
    for name, sheet in zip(names, sheets, strict=True):
        if not 1 <= length(name) <= 31:
            yield Fault("", f"the sheet name {name!r} must have 1 to 31 characters")
        if re.search(r"[\[\]:*?/\\\x00-\x1f]|^'|'$", name):
            yield Fault("", f"the sheet name {name!r} has a forbidden character")
        if name.lower() == "history":
            yield Fault("", f"the sheet name {name!r} is reserved")
        if package.link_id(sheet) is None:
            yield Fault("", f"the sheet {name!r} has no relationship")
    for name in repeated(name.lower() for name in names):
        yield Fault("", f"two sheets are named {name!r}")
    for number in repeated(sheet.attrib["sheetId"] for sheet in sheets):
        yield Fault("", f"two sheets have the id {number}")


def _check_names(book: Book, sheet_count: int) -> Iterator[Fault]:
    names = book.root.findall("{*}definedNames/{*}definedName")
    for element in names:
        name = element.attrib["name"]
        place = f"name {name}"
        if looks_like_cell(name):
            yield Fault(place, "the name looks like a cell")
        elif not re.fullmatch(r"(?i)(?!(true|false)$)([^\W\d]|\\)[\w.\\]{0,254}", name):
            yield Fault(place, "the name is not allowed")
        if not 0 <= int(element.get("localSheetId", 0)) < sheet_count:
            yield Fault(place, "the name belongs to a missing sheet")
        for problem in formula_problems(element.text or "", book):
            yield Fault(place, problem)
    for name, _ in repeated((n.attrib["name"].lower(), n.get("localSheetId")) for n in names):
        yield Fault(f"name {name}", "the name is defined twice")


def check_styles(book: Book) -> Iterator[Fault]:
    yield from check_order(book.styles, _STYLES_ORDER)
    formats = {int(f.attrib["numFmtId"]) for f in book.styles.iterfind("{*}numFmts/{*}numFmt")}
    for index, style in enumerate(book.styles.iterfind("{*}cellXfs/{*}xf")):
        place = f"style {index}"
        for attribute, listing in _STYLE_LISTS.items():
            entry = style.get(attribute)
            if entry and not 0 <= int(entry) < book.style_counts[listing]:
                yield Fault(place, f"{attribute} is out of range")
        number_format = int(style.get("numFmtId", 0))
        if number_format >= _FIRST_CUSTOM_FORMAT and number_format not in formats:
            yield Fault(place, "its number format is missing")
    for colour in book.styles.iterfind(".//*[@rgb]"):
        if not re.fullmatch(r"([0-9A-Fa-f]{2}){3,4}", colour.attrib["rgb"]):
            yield Fault("", f"{colour.attrib['rgb']!r} is not a colour")


def check_strings(book: Book) -> Iterator[Fault]:
    for index, string in enumerate(book.strings):
        for problem in text_problems(string):
            yield Fault(str(index), problem)
