"""Ids as students type them into a shared workbook."""


def plain_id(typed: str | float) -> str:
    """Without case, stray spaces or leading zeros, which a spreadsheet drops from a number."""
    text = typed if isinstance(typed, str) else f"{typed:.15g}"
    return " ".join(text.lower().split()).lstrip("0")
