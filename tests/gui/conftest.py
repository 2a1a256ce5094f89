"""A real display for the window's tests.

Qt's offscreen platform draws blank OpenGL images without an error, so each process starts an Xvfb of its
own. On a shared display, windows would take the focus from each other, so that is only a last resort.
pytest-qt is not used: it stops the whole suite where Qt can't load.
Drive widgets with `PySide6.QtTest.QTest`, and wait with the `wait_until` fixture.
"""

import functools
import os
import shutil
import subprocess
import sys
import time

import pytest

from creaselab.editing.desktop import examine_desktop

PATIENCE = 120  # Seconds. Only a test that is about to fail waits this long.


def needs_xvfb():
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return sys.platform == "linux" and bool(shutil.which("Xvfb") or not has_display)


def start_xvfb(patch):
    """The server ends when its last client does. Qt would exit if the server went first."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-terminate"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    with server.stdout:
        number = server.stdout.readline().strip()
    if not number:
        give_up("Xvfb did not start")
    patch.setenv("DISPLAY", f":{number}")
    patch.setenv("QT_QPA_PLATFORM", "xcb")
    patch.setenv("LIBGL_ALWAYS_SOFTWARE", "1")
    for name in ("QT_SCALE_FACTOR", "QT_SCREEN_SCALE_FACTORS", "QT_FONT_DPI", "QT_QPA_PLATFORMTHEME"):
        patch.delenv(name, raising=False)
    return server


@functools.cache
def obstacle():
    """Tried in another process, since Qt aborts where a library or the display is missing."""
    if not needs_xvfb():
        return examine_desktop().problem
    if not shutil.which("Xvfb"):
        return "there is no display, and Xvfb is not installed"
    with pytest.MonkeyPatch.context() as patch, start_xvfb(patch) as server:
        try:
            return examine_desktop().problem
        finally:
            server.terminate()


def give_up(reason):
    message = f"the window can't be tested: {reason}; .ci/run lists the packages that it needs"
    if os.environ.get("CI") == "true":
        pytest.fail(message, pytrace=False)
    pytest.skip(message, allow_module_level=True)


class WindowTests(pytest.Module):
    def collect(self):
        if obstacle():
            give_up(obstacle())
        return super().collect()


def pytest_pycollect_makemodule(module_path, parent):
    return WindowTests.from_parent(parent, path=module_path)


@pytest.fixture(scope="session")
def display():
    with pytest.MonkeyPatch.context() as patch:
        yield start_xvfb(patch) if needs_xvfb() else None


@pytest.fixture(scope="session")
def app(display, tmp_path_factory):
    from PySide6.QtCore import QSettings
    from PySide6.QtWidgets import QApplication

    # Qt's file dialog remembers its folders, in a file that all processes of the user would share.
    for kind in (QSettings.Format.NativeFormat, QSettings.Format.IniFormat):
        QSettings.setPath(kind, QSettings.Scope.UserScope, str(tmp_path_factory.mktemp("qt")))
    return QApplication.instance() or QApplication(["creaselab"])


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Where settings and autosaves go."""
    monkeypatch.setenv("CREASELAB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def slot_errors(app, monkeypatch):
    """Fails a test in which a slot raised: Qt would only print the exception."""
    errors = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: errors.append(error))
    yield errors
    if errors:
        raise errors[0]


@pytest.fixture
def wait_until(app):
    """`wait_until(condition)` runs the event loop until the condition holds."""

    def wait(condition):
        deadline = time.monotonic() + PATIENCE
        app.processEvents()
        while not condition():
            assert time.monotonic() < deadline, "the window never reached the state that was waited for"
            time.sleep(0.005)
            app.processEvents()

    return wait


@pytest.fixture
def new_hands(app, home, tmp_path, monkeypatch):
    """Opens a main window each time that it is called."""
    from PySide6.QtCore import QEvent, Qt

    from creaselab_gui.window import MainWindow
    from hands import Hands

    app.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    monkeypatch.chdir(tmp_path)
    windows = []

    def open_window():
        windows.append(MainWindow(home, "light"))
        return Hands(windows[-1])

    yield open_window
    for window in windows:
        window.shut_down(keep_work=False)
        window.hide()
        window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def hands(new_hands):
    return new_hands()
