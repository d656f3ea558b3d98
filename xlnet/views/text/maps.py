"""The Dashboard's attention maps: for each head, where each token of the first line looks."""

from xlnet.calc import Axis, IndexLike
from xlnet.calc.entries import is_filled
from xlnet.calc.functions import masked, or_text, where
from xlnet.sheet import ColourScale, Style
from xlnet.study.tokens import TextSetup
from xlnet.study.writing import Writing
from xlnet.views.dashboard.panel import Stack
from xlnet.views.draft import Draft
from xlnet.views.look import DATA

_PIXELS = 660
_MOST_STEPS, _WIDEST = 11, 36  # narrower columns would have no room for their two letters
_SHADING = ColourScale(((0, "FFFFFF"), (1, "4FA3DA")))
_TOKEN = Style(bold=True, align="center", fill=DATA.light, shrink=True)


def _grid(text: TextSetup, writing: Writing) -> tuple[int, int]:
    """The steps of a map, and how many maps stand side by side."""
    steps, heads = min(text.positions.size, _MOST_STEPS), writing.maps[0].axes[0].size
    return steps, min(heads, 2 * (_MOST_STEPS + 1) // (steps + 1))


def columns(text: TextSetup, writing: Writing | None) -> list[int]:
    """Their widths. Without maps, or beside narrow ones, there is still room for a chart."""
    if not writing or not writing.maps:
        return [_PIXELS // 10] * 10
    steps, abreast = _grid(text, writing)
    count = abreast * (steps + 1)
    square = min(_PIXELS // count, _WIDEST * (2 if text.gap else 1))
    rest = _PIXELS - square * count
    return [square] * count + [rest] * (rest > _WIDEST)


def add(stack: Stack, study: Draft, text: TextSetup, writing: Writing) -> None:
    if not writing.maps:
        return
    count, abreast = _grid(text, writing)
    noun, first = text.vocabulary.noun, {writing.lines: 0}
    stack.heading(f"Attention in the first line: the {noun} at the left looks at those above")
    each = [(step, head) for step in writing.maps for head in range(step.axes[0].size)]
    for number, (step, head) in enumerate(each):
        if number % abreast == 0:
            top = stack.take(count + 2)
        left, (heads, steps, seen) = stack.left + number % abreast * (count + 1), step.axes
        down, across = steps.shortened(count), seen.shortened(count)
        title = f"Head {head + 1}" + f" of {step.layer.title}" * (len(writing.maps) > 1)
        stack.sheet.write(
            top, left, title, DATA.label.but(align="left", wrap=False), (1, count + 1)
        )
        read = writing.read.substitute(first)
        edges: list[tuple[Axis, IndexLike, IndexLike]]
        edges = [(down, top + 2 + down, left), (across, top + 1, left + 1 + across)]
        for axis, row, column in edges:
            tokens = stack.shown("token", read.at(steps, axis), is_text=True)
            stack.sheet.place(study.model.allow_blanks(tokens), row, column, _TOKEN)
        study.book.names.setdefault("attention_tokens", tokens)
        share = where(is_filled(read), step.ref.substitute(first).at(heads, head), 0)
        share = or_text(share.substitute({steps: down, seen: across}), "–")
        cells = study.model.declare("attention", down, across, is_sparse=True)
        study.model.assign(cells, masked(down - across, share))
        style = Style(size=8, align="center", number=".00;;", edges="lrtb")
        stack.sheet.place(cells, top + 2 + down, left + 1 + across, style.but(edge_colour="E8E8E8"))
        stack.sheet.format(cells, _SHADING)
        study.book.names[f"attention_map_{number + 1}"] = cells
    is_cut = count < text.positions.size
    stack.remark(f"The first {count} of {text.positions.size} positions." * is_cut)
