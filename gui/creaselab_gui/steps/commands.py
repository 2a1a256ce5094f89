"""The Steps menu's rows, which the pane's own buttons also run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from creaselab.editing.commands import Command
from creaselab.editing.sequence.recorder import Recorder
from creaselab_gui.rows import Rows

ROTATION = 45.0


def step_commands(
    recorder: Recorder, degrees: Callable[[], float | None], rename: Callable[[], None]
) -> Iterator[Command]:
    """`degrees` gives the angle for the selected creases."""
    editor, player, row = recorder.editor, recorder.player, Rows("steps", "Steps")

    def opening(run: Callable[[], object]) -> Callable[[], None]:
        def run_in_sight() -> None:
            if not recorder.is_open:
                recorder.show(True)
            run()

        return run_in_sight

    def has_step() -> bool:
        return recorder.is_open and recorder.chosen > 0

    def has_later() -> bool:
        return recorder.is_open and recorder.chosen < len(editor.design.steps)

    words = "show", "Steps", "F3", "Folds the model step by step, or goes back to the 3D view."
    yield row("pane", *words, lambda: recorder.show(not recorder.is_open), checked=lambda: recorder.is_open)

    words = "bring", "Fold a point to a point", "", "Drag a point to a point, or an edge to a line."
    use = opening(partial(recorder.use, "bring"))
    yield row("tool", *words, use, checked=lambda: recorder.is_open and recorder.tool == "bring")
    words = "line", "Fold along a line", "", "Draw the line across the model, and click the flap that moves."
    use = opening(partial(recorder.use, "line"))
    yield row("tool", *words, use, checked=lambda: recorder.is_open and recorder.tool == "line")

    for name, label, how, run in (
        ("turn", "Turn over", "turns the model over, left to right", partial(recorder.turn_over, 90)),
        (
            "flip",
            "Turn over, top to bottom",
            "turns the model over, top to bottom",
            partial(recorder.turn_over, 0),
        ),
        ("left", "Rotate left", "rotates the model counterclockwise", partial(recorder.rotate, ROTATION)),
        ("right", "Rotate right", "rotates the model clockwise", partial(recorder.rotate, -ROTATION)),
    ):
        yield row("handle", name, label, "", f"Adds a step that {how}.", opening(run))

    words = "move", "Move the selected creases", "", "Adds a step that moves these creases together."
    run_move = opening(lambda: recorder.move_selection(degrees()))
    yield row("creases", *words, run_move, lambda: len(editor.selection.edges) or recorder.groups)
    words = (
        "hold",
        "Set the selected creases aside",
        "",
        "Keeps them for the step, while you select others for another angle.",
    )
    run_hold = opening(lambda: recorder.hold_selection(degrees()))
    yield row("creases", *words, run_hold, lambda: len(editor.selection.edges))
    words = "drop", "Clear the creases set aside", "", "Forgets the creases that were set aside."
    yield row("creases", *words, recorder.drop_groups, lambda: recorder.groups)

    words = "before", "Step before", "Ctrl+Left", "Shows the model one step earlier."
    yield row("choose", *words, lambda: recorder.choose(recorder.chosen - 1), has_step)
    words = "next", "Next step", "Ctrl+Right", "Shows the model one step later."
    yield row("choose", *words, lambda: recorder.choose(recorder.chosen + 1), has_later)

    yield row(
        "change", "rename", "Rename the step", "F2", "Changes the chosen step's caption.", rename, has_step
    )
    words = (
        "earlier",
        "Move the step earlier",
        "Ctrl+Shift+Left",
        "Puts the chosen step before the one before it.",
    )
    yield row(
        "change",
        *words,
        lambda: recorder.move_to(recorder.chosen - 1),
        lambda: has_step() and recorder.chosen > 1,
    )
    words = "later", "Move the step later", "Ctrl+Shift+Right", "Puts the chosen step after the next."
    yield row(
        "change", *words, lambda: recorder.move_to(recorder.chosen + 1), lambda: has_step() and has_later()
    )
    words = "delete", "Delete the step", "", "Deletes the chosen step, and the creases that only it needed."
    yield row("change", *words, recorder.delete, has_step)

    words = "play", "Play the steps", "Shift+F3", "Plays the steps with contact, or pauses."
    yield row("play", *words, opening(recorder.toggle_play), lambda: editor.design.steps)
    words = "cancel", "Stop working out the motion", "", "Stops the solver, and keeps its frames so far."
    yield row("play", *words, player.cancel, lambda: player.is_working)
