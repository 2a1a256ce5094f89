"""Tries Qt and OpenGL. Run as a process of its own, because Qt aborts where either is broken.

Prints "window" once Qt has started, and then the OpenGL renderer's name if there is one.
"""

from __future__ import annotations

import os
import sys

GL_RENDERER = 0x1F01


def main() -> None:
    try:
        from PySide6 import QtCore, QtGui, QtWidgets
    except ImportError as error:
        sys.exit(str(error))

    def report(kind: QtCore.QtMsgType, _: object, message: str) -> None:
        if kind != QtCore.QtMsgType.QtDebugMsg:
            print(message, file=sys.stderr, flush=True)
        if kind == QtCore.QtMsgType.QtFatalMsg:
            os._exit(1)  # An abort would leave a core dump.

    QtCore.qInstallMessageHandler(report)
    _application = QtWidgets.QApplication(["creaselab"])
    print("window", flush=True)
    surface, context = QtGui.QOffscreenSurface(), QtGui.QOpenGLContext()
    surface.create()
    if context.create() and context.makeCurrent(surface):
        major, minor = context.format().majorVersion(), context.format().minorVersion()
        print(f"{major}.{minor}, {context.functions().glGetString(GL_RENDERER)}", flush=True)
    os._exit(0)


if __name__ == "__main__":
    main()
