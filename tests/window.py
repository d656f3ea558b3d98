"""Screenshots of workbooks in a real LibreOffice window, under Xvfb.

python -m tests.window FOLDER FILE.xlsx ... [--size 1366x768 ...] [--sheet NAME ...]
"""

import argparse
import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from PIL import ImageGrab

from tests.office import Office

LAPTOP, DESKTOP = (1366, 768), (1920, 1080)
_STEADY, _MOST_LOOKS = 3, 20
_PAUSE = 0.4  # seconds


@contextmanager
def desktop():
    """An Office whose workbooks open in windows, on a screen of its own."""
    reading, writing = os.pipe()
    screen = ["-screen", "0", "{}x{}x24".format(*DESKTOP), "-dpi", "96"]
    command = ["Xvfb", "-displayfd", str(writing), "-nolisten", "tcp", *screen]
    with subprocess.Popen(command, pass_fds=[writing], stderr=subprocess.DEVNULL) as server:
        os.close(writing)
        try:
            with os.fdopen(reading) as answer:
                display = f":{answer.readline().strip()}"
            with Office(display) as office:
                yield office
        finally:
            server.terminate()


def screenshot(office, book, size=LAPTOP, sheet=""):
    """The window, once it has stopped changing."""
    book.request("show", sheet)
    find = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "LibreOffice Calc"]
    subprocess.run(
        [*find, "windowsize", *map(str, size), "windowmove", "0", "0"],
        env=os.environ | {"DISPLAY": office.display},
        check=True,
        timeout=60,
    )
    pictures = [None]
    while len(pictures) < _MOST_LOOKS and pictures[-_STEADY:] != pictures[-1:] * _STEADY:
        time.sleep(_PAUSE)
        book.request("visible_sheets")  # it answers only between two drawings
        pictures.append(ImageGrab.grab((0, 0, *size), xdisplay=office.display))
    return pictures[-1]


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.window", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--size", nargs="+", default=["{}x{}".format(*LAPTOP)])
    parser.add_argument("--sheet", nargs="+", default=[""], help="by default the first")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with desktop() as office:
        for path in arguments.files:
            with office.open(path) as book:
                for sheet in arguments.sheet:
                    for size in arguments.size:
                        name = "-".join(filter(None, [path.stem, sheet, size]))
                        pixels = tuple(map(int, size.split("x")))
                        picture = arguments.folder / f"{name}.png"
                        screenshot(office, book, pixels, sheet).save(picture)
                        print(picture)


if __name__ == "__main__":
    main()
