"""The Fold menu's rows, which the pane's own buttons also run."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from creaselab.editing.commands import Command
from creaselab.editing.fold_controls import BACK, FRONT, FoldControls, Mode
from creaselab_gui.rows import Rows

PERCENT_STEP = 10
MODES: dict[Mode, tuple[str, str]] = {
    "turn": ("Turn", "Drag to turn the model, and click a crease to select it."),
    "pull": ("Pull", "Drag a point of the paper."),
    "pin": ("Pin", "Pin a point of the paper where it is, or take a pin out."),
    "rigid": ("Rigid", "Keep a face from bending, or free it."),
}


def fold_commands(
    controls: FoldControls, choose_colour: Callable[[int], None], choose_texture: Callable[[int], None]
) -> tuple[Command, ...]:
    row = Rows("fold", "Fold", {"paper": "Paper"})

    def step(by: float) -> None:
        controls.set_percent(controls.request.percent + by)

    def is_mode(mode: Mode) -> bool:
        return controls.mode == mode

    def has_texture(side: int) -> bool:
        return controls.look.images[side] is not None

    def has_holds() -> bool:
        return bool(controls.editor.design.pins or controls.editor.design.rigid)

    def toggle_strain() -> None:
        controls.show_strain(not controls.look.by_strain)

    rows = [
        row(
            "fold",
            "play",
            "Play",
            "F5",
            "Fold on to the end, or from flat; or pause.",
            controls.toggle_play,
            checked=lambda: controls.playing,
        ),
        row(
            "fold", "more", "Fold more", "Ctrl+Up", "Move the slider up by 10%.", partial(step, PERCENT_STEP)
        ),
        row(
            "fold",
            "less",
            "Fold less",
            "Ctrl+Down",
            "Move the slider down by 10%.",
            partial(step, -PERCENT_STEP),
        ),
        row(
            "fold",
            "restart",
            "Fold again from flat",
            "Shift+F5",
            "Forget the shape so far, and fold the flat sheet.",
            controls.restart,
        ),
        row(
            "fold",
            "cancel",
            "Stop folding",
            "Ctrl+.",
            "Stop the solver, and keep the shape so far.",
            controls.cancel,
            lambda: controls.is_working,
        ),
        row(
            "fold",
            "contact",
            "Contact",
            "Shift+F6",
            "Keep the paper from passing through itself. It takes longer.",
            lambda: controls.set_contact(not controls.request.contact),
            checked=lambda: controls.request.contact,
        ),
    ]
    for number, (mode, (label, help)) in enumerate(MODES.items(), 1):
        rows.append(
            row(
                "mode",
                mode,
                label,
                f"Alt+{number}",
                help,
                partial(controls.set_mode, mode),
                checked=partial(is_mode, mode),
            )
        )
    rows += [
        row(
            "mode",
            "release",
            "Release pins and faces",
            "",
            "Take out every pin, and free every rigid face.",
            controls.release_all,
            has_holds,
        ),
        row(
            "view",
            "best-view",
            "Best view",
            "F6",
            "Turn the model to a telling side, and keep it in the frame.",
            controls.best_view,
        ),
        row(
            "view",
            "strain",
            "Strain colours",
            "F7",
            "Colour the paper by how far it is stretched.",
            toggle_strain,
            checked=lambda: controls.look.by_strain,
        ),
    ]
    for side, name in ((FRONT, "front"), (BACK, "back")):
        group, title = f"paper-{name}", name.capitalize()
        rows += [
            row(
                group,
                f"{name}-colour",
                f"{title} colour\N{HORIZONTAL ELLIPSIS}",
                "",
                f"Choose the colour of the paper's {name}.",
                partial(choose_colour, side),
            ),
            row(
                group,
                f"{name}-texture",
                f"{title} texture\N{HORIZONTAL ELLIPSIS}",
                "",
                f"Put an image on the paper's {name}.",
                partial(choose_texture, side),
            ),
            row(
                group,
                f"{name}-plain",
                f"Plain {name}",
                "",
                f"Take the image off the paper's {name}.",
                partial(controls.set_texture, side, None),
                partial(has_texture, side),
            ),
        ]
    return tuple(rows)
