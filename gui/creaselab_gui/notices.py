"""Bars above the views for errors and questions that must not stop the work."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from creaselab_gui.panels.form import text_label

LONGEST_TEXT = 900
Answers = Mapping[str, Callable[[], object] | None]


class Notice(QFrame):
    def __init__(self, text: str, alarm: bool) -> None:
        super().__init__()
        self.text = text
        self.setProperty("role", "alarm" if alarm else "notice")
        self.label = text_label(text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}...")
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.label.setMinimumWidth(1)
        self.buttons: dict[str, QPushButton] = {}
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(12, 6, 8, 6)
        self.row.addWidget(self.label, 1)


class Notices(QWidget):
    """At most one for each topic: a newer one takes the older one's place."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: dict[str, Notice] = {}
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def post(self, topic: str, text: str, answers: Answers | None = None, alarm: bool = False) -> Notice:
        """Any answer closes it."""
        self.withdraw(topic)
        notice = self.shown[topic] = Notice(text, alarm)
        for label, answer in (answers or {"Close": None}).items():
            button = notice.buttons[label] = QPushButton(label)
            button.clicked.connect(partial(self._answer, topic, answer))
            notice.row.addWidget(button)
        self._column.addWidget(notice)
        return notice

    def withdraw(self, *topics: str) -> None:
        for topic in topics:
            if notice := self.shown.pop(topic, None):
                notice.hide()
                notice.deleteLater()

    def _answer(self, topic: str, answer: Callable[[], object] | None, _: bool = False) -> None:
        self.withdraw(topic)
        if answer:
            answer()
