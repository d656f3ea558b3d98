"""A sheet's rows as XML. Rows that repeat are written once, as a stencil."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import count, pairwise

import numpy as np

from xlnet.calc import Array
from xlnet.calc.entries import are_filled
from xlnet.sheet import Sheet, Style, column_letters
from xlnet.sheet.runs import Run
from xlnet.xlsx.escaping import cell_text, xml_text
from xlnet.xlsx.stencil import Stencil, number_texts, storable

POINTS_PER_PIXEL = 0.75
_NOT_SHARED = -1
_TEXT = ' t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>'

_Active = dict[int, tuple[Run, int]]  # by column, each with its shared formula's number


def rows_xml(
    sheet: Sheet, runs: Iterable[Run], style_ids: Mapping[Style, int]
) -> Iterator[tuple[bytes, int]]:
    """Pieces of the XML, each with the number of cells in it."""
    period, share_ids = sheet.period, count()
    starting: dict[int, list[tuple[Run, int]]] = defaultdict(list)
    changes = {row // period + after for row in sheet.heights for after in (0, 1)}
    for run in runs:
        stripe, is_shared = run.row // period, _is_shared(run, period)
        starting[stripe].append((run, next(share_ids) if is_shared else _NOT_SHARED))
        changes.update((stripe, stripe + run.length, stripe + is_shared))

    lines: list[_Active] = [{} for _ in range(period)]
    for first, end in pairwise(sorted(changes)):
        lines = [
            {at: own for at, own in line.items() if own[0].row // period + own[0].length > first}
            for line in lines
        ]
        for run, share_id in starting[first]:
            line = lines[run.row % period]
            assert run.column not in line, f"{sheet.name}: two cells at {run.row}, {run.column}"
            line[run.column] = run, share_id
        stencil = Stencil(end - first)
        for row, line in enumerate(lines, first * period):
            if not line and row not in sheet.heights:
                continue
            height = sheet.heights.get(row, 0) * POINTS_PER_PIXEL
            custom = f' ht="{height:g}" customHeight="1"' if height else ""
            stencil.pieces.append(f'<row r="{stencil.row(row + 1, period)}"{custom}>')
            for column in sorted(line):
                run, share_id = line[column]
                start = f'<c r="{column_letters(column)}{stencil.row(row + 1, period)}"'
                rest = _content(run, first - run.row // period, share_id, stencil)
                stencil.pieces.append(f'{start} s="{style_ids[run.style]}"{rest}')
            stencil.pieces.append("</row>")
        if stencil.pieces:
            cells = sum(map(len, lines))
            yield from ((xml, stripes * cells) for xml, stripes in stencil.filled())


def _is_shared(run: Run, period: int) -> bool:
    """Whether the file can hold the formula once, for the application to copy down."""
    if not run.formula or period > 1 or run.length == 1:
        return False
    return all(isinstance(part, str) or part.step == 1 for part in run.formula)


def _content(run: Run, done: int, share_id: int, stencil: Stencil) -> str:
    """What follows the address and the style, in a run's cells after the first `done`."""
    values = run.values
    if values is None:
        return "/>"
    if run.may_be_blank and isinstance(values, np.ndarray):
        own = values[done : done + stencil.stripes]
        if not run.formula or not (own.dtype == object or are_filled(own).all()):
            return _content_or_blank(run, own, done, share_id, stencil)
    if isinstance(values, np.ndarray):
        is_text, value = values.dtype == object, stencil.value(values[done:])
    elif isinstance(values, str):
        is_text, value = True, cell_text(values).replace("%", "%%")
    else:
        is_text, value = False, repr(values)
    if run.formula:
        kind = ' t="str"' if is_text else ""
        # Without this, a space at either end of the text is lost on opening.
        has_ends = is_text and any(text != text.strip() for text in np.ravel(values))
        opening = '<v xml:space="preserve">' if has_ends else "<v>"
        return f"{kind}>{_formula(run, done, share_id, stencil)}{opening}{value}</v></c>"
    if is_text:
        return _TEXT.format(value)
    return f"><v>{value}</v></c>"


def _content_or_blank(run: Run, values: Array, done: int, share_id: int, stencil: Stencil) -> str:
    """A blank is an empty cell where it is typed, and an empty text where a formula gives it."""
    filled = are_filled(values)
    if values.dtype == object:
        tails = {text: _TEXT.format(cell_text(text)).encode() for text in set(values)}
        texts = np.array([tails[text] if text else b"/>" for text in values])
        return stencil.value(texts)
    digits = np.array(number_texts(storable(values)))
    if not run.formula:
        return stencil.value(np.where(filled, b"><v>" + digits + b"</v></c>", b"/>"))
    kind = stencil.value(np.where(filled, b"", b' t="str"'))
    formula = _formula(run, done, share_id, stencil)
    return f"{kind}>{formula}<v>{stencil.value(np.where(filled, digits, b''))}</v></c>"


def _formula(run: Run, done: int, share_id: int, stencil: Stencil) -> str:
    if share_id != _NOT_SHARED and done:
        return f'<f t="shared" si="{share_id}"/>'
    parts = [
        _escaped(part) if isinstance(part, str) else stencil.row(part.after(done), part.step)
        for part in run.formula
    ]
    if share_id == _NOT_SHARED:
        return f"<f>{''.join(parts)}</f>"
    letters = column_letters(run.column)
    cells = f"{letters}{run.row + 1}:{letters}{run.row + run.length}"
    return f'<f t="shared" ref="{cells}" si="{share_id}">{"".join(parts)}</f>'


@lru_cache(4096)  # the same few pieces make up most formulas
def _escaped(piece: str) -> str:
    return xml_text(piece).replace("%", "%%")
