"""The Recipes sheet: settings to try beside those on the Dashboard, and what the switches offer."""

from typing import NamedTuple

from xlnet.calc import Axis, Expr, Ref
from xlnet.calc.functions import first_of
from xlnet.nn.activations import ACTIVATIONS, title_of
from xlnet.sheet import Highlight, Sheet
from xlnet.spec.playground import Recipe
from xlnet.study.menu import DATA_SETS, FEATURES, OFF, ON, PASTED
from xlnet.study.switchboard import Switchboard
from xlnet.views.draft import Draft
from xlnet.views.look import DATA, FORWARD, HEADING, PARAGRAPH, add_title, wrapped_height
from xlnet.views.table import TOP
from xlnet.views.tabs import Chapter

_WIDTH = 128
_CELL = DATA.cell.but(number="General", align="center", edges="lb", edge_colour="FFFFFF")
_HEAD = DATA.heading.but(align="center")
_LISTS = {
    "data_sets": ("Data sets", [*(each.title for each in DATA_SETS.values()), PASTED]),
    "activations": ("Activations", [each.title for each in ACTIVATIONS.values()]),
    "on_or_off": ("Switches", [ON, OFF]),
}


class Setting(NamedTuple):
    label: str
    cell: Ref
    wanted: str | float | None  # None: as it was built


def add(study: Draft, board: Switchboard) -> None:
    sheet = study.add_tab(
        "Recipes", FORWARD.dark, Chapter.POINT, "settings that solve each data set."
    )
    sheet.one_page, recipes = True, board.opening.recipes
    explanation = "Give the Dashboard the settings of a column. Green ones are there already."
    add_title(sheet, "Recipes", explanation if recipes else "The spec of this workbook has none.")
    sheet.widths |= dict.fromkeys(range(max(len(recipes) + 2, 6)), _WIDTH)
    row = _add_recipes(sheet, study, board) if recipes else TOP
    _add_workings(sheet, study, board, row + 1)


def _settings(study: Draft, board: Switchboard, recipe: Recipe) -> list[Setting]:
    """In the Dashboard's order."""
    rates, features = study.run.learning.settings, recipe.features or board.opening.features
    return [
        Setting("Data set", board.data_set, recipe.data_set and DATA_SETS[recipe.data_set].title),
        Setting("Noise", board.noise, recipe.noise),
        Setting("Random seed", board.random_seed, None),
        *(
            Setting(each.symbol, cell, ON if key in features else OFF)
            for (key, each), cell in zip(FEATURES.items(), board.feature_switches, strict=True)
        ),
        Setting("Activation", board.activation, recipe.activation and title_of(recipe.activation)),
        *(
            Setting(board.neurons_label(k + 1), cell, recipe.active[k] if recipe.active else None)
            for k, cell in enumerate(board.active)
        ),
        Setting("Learning rate", rates["learning_rate"], recipe.learning_rate),
        Setting("L1 strength", rates["l1"], recipe.l1),
        Setting("L2 strength", rates["l2"], recipe.l2),
    ]


def _add_recipes(sheet: Sheet, study: Draft, board: Switchboard) -> int:
    """Returns the first free row."""
    model, recipes = study.model, board.opening.recipes
    columns = [_settings(study, board, recipe) for recipe in recipes]
    axis, bottom = Axis("recipe", len(recipes)), TOP + 1 + len(columns[0])
    for column, name in enumerate(["Setting", "On the Dashboard", *(r.name for r in recipes)]):
        sheet.write(TOP, column, name, _HEAD)
    for row, alike in enumerate(zip(*columns, strict=True), TOP + 1):
        label, cell, _ = alike[0]
        built = model.givens[cell.quantity].item()
        now = model.define(
            f"{label} on the Dashboard", _echo(cell, built), is_text=isinstance(built, str)
        )
        values = [built if each.wanted is None else each.wanted for each in alike]
        wanted = model.given(f"{label} of the recipe", values, axis)
        sheet.write(row, 0, label, DATA.label.but(align="left"))
        sheet.place(now, row, 1, _CELL.but(fill=DATA.mid))
        sheet.place(wanted, row, 2 + axis, _CELL.but(bold=True))
        sheet.format(wanted, Highlight(wanted.equals(now), fill=FORWARD.mid))
    words = PARAGRAPH.but(size=10, align="left", fill=DATA.light, edges="l", edge_colour="FFFFFF")
    sheet.write(bottom, 0, "What you should see", DATA.label.but(align="left", vertical="top"))
    for column, recipe in enumerate(recipes, 2):
        sheet.write(bottom, column, recipe.see or None, words)
    sheet.heights[TOP] = max(wrapped_height(recipe.name, _WIDTH - 10) for recipe in recipes)
    sheet.heights[bottom] = max(wrapped_height(recipe.see, _WIDTH) for recipe in recipes)
    return bottom + 1


def _echo(cell: Ref, built: str | float) -> Expr:
    """A choice as its list spells it. One typed in other capitals counts as the same."""
    for _, options in _LISTS.values():
        if built in options:
            return first_of(*((cell.equals(each), each) for each in options), otherwise="?")
    return cell


def _add_workings(sheet: Sheet, study: Draft, board: Switchboard, top: int) -> None:
    model, switches = study.model, study.run.learning.switches
    assert switches
    sheet.printed_rows = top
    sheet.write(top, 0, "Workings: the drop-down lists, and the switches as 1 and 0", HEADING)
    columns = []
    for name, (title, options) in _LISTS.items():
        study.book.names[name] = model.given("choice", options, Axis(name, len(options)))
        columns.append((title, study.book.names[name]))
    symbols = model.given("feature", board.feature_symbols, board.feature_axis)
    columns += [("Feature", symbols), ("Is it on?", board.features_on)]
    for number, pair in enumerate(zip(board.neuron_numbers, switches.are_on[1:], strict=True), 1):
        columns += zip((f"Neuron of layer {number}", "Is it on?"), pair, strict=True)
    for column, (title, ref) in enumerate(columns):
        sheet.widths[column] = _WIDTH
        sheet.write(top + 1, column, title, _HEAD)
        sheet.place(ref, top + 2 + ref.axes[0], column, _CELL)
