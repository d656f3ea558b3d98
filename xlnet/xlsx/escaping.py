"""Any text as the content of an XML element."""

import re
from html import escape

# XML can't hold control characters or lone surrogates, and Excel reads _x0041_ as an escape.
_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
MAX_TEXT = 32_767


def writable(text: str) -> str:
    text = _UNWRITABLE.sub("\ufffd", text)
    if 2 * len(text) <= MAX_TEXT:  # Excel counts in UTF-16, where an emoji is two characters
        return text
    return text.encode("utf-16-le")[: 2 * MAX_TEXT].decode("utf-16-le", "ignore")


def xml_text(text: str) -> str:
    return escape(writable(text), quote=False)


def cell_text(text: str) -> str:
    return _LOOKS_ESCAPED.sub("_x005F_", xml_text(text))
