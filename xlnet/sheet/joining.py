"""Moves a whole sheet onto another, beside what is there. Formulas, names and charts follow."""

from msgspec.structs import replace

from xlnet.sheet.area import Area, Place
from xlnet.sheet.book import ROW_PIXELS, Sheet


def join(target: Sheet, sheet: Sheet, left: int) -> None:
    """Its cells keep their rows, and its first column becomes `left`."""
    assert sheet.period == target.period
    book = target.book

    def place(old: Place) -> Place:
        parts = tuple(replace(part, place=place(part.place)) for part in old.parts)
        return Place(target.name, old.row, old.column + left, parts)

    def area(old: Area) -> Area:
        return old._replace(sheet=target.name, left=old.left + left, right=old.right + left)

    book.places |= {key: place(at) for key, at in book.places.items() if at.sheet == sheet.name}
    target.labels += [label._replace(place=place(label.place)) for label in sheet.labels]
    target.merges += map(area, sheet.merges)
    target.charts += [(chart, area(at)) for chart, at in sheet.charts]
    target.validations += [(area(at), accepts) for at, accepts in sheet.validations]
    target.formats += [(place(at), rule) for at, rule in sheet.formats]
    target.links += [
        (area(at), area(to) if to.sheet == sheet.name else to) for at, to in sheet.links
    ]
    target.widths |= {column + left: width for column, width in sheet.widths.items()}
    target.folded |= {column + left for column in sheet.folded}
    for quantity, columns in sheet.dividers.items():
        target.dividers[quantity] = {column + left for column in columns}
    for row, height in sheet.heights.items():
        target.heights[row] = max(height, target.heights.get(row, ROW_PIXELS))
    target.used = max(target.used[0], sheet.used[0]), max(target.used[1], left + sheet.used[1])
    book.sheets[:] = [each for each in book.sheets if each is not sheet]
