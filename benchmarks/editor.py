"""How quickly the real window answers: a new crease and a pan on the largest design, and the fold slider.

xvfb-run -s '-screen 0 1600x1000x24' ./run python benchmarks/editor.py CORPUS

It needs the `gui` extra, which `./run test` and `./run edit` install.
"""

from __future__ import annotations

import argparse
import csv
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from creaselab import load
from creaselab_gui.app import start_qt
from creaselab_gui.pattern.faults import DELAY_MILLISECONDS
from creaselab_gui.window import MainWindow
from creaselab_mesh.arrays import Floats
from random_hands import pause
from slider import slider_verdict
from verdicts import Verdict, conclude

CREASE_MS, PAN_MS = 50, 33
CREASES, PANS = 11, 60
HAND_SECONDS = 0.6
"""From one click to the next."""
# A crease from edge to edge crosses hundreds of others. A short one is what a designer mostly draws.
REACHES = {"short": 0.05, "long": 0.9}
LEFT, MIDDLE = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton
Times = list[tuple[float, float]]


def timed(gesture: Callable[[], object]) -> tuple[float, float]:
    """Milliseconds by the clock, and of this thread's CPU, until the window has been repainted."""
    clock, cpu = time.perf_counter(), time.thread_time()
    gesture()
    QApplication.processEvents()
    return 1000 * (time.perf_counter() - clock), 1000 * (time.thread_time() - cpu)


def described(times: Times) -> str:
    (clock, cpu), worst = np.median(times, axis=0), max(times)[0]
    return f"median {clock:.1f} ms ({cpu:.1f} ms of CPU), worst {worst:.1f} ms, of {len(times)}"


def judged(target: str, times: Times, limit: float, remark: str = "") -> Verdict:
    is_met = bool(np.median(times, axis=0)[0] < limit)
    return Verdict(is_met, f"{target} in under {limit} ms", described(times) + remark)


def add_creases(window: MainWindow, name: str, reach: float) -> Verdict:
    """Each is added to the design as it was read, and timed from the click that ends it."""
    view, editor, random = window.pattern, window.editor, np.random.default_rng(0)
    before = editor.design.pattern
    low, span = before.vertices.min(axis=0), np.ptp(before.vertices, axis=0)

    def pixel(share: Floats) -> QPoint:
        return QPoint(*np.rint(view.viewport.to_pixels(low + share * span)).astype(int).tolist())

    times, marks = [], []
    for _ in range(CREASES):
        heading = random.uniform(0, np.pi)
        half = reach / 2 * np.array([np.cos(heading), np.sin(heading)])
        middle = random.uniform(0.02 + np.abs(half), 0.98 - np.abs(half))
        pause(HAND_SECONDS)
        QTest.mouseClick(view, LEFT, pos=pixel(middle - half))
        QTest.mouseMove(view, pixel(middle + half))
        pause(HAND_SECONDS)
        taken = timed(partial(QTest.mousePress, view, LEFT, pos=pixel(middle + half)))
        marking = timed(view.faults.check)
        QTest.mouseRelease(view, LEFT, pos=pixel(middle + half))
        if editor.design.pattern is not before:
            times.append(taken)
            marks.append(marking)
            editor.undo()
        editor.use("line")
    remark = f"; the fault marks follow {DELAY_MILLISECONDS} ms later, and take a further {described(marks)}"
    return judged(f"a {name} crease on {before.face_count:,} faces", times, CREASE_MS, remark)


def pan(window: MainWindow, name: str) -> Verdict:
    view = window.pattern
    start = view.rect().center()
    QTest.mousePress(view, MIDDLE, pos=start)
    times = []
    for step in range(1, PANS + 1):
        before, offset = view.viewport, QPoint(round(30 * np.sin(step / 3)), step % 2 * 3)
        times.append(timed(partial(QTest.mouseMove, view, start + offset)))
        assert view.viewport != before
        pause(0.01)
    QTest.mouseRelease(view, MIDDLE, pos=start)
    return judged(f"a pan frame {name}", times, PAN_MS)


def largest_design(corpus: Path) -> Path:
    with (corpus / "flat/expected.csv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table) if row["file"].startswith("designs/")]
    return corpus / "flat" / max(rows, key=lambda row: int(row["faces"] or 0))["file"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path, help="the folder that holds flat/")
    path = largest_design(parser.parse_args().corpus)
    _application = start_qt()
    with tempfile.TemporaryDirectory() as home:
        window = MainWindow(Path(home))
        window.show()
        try:
            verdicts = [slider_verdict(window.fold)]
            window.files.start(load(path))
            pause(1)
            verdicts.append(pan(window, "with the whole sheet in view"))
            for closer in (3, 9):
                window.pattern.zoom(3)
                verdicts.append(pan(window, f"{closer} times closer"))
            window.pattern.fit()
            verdicts += [add_creases(window, name, reach) for name, reach in REACHES.items()]
        finally:
            window.shut_down(keep_work=False)
    print(f"{path.name}, in a window of {window.width()} x {window.height()}")
    return conclude(verdicts)


if __name__ == "__main__":
    sys.exit(main())
