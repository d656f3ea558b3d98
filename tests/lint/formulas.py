"""Rules for the text of a formula, wherever it stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from openpyxl.utils import FORMULAE

from tests.lint.common import Book, length
from xlnet.xlsx.cells import position

MAX_LENGTH = 8_192
MAX_STRING = 255
MAX_NESTING = 64
MAX_ARGUMENTS = 255
ERRORS = ("#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A")

# openpyxl lists the functions of the format's standard, which adds four to Excel 2007's.
_EXCEL_2007 = FORMULAE - {"ECMA.CEILING", "ISO.CEILING", "NETWORKDAYS.INTL", "WORKDAY.INTL"}
_VOLATILE = {"CELL", "INDIRECT", "INFO", "NOW", "OFFSET", "RAND", "RANDBETWEEN", "TODAY"}
_TOKEN = re.compile(
    rf"""
    (?P<space>\s+)
    | (?P<string>"(?:[^"]|"")*")
    | (?P<error>{"|".join(map(re.escape, ERRORS))})
    | (?P<sheet>(?:'(?:[^']|'')+'|[^\W\d][\w.]*)!)
    | (?P<function>[^\W\d][\w.]*\()
    | (?P<lines>(?:\$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}|\$?\d+:\$?\d+)(?![\w.$(]))
    | (?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
    | (?P<word>[\w$\\][\w$.\\]*)
    | (?P<open>[({{]) | (?P<close>[)}}]) | (?P<comma>[,;]) | (?P<percent>%)
    | (?P<sign>[-+]) | (?P<operator><>|<=|>=|[*/^&=<>:])
    | (?P<other>.)
    """,
    re.VERBOSE,
)
_OPERANDS = {"string", "error", "lines", "number", "word"}
_ENDS_A_VALUE = _OPERANDS | {"close", "percent"}
_STARTS_A_VALUE = _OPERANDS | {"sheet", "function", "open"}


@dataclass
class _Bracket:
    opening: str
    arguments: int = 1

    @property
    def is_call(self) -> bool:
        return len(self.opening) > 1


def looks_like_cell(name: str) -> bool:
    """In either notation: `a11`, or `r`, `c2` and `r1c1`."""
    return bool(position(name) or re.fullmatch(r"(?i)r\d*(c\d*)?|c\d*", name))


def formula_problems(formula: str, book: Book) -> Iterator[str]:
    if length(formula) > MAX_LENGTH:
        yield f"the formula is over {MAX_LENGTH:,} characters"
    tokens = [(str(match.lastgroup), match[0]) for match in _TOKEN.finditer(formula)]
    tokens = [token for token in tokens if token[0] != "space"]
    if not _parses(tokens):
        yield "the formula does not parse; is it text that starts with =?"
        return
    brackets: list[_Bracket] = []
    depth = 0
    for kind, text in tokens:
        if problem := _token_problem(kind, text, book):
            yield problem
        if kind in ("function", "open"):
            brackets.append(_Bracket(text))
            depth += brackets[-1].is_call
            if depth == MAX_NESTING + 1 and kind == "function":
                yield f"functions are nested over {MAX_NESTING} deep"
        elif kind == "comma" and brackets:
            brackets[-1].arguments += 1
        elif kind == "close" and (bracket := brackets.pop()).is_call:
            depth -= 1
            if bracket.arguments > MAX_ARGUMENTS:
                yield f"{bracket.opening[:-1]} has over {MAX_ARGUMENTS} arguments"


def _parses(tokens: list[tuple[str, str]]) -> bool:
    """Values and operators alternate, and brackets match. A space is never an intersection."""
    closers: list[str] = []
    previous = "start"
    for kind, text in tokens:
        if previous == "sheet":
            fits = kind in ("word", "lines", "error")
        elif previous in _ENDS_A_VALUE:
            fits = kind not in _STARTS_A_VALUE
        else:
            omitted_argument = previous in ("function", "comma") and kind in ("comma", "close")
            fits = kind in _STARTS_A_VALUE or kind == "sign" or omitted_argument
        if not fits or kind == "other" or (text == ";" and closers[-1:] != ["}"]):
            return False
        if kind in ("function", "open"):
            closers.append("}" if text == "{" else ")")
        elif kind == "close" and (not closers or closers.pop() != text):
            return False
        previous = kind
    return previous in _ENDS_A_VALUE and not closers


def _token_problem(kind: str, text: str, book: Book) -> str | None:
    match kind:
        case "string" if length(text[1:-1].replace('""', '"')) > MAX_STRING:
            return f"a string in the formula is over {MAX_STRING} characters"
        case "error" if text == "#REF!":
            return "the formula has a broken reference, #REF!"
        case "function" if text[:-1].upper() in _VOLATILE:
            return f"{text[:-1]} is volatile"
        case "function" if text[:-1].upper() not in _EXCEL_2007:
            return f"{text[:-1]} is not a function of Excel 2007"
        case "sheet":
            sheet = text[1:-2].replace("''", "'") if text[0] == "'" else text[:-1]
            if sheet.lower() not in book.sheets:
                return f"there is no sheet {sheet!r}"
            if text[0] != "'" and looks_like_cell(sheet):
                return f"the sheet name {sheet} needs quotes"
        case "word" if not position(text) and text.lower() not in ("true", "false"):
            if text.lower() not in book.names:
                return f"{text} is neither a cell nor a defined name"
    return None
