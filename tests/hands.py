"""Works the real window as a person would, with the mouse and the keys."""

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QPushButton

LEFT, MIDDLE, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton, Qt.MouseButton.RightButton
PATIENCE_MILLISECONDS = 60_000


def pixels_of(widget):
    """(height, width, 3)"""
    image = widget.grab().toImage().scaled(widget.size()).convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def is_near(pixels, colour, within=70):
    return np.abs(pixels - QColor(colour).getRgb()[:3]).max(axis=-1) <= within


class Hands:
    def __init__(self, window):
        self.window, self.editor, self.view = window, window.editor, window.pattern
        window.show()
        self.activate()

    def activate(self):
        self.window.activateWindow()
        QApplication.sync()  # Else a late word about the last dialog's focus could undo this.
        assert QTest.qWaitForWindowActive(self.window, PATIENCE_MILLISECONDS)
        self.view.setFocus()

    def pixel(self, point):
        return QPoint(*np.rint(self.view.viewport.to_pixels(point)).astype(int).tolist())

    def hover(self, point):
        QTest.mouseMove(self.window.windowHandle(), self.view.mapTo(self.window, self.pixel(point)))

    def click(self, *points):
        for point in points:
            QTest.mouseClick(self.view, LEFT, pos=self.pixel(point))

    def drag(self, start, end, button=LEFT):
        first, last = self.pixel(start), self.pixel(end)
        QTest.mousePress(self.view, button, pos=first)
        for step in range(1, 5):
            QTest.mouseMove(self.view, first + (last - first) * (step / 4))
        QTest.mouseRelease(self.view, button, pos=last)

    def keys(self, *chords, answers=()):
        """`answers` are for the dialogs that follow: a button's text, a path, or a function of the dialog."""
        self.activate()
        for chord in chords[:-1]:
            QTest.keySequence(self.view, QKeySequence(chord))
        self.answering(lambda: QTest.keySequence(self.view, QKeySequence(chords[-1])), *answers)

    def answering(self, action, *answers):
        waiting, unexpected = list(answers), []

        def answer():
            dialog = QApplication.activeModalWidget()
            if not isinstance(dialog, QDialog):
                return
            if not waiting:
                unexpected.append(dialog.windowTitle())
                dialog.reject()
            elif callable(given := waiting.pop(0)):
                given(dialog)
            elif isinstance(dialog, QFileDialog):
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(given))
                timer.stop()  # On a slow machine it would come round first, and find the dialog still open.
                QTimer.singleShot(0, dialog, lambda: (timer.start(), dialog.accept()))
            elif buttons := [b for b in dialog.findChildren(QPushButton) if b.text().strip("&") == given]:
                QTest.mouseClick(buttons[0], LEFT)
            else:
                unexpected.append(f"no button {given!r} in {dialog.windowTitle()}")
                dialog.reject()

        timer = QTimer(interval=20)
        timer.timeout.connect(answer)
        timer.start()
        try:
            action()
        finally:
            timer.stop()
        assert (waiting, unexpected) == ([], []), f"unused answers {waiting}, unexpected dialogs {unexpected}"

    def press(self, topic, label):
        QTest.mouseClick(self.window.notices.shown[topic].buttons[label], LEFT)

    def type_into(self, box, text):
        box.setFocus()
        box.selectAll()
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Return)

    def along(self, start, end):
        """(n, 9, 3) the pixels round each of many points of a line on the sheet."""
        x, y = np.floor(self.view.viewport.to_pixels(np.linspace(start, end, 120))).astype(int).T
        image = pixels_of(self.view)
        return np.stack([image[y + j, x + i] for i in (-1, 0, 1) for j in (-1, 0, 1)], axis=1)

    def share_drawn(self, start, end, colour):
        return is_near(self.along(start, end), colour).any(axis=1).mean()
