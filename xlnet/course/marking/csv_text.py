"""Users' words in a CSV file that a spreadsheet may open."""

from xlnet.data.words import text

_STARTS_A_FORMULA = tuple("=+-@＝＋－＠")


def as_text(words: str) -> str:
    """Also after a semicolon, where an Excel that separates by those would start a new cell."""
    parts = text(words).split(";")
    return ";".join("'" * part.lstrip(' "').startswith(_STARTS_A_FORMULA) + part for part in parts)
