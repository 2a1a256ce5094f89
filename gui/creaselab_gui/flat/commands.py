"""The Layers menu's rows, which the pane's own buttons also run."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from creaselab.editing.commands import Command
from creaselab.editing.flat_controls import FlatControls
from creaselab_gui.rows import Rows


def flat_commands(
    controls: FlatControls, export: Callable[[], None], may_export: Callable[[], bool]
) -> Iterator[Command]:
    row = Rows("flat", "Layers")
    words = (
        "show",
        "Fold flat",
        "F",
        "Folds the pattern flat and orders its layers, or goes back to the 3D view.",
    )
    yield row("fold", *words, controls.toggle, checked=lambda: controls.is_open)
    words = "cancel", "Stop", "Ctrl+Shift+F", "Stops ordering, counting or snapping."
    yield row("fold", *words, controls.cancel, lambda: controls.is_working)

    words = "next", "Next state", "PgDown; ]", "Shows the next order in which the layers can lie."
    yield row("view", *words, lambda: controls.step(1), lambda: controls.states > 1)
    words = "previous", "Previous state", "PgUp; [", "Shows the order before."
    yield row("view", *words, lambda: controls.step(-1), lambda: controls.states > 1)
    words = "turn", "Turn over", "Shift+F", "Turns the flat model over, left to right."
    yield row("view", *words, controls.turn_over, lambda: controls.states, lambda: controls.turned_over)
    words = "xray", "X-ray", "Shift+X", "Shows every layer: the more there are, the deeper the shade."
    yield row("view", *words, controls.toggle_xray, lambda: controls.states, lambda: controls.xray)

    help = "Makes each free hinge a mountain or a valley, so that the pattern folds flat."
    yield row(
        "edit",
        "assign",
        "Assign mountains and valleys",
        "",
        help,
        controls.assign,
        lambda: controls.unassigned,
    )
    help = "Makes the marked creases free hinges, so that the solver can choose their directions."
    yield row(
        "edit",
        "free",
        "Free the marked creases",
        "",
        help,
        controls.free_conflict,
        lambda: controls.may_flip,
    )
    help = "Flips creases so that the pattern folds flat, none needlessly, and selects them."
    yield row(
        "edit", "mend", "Mend by flipping creases", "", help, controls.mend, lambda: not controls.remedy
    )
    help = "Moves drifted vertices as little as makes the angle rules hold."
    yield row("edit", "snap", "Snap to exact", "", help, controls.snap, lambda: not controls.remedy)

    words = "export", "Export the flat model...", "", "Exports the state and side shown, as PNG, SVG or FOLD."
    yield row("export", *words, export, lambda: controls.picture and not controls.is_stale and may_export())
