"""How many new solver frames reach the screen while the fold slider moves: ./run python benchmarks/slider.py

It needs a display; `xvfb-run` gives one with Mesa's software OpenGL. Exits with 1 if the target is missed.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

import creaselab
from creaselab.editing.editor import Editor
from creaselab.editing.live import LiveFrame
from creaselab_gui.fold import FoldPane
from creaselab_gui.fold.slider import SLIDER_STEPS
from creaselab_gui.fold.viewport import Viewport
from verdicts import Verdict, conclude

TARGET = 30
PANE_SIZE = (640, 760)
SWEEP_SECONDS, LOWEST, HIGHEST = 4.0, 10, 90
"""The slider goes up and comes down again in this time, between these percents."""
MOUSE_MILLISECONDS = 8


class Sweep(NamedTuple):
    frames_per_second: float
    cpu_per_frame: float
    """Seconds, of all threads."""
    worst_lag: float
    """Percent between the slider and the frame that was drawn."""


class PaintWatcher(QObject):
    """Notes each solver frame that is painted, once, however often the camera redraws it."""

    def __init__(self, viewport: Viewport) -> None:
        super().__init__()
        self.lags: list[float] = []
        self._viewport = viewport
        self._last: LiveFrame | None = viewport.picture.shown.live if viewport.picture else None
        viewport.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        picture = self._viewport.picture
        if event.type() == QEvent.Type.Paint and picture and picture.shown.live is not self._last:
            self._last = picture.shown.live
            self.lags.append(abs(self._last.percent - self._viewport.controls.request.percent))
        return False


def thousand_vertices() -> creaselab.Design:
    return creaselab.generate("miura", cells=(31, 31))


def slider_verdict(pane: FoldPane | None = None) -> Verdict:
    """Needs a QApplication. A pane that is given, such as a whole window's, gets another design."""
    used = pane or FoldPane(Editor())
    if not pane:
        used.resize(*PANE_SIZE)
        used.show()
    used.set_percent(LOWEST)
    used.controls.editor.reset(design := thousand_vertices())
    run_until(lambda: used.is_settled)
    rate, cpu, lag = sweep(used)
    view = used.viewport
    found = (
        f"{rate:.0f} new frames a second, with {1000 * cpu:.0f} ms of CPU each, at most {lag:.0f}% behind; "
        f"{len(design.pattern.vertices):,} vertices, {view.width()} by {view.height()} pixels, "
        f"{view.pictures.renderer}"
    )
    if not pane:
        used.shut_down()
    return Verdict(rate >= TARGET, f"the slider keeps {TARGET} frames a second at 1,000 vertices", found)


def sweep(pane: FoldPane) -> Sweep:
    slider, watcher = pane.bar.slider, PaintWatcher(pane.viewport)
    began, cpu_began = time.perf_counter(), time.process_time()

    def move() -> bool:
        share = (time.perf_counter() - began) / SWEEP_SECONDS
        slider.setValue(round(SLIDER_STEPS * (HIGHEST - (HIGHEST - LOWEST) * abs(1 - 2 * share))))
        return share >= 1

    slider.setSliderDown(True)
    run_until(move)
    seconds, cpu, frames = time.perf_counter() - began, time.process_time() - cpu_began, len(watcher.lags)
    slider.setSliderDown(False)
    return Sweep(frames / seconds, cpu / max(frames, 1), max(watcher.lags, default=HIGHEST - LOWEST))


def run_until(is_done: Callable[[], bool]) -> None:
    loop, timer = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: loop.quit() if is_done() else None)
    timer.start(MOUSE_MILLISECONDS)
    loop.exec()
    timer.stop()


if __name__ == "__main__":
    application = QApplication(["creaselab"])
    sys.exit(conclude([slider_verdict()]))
