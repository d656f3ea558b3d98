"""Options and progress that several commands share."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Timer
from typing import TYPE_CHECKING, Any, TypeVar, get_args, get_type_hints

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_F = TypeVar("_F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
force_option = click.option("--force", is_flag=True, help="Replace a file that holds other work.")
encoding_option = click.option(
    "--encoding", metavar="NAME", help="If letters look wrong: such as windows-1250."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")

_PATIENCE = 0.7  # seconds; quick work shows no bar, and never loads the library for one


def _choices(_: click.Context, option: click.Parameter, start: str) -> list[str]:
    from xlnet.spec import schema

    sections = schema.Data, schema.NetworkSpec, schema.Training, schema.Workbook
    kinds = [get_type_hints(section).get(option.name or "") for section in sections]
    for kind in kinds:  # grows, until unions and Literals are taken apart
        kinds += get_args(kind)
    return sorted({each for each in kinds if isinstance(each, str) and each.startswith(start)})


def choice(name: str, metavar: str, help: str, callback: Any = None) -> Callable[[_F], _F]:
    """The spec checks the value, and takes any spelling; click.Choice would not."""
    return click.option(
        name, metavar=metavar, help=help, callback=callback, shell_complete=_choices
    )


def reading_options(command: _F) -> _F:
    """How a table is read."""
    options: list[Callable[[_F], _F]] = [
        click.option("--sheet", metavar="NAME", help="The sheet that holds the table."),
        choice("--header", "yes|no", "Whether a row names the columns, where it is unclear."),
        encoding_option,
        choice("--decimal", "point|comma", "The decimal sign, where it is unclear."),
        choice("--dates", "dmy|mdy", "The order in dates, where it is unclear."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def echo_json(result: object) -> None:
    import json

    click.echo(json.dumps(result, indent=2, default=str))


def lesson_names(_: click.Context, __: click.Parameter, start: str) -> list["CompletionItem"]:
    """Lessons and the specs in this folder. Failing those, the shell offers any file."""
    from click.shell_completion import CompletionItem

    from xlnet.lessons import lessons

    names = [*(each.name for each in lessons()), *map(str, Path().glob("*.toml"))]
    found = [CompletionItem(name) for name in names if name.startswith(start)]
    return found or [CompletionItem(start, type="file")]


def for_shell(path: Path) -> str:
    """In double quotes if need be, which every shell takes."""
    return f'"{path}"' if re.search(r"[ '&;()]", str(path)) else str(path)


@contextmanager
def progress(description: str) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal. It pulses until it is told a share that is done."""
    listeners: list[Callable[[float], None]] = []

    def report(share: float) -> None:
        for listener in listeners:
            listener(share)

    with ExitStack() as stack:

        def show() -> None:
            from rich.console import Console
            from rich.markup import escape
            from rich.progress import Progress

            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            task = bar.add_task(escape(description), total=None)
            listeners.append(lambda share: bar.update(task, total=1, completed=share))

        timer = Timer(_PATIENCE, show if sys.stderr.isatty() else lambda: None)
        timer.start()
        try:
            yield report
        finally:
            timer.cancel()
            timer.join()
