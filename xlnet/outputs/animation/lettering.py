"""Users' words in a frame: which fonts draw them, and how much of them fits."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.transforms import Affine2D, IdentityTransform

from xlnet.calc import Array
from xlnet.views.look import INK

TEXT_SIZE, SMALL_SIZE = 20, 18
# Each letter is set in the first that has it: the workbook's font, its free twin, and then fonts
# with more scripts. DejaVu Sans comes with Matplotlib.
FAMILIES = (
    *("Calibri", "Carlito", "Arial", "DejaVu Sans", "Arial Unicode MS", "Noto Sans CJK JP"),
    *("Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "FreeSerif"),
)
_LONGEST = 120


def installed_families() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [family for family in FAMILIES if family in installed]


def legible(text: str, otherwise: str) -> str:
    """A user's name on one line, or a stand-in where no font could draw it."""
    text, families = " ".join(text.split())[:_LONGEST], installed_families()
    is_drawable = all(any(_has(family, letter) for family in families) for letter in text)
    return text if text and is_drawable else otherwise


def text_width(text: str, size: float) -> float:
    return text_to_path.get_text_width_height_descent(text, FontProperties(size=size), False)[0]


def shortened(text: str, width: float, size: float = TEXT_SIZE) -> str:
    kept = text
    while kept and (needed := text_width(text, size)) > width:
        kept = kept[: min(len(kept) - 1, int(len(kept) * width / needed))]
        text = kept + "…"
    return text


class Captions:
    """Many short texts that change. As outlines they are drawn far faster than as Text artists."""

    def __init__(self, axes: Axes, size: float, is_centred: bool = True) -> None:
        self._size, self._is_centred = size, is_centred
        self._outlines: dict[str, Path] = {}
        self._artist = PathCollection(
            [],
            offset_transform=axes.transData,
            transform=IdentityTransform(),
            linewidths=0,
            snap=False,
            animated=True,
        )
        axes.add_collection(self._artist, autolim=False).set_clip_on(False)

    def written(self, texts: Iterable[str], places: Array, colours: Iterable[str] = ()) -> Artist:
        self._artist.set_paths([self._outline(text) for text in texts])
        self._artist.set_offsets(places)
        self._artist.set_facecolor([f"#{colour}" for colour in list(colours) or [INK]])
        return self._artist

    def _outline(self, text: str) -> Path:
        if not text.strip():  # TextPath fails where there is nothing to draw
            return Path(np.empty((0, 2)))
        if text not in self._outlines:
            left = -text_width(text, self._size) / 2 if self._is_centred else self._size / 2
            shift = Affine2D().translate(left, -self._size / 3)
            self._outlines[text] = shift.transform_path(TextPath((0, 0), text, self._size))
        return self._outlines[text]


@cache
def _has(family: str, letter: str) -> bool:
    font = font_manager.get_font(font_manager.findfont(FontProperties(family=[family])))
    return bool(font.get_char_index(ord(letter)))
