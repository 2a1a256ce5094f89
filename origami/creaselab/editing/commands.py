"""The table from which menus, toolbars, shortcuts and the manual's list of keys are built."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any

import numpy as np

from creaselab.editing.clipboard import lines_of_text, text_of_lines
from creaselab.editing.editor import Editor
from creaselab.editing.toolbox import PEN_TOOLS, TOOLS
from creaselab_mesh.arrays import Floats
from creaselab_mesh.constructions import regular_polygon
from creaselab_mesh.edits import copyable_edges
from creaselab_mesh.errors import InputError
from creaselab_mesh.pen import KIND_NAMES, Pen
from creaselab_mesh.plane import box, towards
from creaselab_mesh.selection import NOTHING, Selection
from creaselab_mesh.tools.changes import Assign, Erase, Flip, Reshape, Select, SetAngle
from creaselab_mesh.tools.transforming import paste_tool


@dataclass(frozen=True)
class Command:
    """Something that a menu item, a button or a key does. The window's own rows have this type too."""

    name: str
    label: str
    menu: str
    """Such as "Draw", or "Draw/Axioms" for a submenu. Menus and rows come in the table's order."""
    shortcut: str = ""
    """As Qt spells it, such as "Ctrl+Shift+Z"; alternatives are separated by "; ", which
    `QKeySequence.listFromString` reads."""
    help: str = ""
    """One sentence, for a tooltip and the manual."""
    run: Callable[[Editor], object] = lambda _: None
    """Call `editor.run(name)` rather than this, so that a failure becomes a message."""
    enabled: Callable[[Editor], bool] = lambda _: True
    checked: Callable[[Editor], bool] | None = None
    """None unless the row can be ticked."""
    group: str = ""
    """Put a separator between rows of one menu whose groups differ."""
    refusal: str = ""
    """What to say if it is run while it is not enabled."""


_ALL_KINDS = "".join(KIND_NAMES)
_KIND_KEYS = {"M": "M", "V": "V", "B": "L", "C": "K", "U": "H", "F": "", "G": "G"}
_KIND_HELP = {
    "M": "creases that fold away from you",
    "V": "creases that fold towards you",
    "B": "the paper's edge: a loop on the sheet makes a hole, and one beside it adds paper",
    "C": "slits in the paper",
    "U": "hinges that turn freely",
    "F": "creases that stay flat",
    "G": "lines to snap to, which neither fold nor divide the paper",
}


def _slug(words: str) -> str:
    return words.lower().replace(" ", "-")


def _tool(name: str, menu: str, shortcut: str, help: str, group: str = "") -> Command:
    tool = TOOLS[name]
    return Command(
        name,
        tool.label,
        menu,
        shortcut,
        help,
        lambda e: e.use(tool),
        checked=lambda e: e.tool is tool,
        group=group,
    )


def _on_selection(
    name: str, label: str, menu: str, shortcut: str, help: str, run: Callable[[Editor], object], group: str
) -> Command:
    command = Command(name, label, menu, shortcut, help, run, group=group)
    return replace(command, enabled=lambda e: bool(e.selection), refusal="select some lines first")


def _copy(editor: Editor) -> None:
    pattern, chosen = editor.design.pattern, editor.selection
    lines = editor.sheet.lines(Selection(copyable_edges(pattern, chosen.edges), chosen.guides))
    if not (count := len(lines.segments)):
        raise InputError("part of a border can't be copied alone; select its whole loop")
    editor.clipboard.write(text_of_lines(lines, pattern.size))
    editor.say(f"Copied {count:,} {'line' if count == 1 else 'lines'}.")


def _cut(editor: Editor) -> None:
    _copy(editor)
    editor.apply(Erase(editor.selection), "Cut")


def _paste(editor: Editor) -> None:
    editor.use(paste_tool(lines_of_text(editor.clipboard.read(), editor.design.pattern.size)))


def _delete(editor: Editor) -> None:
    if editor.has_picks:
        editor.take_back()
    else:
        editor.apply(Erase(editor.selection), "Delete")


def _edit_rows() -> Iterator[Command]:
    yield Command(
        "undo",
        "Undo",
        "Edit",
        "Ctrl+Z",
        "Takes back the last change.",
        Editor.undo,
        lambda e: e.undo_label is not None,
        refusal="there is nothing to undo",
    )
    yield Command(
        "redo",
        "Redo",
        "Edit",
        "Ctrl+Shift+Z; Ctrl+Y",
        "Makes the change that was undone again.",
        Editor.redo,
        lambda e: e.redo_label is not None,
        refusal="there is nothing to redo",
    )
    group = "clipboard"
    yield _on_selection("cut", "Cut", "Edit", "Ctrl+X", "Copies the selection and erases it.", _cut, group)
    yield _on_selection("copy", "Copy", "Edit", "Ctrl+C", "Copies the selection as FOLD text.", _copy, group)
    yield Command(
        "paste", "Paste", "Edit", "Ctrl+V", "Places the lines that were copied.", _paste, group=group
    )
    help = "Erases the selection, or takes back the tool's last click."
    delete = _on_selection("delete", "Delete", "Edit", "Del; Backspace", help, _delete, group)
    yield replace(delete, enabled=lambda e: bool(e.selection) or e.has_picks)

    yield _tool("select", "Edit", "S", "Selects the lines inside a box.", "select")
    yield _tool("lasso", "Edit", "Shift+S", "Selects the lines inside a loop.", "select")
    selections: tuple[tuple[str, str, str, Callable[[Editor], Selection]], ...] = (
        ("Select all", "Ctrl+A", "Selects every line.", lambda e: e.sheet.of_kinds(_ALL_KINDS)),
        ("Select none", "Ctrl+Shift+A", "Clears the selection.", lambda _: NOTHING),
        ("Select others", "", "Inverts the selection.", lambda e: e.sheet.of_kinds(_ALL_KINDS) - e.selection),
    )
    for label, shortcut, help, find in selections:
        yield Command(_slug(label), label, "Edit", shortcut, help, _selecting(find), group="select")
    yield from map(_select_kind, KIND_NAMES)

    for name, shortcut, help in (
        ("move", "W", "Moves or copies the selection from one point to another."),
        ("rotate", "O", "Turns the selection, or a copy, about a point."),
        ("mirror", "", "Replaces the selection by its mirror image."),
        ("mirror-copy", "Shift+R", "Adds the selection's mirror image."),
        ("tile", "T", "Repeats the selection in columns and rows."),
        ("radial-copy", "Shift+O", "Repeats the selection round a point."),
    ):
        yield _tool(name, "Edit", shortcut, help, "transform")
    help = "Ends a curve or a polygon, or takes the tool's suggestion."
    finish = Command("finish", "Finish", "Edit", "Return; Enter", help, Editor.finish, lambda e: e.can_finish)
    yield replace(finish, group="tool", refusal="there is nothing to finish")
    help = "Drops the tool's clicks, or else the selection, or else returns to the line tool."
    yield Command("cancel", "Cancel", "Edit", "Esc", help, Editor.cancel, group="tool")


def _selecting(find: Callable[[Editor], Selection]) -> Callable[[Editor], None]:
    return lambda editor: editor.apply(Select(find(editor)), "Select")


def _select_kind(letter: str) -> Command:
    name, run = KIND_NAMES[letter], _selecting(lambda e: e.sheet.of_kinds(letter))
    label, help = f"{name.capitalize()}s", f"Selects every {name}."
    return Command(f"select-{_slug(name)}", label, "Edit/Select by kind", "", help, run, group="select")


def _pen(letter: str) -> Command:
    def run(editor: Editor) -> None:
        editor.set_pen(letter)
        if editor.tool not in PEN_TOOLS:
            editor.use("line")

    name, help = KIND_NAMES[letter], f"Draws {_KIND_HELP[letter]}."
    command = Command(f"pen-{_slug(name)}", name.capitalize(), "Draw", _KIND_KEYS[letter], help, run)
    return replace(command, checked=lambda e: e.pen.letter == letter, group="pen")


def _make(letter: str) -> Command:
    def run(editor: Editor) -> None:
        editor.apply(Assign(editor.selection, Pen(letter, editor.pen.angle)), f"Make {name}")

    name, key = KIND_NAMES[letter], _KIND_KEYS[letter]
    help, menu = f"Makes the selected lines {name}s.", "Draw/Make the selection"
    return _on_selection(
        f"make-{_slug(name)}", name.capitalize(), menu, key and f"Shift+{key}", help, run, "change"
    )


def _flip(editor: Editor) -> None:
    if editor.selection:
        editor.apply(Flip(editor.selection), TOOLS["flip"].label)
    else:
        editor.use("flip")


def _set_angle(editor: Editor) -> None:
    editor.apply(SetAngle(editor.selection, editor.pen.angle), "Fold angle")


def _draw_rows() -> Iterator[Command]:
    yield from map(_pen, KIND_NAMES)
    yield _tool("line", "Draw", "D", "Draws a straight line between two points.", "draw")
    yield _tool("arc", "Draw", "A", "Draws an arc or a circle through three points.", "draw")
    yield _tool("curve", "Draw", "Shift+A", "Draws a smooth curve through the points that you click.", "draw")
    yield _tool("erase", "Draw", "X", "Erases lines. The right button does so with any tool.", "change")
    help = "Exchanges mountain and valley in the selection, or else in the creases that you click."
    yield replace(_tool("flip", "Draw", "C", help, "change"), run=_flip)
    yield _tool(
        "assign", "Draw", "Shift+C", "Gives the lines that you click the current kind and angle.", "change"
    )
    yield from map(_make, KIND_NAMES)
    help = "Gives the selected mountains and valleys the current fold angle."
    yield _on_selection("set-angle", "Apply the fold angle", "Draw", "", help, _set_angle, "change")

    for name, shortcut, help in (
        ("bisector", "B", "Halves the angle between two lines, or three points."),
        ("perpendicular", "P", "Drops a perpendicular from a point to a line."),
        ("extend", "E", "Carries a line on to another."),
        ("divide", "I", "Divides a line into equal parts."),
        ("mirror-line", "R", "Draws one line's mirror image in another."),
        ("rabbit-ear", "Y", "Folds a triangle's three sides onto one line."),
        (
            "ray",
            "Z",
            "Draws a fold through all the layers: it reflects at each crease, and changes direction.",
        ),
        ("complete-vertex", "N", "Offers each crease that would make a vertex fold flat."),
    ):
        yield _tool(name, "Construct", shortcut, help)
    for number in range(1, 8):
        help = f"Huzita-Hatori axiom {number}."
        yield _tool(f"axiom-{number}", "Construct", str(number), help, "axioms")


def _shape(label: str, help: str, polygon: Floats) -> Command:
    def run(editor: Editor) -> None:
        pattern = editor.design.pattern
        scaled = (polygon - polygon.min(axis=0)) * (pattern.size / np.ptp(polygon, axis=0).max())
        editor.apply(Reshape(scaled + pattern.vertices.min(axis=0)), f"{label} sheet")

    return Command(f"sheet-{_slug(label)}", label, "Sheet/Shape", "", f"Makes the sheet {help}.", run)


def _regular(sides: int) -> Floats:
    """Standing on a side."""
    return regular_polygon(sides, np.zeros(2), towards(math.pi / sides - math.pi / 2))


def _symmetry(name: str, label: str, help: str, order: int = 1, mirror: float | None = None) -> Command:
    def checked(editor: Editor) -> bool:
        radians = None if mirror is None else math.radians(mirror)
        return (editor.symmetry.order, editor.symmetry.mirror) == (order, radians)

    command = Command(f"symmetry-{name}", label, "Sheet/Symmetry", "", help, checked=checked)
    return replace(command, run=lambda e: e.set_symmetry(order, mirror))


def _snap(name: str, label: str, help: str, field: str, value: Any, group: str) -> Command:
    """A switch if `value` is True, and otherwise one of several choices."""

    def checked(editor: Editor) -> bool:
        return bool(getattr(editor.snap, field) == value)

    def run(editor: Editor) -> None:
        editor.set_snap(**{field: not checked(editor) if value is True else value})

    return Command(name, label, "Sheet/Snap", "", help, run, checked=checked, group=group)


def _sheet_rows() -> Iterator[Command]:
    origin = np.zeros(2)
    yield _shape("Square", "a square", box(origin, np.ones(2)))
    yield _shape("A4", "a rectangle with the proportions of A4", box(origin, np.array([math.sqrt(2), 1])))
    for label, sides in (("Triangle", 3), ("Pentagon", 5), ("Hexagon", 6), ("Octagon", 8)):
        yield _shape(label, f"a regular {label.lower()}", _regular(sides))
    yield _tool("rectangle-sheet", "Sheet/Shape", "", "Makes the sheet a rectangle that you draw.", "drawn")
    yield _tool(
        "regular-sheet", "Sheet/Shape", "", "Makes the sheet a regular polygon that you draw.", "drawn"
    )
    yield _tool("polygon-sheet", "Sheet/Shape", "", "Makes the sheet any polygon that you draw.", "drawn")

    yield _symmetry("off", "No symmetry", "Makes each edit only once.")
    yield _symmetry("left-right", "Left and right", "Mirrors each edit from side to side.", 1, 90)
    yield _symmetry("top-bottom", "Top and bottom", "Mirrors each edit from top to bottom.", 1, 0)
    yield _symmetry("diagonal", "Diagonal", "Mirrors each edit in the rising diagonal.", 1, 45)
    yield _symmetry("two-mirrors", "Two mirrors", "Mirrors each edit into all four quarters.", 2, 0)
    yield _symmetry("four-mirrors", "Four mirrors", "Mirrors each edit into all eight eighths.", 4, 0)
    for order in (2, 3, 4, 6):
        help = f"Repeats each edit {order} times round the centre."
        yield _symmetry(f"turn-{order}", f"{order}-fold rotation", help, order)
    yield _tool("symmetry-line", "Sheet/Symmetry", "", "Mirrors each edit in a line that you pick.", "drawn")
    yield _tool(
        "symmetry-point", "Sheet/Symmetry", "", "Repeats each edit round a point that you pick.", "drawn"
    )

    for field in ("vertices", "crossings", "midpoints", "lines"):
        yield _snap(f"snap-{field}", field.capitalize(), f"Snaps to {field}.", field, True, "targets")
    yield _snap("grid-none", "No grid", "Hides the grid.", "grid", "none", "grid")
    for grid in ("square", "triangular"):
        label = f"{grid.capitalize()} grid"
        yield _snap(f"grid-{grid}", label, f"Shows a {grid} grid, and snaps to it.", "grid", grid, "grid")
    yield _snap("angle-free", "Any angle", "Lets lines run in any direction.", "angle_step", None, "angle")
    for step in (22.5, 15):
        label, help = f"Steps of {step}\N{DEGREE SIGN}", f"Snaps lines to multiples of {step} degrees."
        yield _snap(f"angle-{step}", label, help, "angle_step", step, "angle")

    place = _tool("place-image", "Sheet", "", "Moves, scales and turns the image by two of its points.")
    remove = Command(
        "remove-image",
        "Remove the image",
        "Sheet",
        help="Takes the image to trace out of the design.",
        run=lambda e: e.commit(replace(e.design, _tracing=None), "Remove the image"),
    )
    for command in (place, remove):
        needing = replace(command, enabled=lambda e: e.design._tracing is not None)
        yield replace(needing, group="image", refusal="there is no image to trace")


COMMANDS = MappingProxyType({row.name: row for row in (*_edit_rows(), *_draw_rows(), *_sheet_rows())})
"""By name. The row of a tool has the tool's name; those that choose a kind of line start with "pen-"."""
