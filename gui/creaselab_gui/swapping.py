"""The panes that take turns at showing a model beside the pattern."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QSplitter, QWidget

if TYPE_CHECKING:
    from creaselab_gui.window import MainWindow


def swap(window: MainWindow, pane: QWidget, rivals: Sequence[QWidget], is_open: bool) -> None:
    """`pane` takes the place of whichever model is shown, or gives it back. The pattern keeps its width."""
    views = pane.parentWidget()
    assert isinstance(views, QSplitter)
    first, *middle, last = views.sizes()
    if is_open:
        window.scene.set_shown(False)
        window.posing.show(False)
    shown = pane if is_open else next((rival for rival in rivals if not rival.isHidden()), window.fold)
    for each in (pane, window.fold):
        each.setHidden(each is not shown)
    sizes = [first, *[0] * len(middle), last]
    sizes[views.indexOf(shown)] = sum(middle) or first
    views.setSizes(sizes)
