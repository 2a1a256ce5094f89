"""The window's own rows of the command table: files, views and help."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from creaselab.editing.commands import Command
from creaselab.editing.gallery import example_designs
from creaselab_gui.pattern.view import ZOOM_STEP
from creaselab_gui.theme import CHOICES

if TYPE_CHECKING:
    from creaselab_gui.window import MainWindow

Row = tuple[str, str, str, str, Callable[[], object]]
"""The name, label, shortcut, help, and what to call."""


def window_commands(window: MainWindow) -> Iterator[Command]:
    files, exports, view = window.files, window.exports, window.pattern
    yield from _rows(
        "File",
        "open",
        ("new", "New", "Ctrl+N", "Starts on a blank square.", files.new),
        ("examples", "Examples...", "Ctrl+Shift+N", "Shows the gallery of examples.", window.show_gallery),
        ("open", "Open...", "Ctrl+O", "Opens a crease pattern in any format.", files.browse),
    )
    for path in example_designs():
        name, label = f"example-{path.stem}", path.stem.replace("_", " ").capitalize()
        example = name, label, "", "Opens this example.", partial(window.open_example_file, path)
        yield _command("File/More examples", "open", example)
    help = "Reads the file again, with your word on what its colours mean and which points are one."
    for row in _rows(
        "File",
        "open",
        ("reload", "Reload", "Ctrl+R", "Reads the file again.", files.reload),
        ("read-otherwise", "Colours and tolerance...", "", help, files.read_otherwise),
    ):
        yield replace(row, enabled=lambda _: files.document.source is not None)
    yield from _rows(
        "File",
        "save",
        ("save", "Save", "Ctrl+S", "Saves the design as FOLD.", files.save),
        ("save-as", "Save as...", "Ctrl+Shift+S", "Saves the design under another name.", files.save_as),
    )
    for row in _rows(
        "File",
        "export",
        ("export-pattern", "Export the pattern...", "Ctrl+E", "Exports the crease pattern.", exports.pattern),
        (
            "export-cutter",
            "Export for a cutter...",
            "",
            "Writes a job for a laser or a blade.",
            exports.cutter,
        ),
        (
            "export-model",
            "Export the model...",
            "Ctrl+Shift+E",
            "Exports the folded model.",
            window.posing.export,
        ),
        (
            "export-solid",
            "Export with thickness...",
            "",
            "Exports the model as a watertight solid, for printing.",
            window.posing.export_solid,
        ),
    ):
        yield replace(row, enabled=lambda _: exports.running is None)
    yield from window.steps.export_commands()
    yield from _rows("File", "quit", ("quit", "Quit", "Ctrl+Q", "Closes the window.", window.close))
    help = "Lays an image under the pattern."
    yield from _rows("Sheet", "image", ("trace-image", "Trace an image...", "", help, files.browse_image))

    yield from _rows(
        "View",
        "zoom",
        ("fit", "Fit the sheet", "Ctrl+0; 0", "Shows the whole sheet.", view.fit),
        ("zoom-in", "Zoom in", "Ctrl++; Ctrl+=", "Zooms in on the pattern.", lambda: view.zoom(ZOOM_STEP)),
        ("zoom-out", "Zoom out", "Ctrl+-", "Zooms out of the pattern.", lambda: view.zoom(1 / ZOOM_STEP)),
    )
    help = "Marks the vertices that can't fold flat."
    faults: Row = (
        "show-faults",
        "Fault marks",
        "F4",
        help,
        lambda: view.set_show_faults(not view.show_faults),
    )
    yield _switch("View", "show", faults, lambda: view.show_faults)
    yield _part("fold", "Folded model", "F8", "Shows or hides the folded model.", window.fold)
    yield _part("panels", "Side panels", "F9", "Shows or hides the side panels.", window.panels)
    yield from (_theme(window, choice) for choice in CHOICES)
    yield from _rows(
        "Help",
        "",
        ("keys", "Keys and mouse", "F1", "Lists the keys.", window.show_keys),
        ("about", "About creaselab", "", "Shows the version.", window.show_about),
    )


def sweep_command(window: MainWindow) -> Command:
    def show() -> None:
        from creaselab_gui.sweep import SweepDialog

        SweepDialog(window).open()

    help = "Folds or runs the design for a range of values, and plots the results."
    return _command("Scene", "sweep", ("sweep", "Sweep...", "", help, show))


def _command(menu: str, group: str, row: Row) -> Command:
    name, label, shortcut, help, call = row
    return Command(name, label, menu, shortcut, help, lambda _: call(), group=group)


def _rows(menu: str, group: str, *rows: Row) -> list[Command]:
    return [_command(menu, group, row) for row in rows]


def _switch(menu: str, group: str, row: Row, is_on: Callable[[], bool]) -> Command:
    return replace(_command(menu, group, row), checked=lambda _: is_on())


def _part(name: str, label: str, shortcut: str, help: str, part: QWidget) -> Command:
    row: Row = (f"show-{name}", label, shortcut, help, lambda: part.setHidden(not part.isHidden()))
    return _switch("View", "show", row, lambda: not part.isHidden())


def _theme(window: MainWindow, choice: str) -> Command:
    label = "Follow the system" if choice == "system" else choice.capitalize()
    help = "Is light or dark as the system is." if choice == "system" else f"Uses {choice} colours."
    row: Row = (f"theme-{choice}", label, "", help, lambda: window.choose_theme(choice))
    return _switch("View/Theme", "theme", row, lambda: window.theme_choice == choice)
