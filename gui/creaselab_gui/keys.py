"""Keeps the window's keys working while a box has the focus."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QLineEdit, QWidget


def take_typing(window: QWidget) -> None:
    """A value that was typed but not confirmed counts once its box loses the focus."""
    if isinstance(box := window.focusWidget(), QAbstractSpinBox | QComboBox | QLineEdit):
        box.clearFocus()
        if box.isVisible():
            box.setFocus()


class SharedKeys(QObject):
    """A box claims every letter, and undo, before the window's shortcuts see them. This gives them back."""

    def __init__(self, box: QAbstractSpinBox) -> None:
        super().__init__(box)
        box.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
            return False
        is_letter = event.text().isalpha() and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        keys = QKeySequence.StandardKey
        return is_letter or event.matches(keys.Undo) or event.matches(keys.Redo)
