"""Starts Qt, and runs the window until it is closed."""

from __future__ import annotations

import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QBuffer, QCoreApplication, QStandardPaths, QTimer, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from creaselab.editing.document import Opened
from creaselab.editing.memory import share_heaps
from creaselab.editing.preferences import Preferences
from creaselab.formats.atomic import write_files
from creaselab.formats.readers.gltf.figure import Figure
from creaselab_gui.pose.mesh_window import MeshWindow
from creaselab_gui.theme import apply_theme
from creaselab_gui.window import MainWindow

HOME_VARIABLE = "CREASELAB_HOME"
SETTLE_MILLISECONDS = 200
SWITCH_SECONDS = 0.0005
"""How long a thread waits for the interpreter. The window's waits after each array operation of an edit."""
OFFSCREEN_NOISE = "This plugin does not support"
KILLED_BY = 128
"""Plus the signal's number, the exit status."""


def home_folder() -> Path:
    """For preferences, autosaves and thumbnails."""
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get(HOME_VARIABLE) or Path(data, "creaselab")).absolute()


def start_qt() -> QCoreApplication:
    sys.setswitchinterval(SWITCH_SECONDS)
    share_heaps()
    return QApplication.instance() or QApplication(["creaselab"])


def open_window(opened: Opened | Figure | None, theme: str | None, screenshot: Path | None) -> int:
    """The exit status."""
    application = start_qt()
    # Python runs these between Qt's events; the window's timers see to it that there are some.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: application.exit(KILLED_BY + received))
    if isinstance(opened, Figure):
        apply_theme(theme or Preferences(home_folder() / "preferences.json").get("theme", "system"))
        mesh = MeshWindow(opened)
        mesh.show()
        return _photograph(mesh, screenshot) if screenshot else application.exec()
    window = MainWindow(home_folder(), theme)
    if screenshot:
        if opened:
            window.files.start(opened.design, opened.source)
        return _photograph(window, screenshot)
    sys.excepthook = lambda _kind, error, _trace: window.report(error)
    if opened:
        window.files.adopt(opened)
    window.restore_size()
    window.show()
    QTimer.singleShot(0, window, lambda: window.greet(with_gallery=opened is None))
    if opened and opened.has_unknown_colours:
        QTimer.singleShot(0, window, lambda: window.run("read-otherwise"))
    status = application.exec()
    if window.isVisible():
        window.shut_down(keep_work=True)
    return status


def _photograph(window: MainWindow | MeshWindow, path: Path) -> int:
    """Asks nothing, and leaves the recent files and any work to recover as they are."""
    # After a fault the fold may never settle, and nobody is there to read a notice.
    faults: list[BaseException] = []
    sys.excepthook = lambda _kind, error, _trace: faults.append(error)
    qInstallMessageHandler(lambda _kind, _place, text: _pass_on(text))
    window.show()
    timer = QTimer(window, interval=SETTLE_MILLISECONDS)
    timer.timeout.connect(lambda: QApplication.exit(0) if faults or window.is_settled else None)
    timer.start()
    status = QApplication.exec()
    try:
        if faults:
            raise faults[0]
        if not status:
            window.grab().save(picture := QBuffer(), "PNG")
            write_files({path: bytes(picture.data().data())})
    finally:
        sys.excepthook = sys.__excepthook__
        qInstallMessageHandler(None)
        window.shut_down(keep_work=False)
    return status


def _pass_on(warning: str) -> None:
    if not warning.startswith(OFFSCREEN_NOISE):
        print(warning, file=sys.stderr)
