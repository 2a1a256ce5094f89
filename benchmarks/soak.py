"""An hour's worth of random work in the real window: does anything fail, and does memory keep growing?

xvfb-run -s '-screen 0 1600x1000x24' ./run python benchmarks/soak.py [--actions 3600] [--seed 0]

An hour is counted as 3,600 actions, one a second. They come faster than that, so most of them interrupt a
solver. It needs the `gui` extra, and Linux for the memory.
"""

from __future__ import annotations

import argparse
import contextlib
import faulthandler
import gc
import importlib
import logging
import os
import pkgutil
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter, deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QApplication

import creaselab
from creaselab_gui.app import start_qt
from creaselab_gui.window import IDLE_MILLISECONDS, MainWindow
from random_hands import RandomHands, pause
from verdicts import Verdict, conclude

ROUNDS, WARM_UP_ROUNDS = 12, 3
MOST_GROWTH = 1.25
"""From the most that was in use during the warm-up to the end."""
ACTIONS_TOLD = 8
WINDOW_PIXELS = 1200, 720
LIBRARIES = ("ezdxf", "matplotlib.figure", "reportlab.pdfgen.canvas", "scipy.sparse.linalg", "scipy.spatial")
SETTLING_SECONDS = 180.0


class Faults(logging.Handler):
    """Every exception and warning, on any thread, whether it was caught and logged or not caught at all."""

    def __init__(self, recent: deque[str]) -> None:
        super().__init__(logging.WARNING)
        self.found: Counter[str] = Counter()
        self._recent = recent

    def emit(self, record: logging.LogRecord) -> None:
        self.add((record.exc_info and record.exc_info[1]) or Warning(record.getMessage()))

    def add(self, error: BaseException | None) -> None:
        text = "".join(traceback.format_exception(error))
        if text not in self.found:
            print(f"After {', '.join(list(self._recent))}:\n{text}", file=sys.stderr, flush=True)
        self.found[text] += 1

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        hooks = sys.excepthook, threading.excepthook, sys.unraisablehook
        sys.excepthook = lambda _kind, error, _trace: self.add(error)
        threading.excepthook = lambda raised: self.add(raised.exc_value)
        sys.unraisablehook = lambda raised: self.add(raised.exc_value)
        logging.getLogger().addHandler(self)
        logging.captureWarnings(True)
        try:
            yield
        finally:
            logging.captureWarnings(False)
            logging.getLogger().removeHandler(self)
            sys.excepthook, threading.excepthook, sys.unraisablehook = hooks


class Usage(NamedTuple):
    megabytes: float
    python_objects: int
    qt_objects: int
    threads: int


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def usage_of(window: MainWindow) -> Usage:
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    pause(2 * IDLE_MILLISECONDS / 1000)
    counts = len(gc.get_objects()), len(window.findChildren(QObject)), threading.active_count()
    return Usage(resident_megabytes(), *counts)


def soak(window: MainWindow, actions: int, seed: int) -> list[Verdict]:
    """Usage is measured after each round, on a blank sheet and with all at rest."""
    hands, recent = RandomHands(window, seed), deque[str](maxlen=ACTIONS_TOLD)
    faults, usages, peak, stuck, slowest = Faults(recent), [], 0.0, 0, (0.0, "")
    with faults.listening():
        for number in range(1, ROUNDS + 1):
            for _ in range(actions // ROUNDS):
                began = time.thread_time()
                hands.act(recent.append)
                slowest = max(slowest, (time.thread_time() - began, recent[-1]))
                hands.think()
                peak = max(peak, resident_megabytes())
            stuck += not hands.start_afresh(SETTLING_SECONDS)
            usages.append(usage := usage_of(window))
            print(
                f"Round {number:>2}: {usage.megabytes:.0f} MB, {usage.python_objects:,} "
                f"Python objects, {usage.qt_objects:,} Qt objects, {usage.threads} threads",
                flush=True,
            )
    commands = f"{len(hands.commands_run)} of {len(window.commands.rows)} commands"
    print(f"{hands.edits:,} edits, of which {hands.steps_made:,} added a step; {commands}")
    print(f"Peak {peak:.0f} MB. The slowest action was {slowest[1]}, with {slowest[0]:.1f} s of CPU")
    warm = Usage(*map(max, zip(*usages[:WARM_UP_ROUNDS], strict=True)))
    return [
        Verdict(not faults.found, "No fault", f"{faults.found.total()}, of {len(faults.found)} kinds"),
        Verdict(not stuck, "The window comes to rest", f"after {ROUNDS - stuck} of {ROUNDS} rounds"),
        *(
            Verdict(
                end <= MOST_GROWTH * start,
                f"Bounded {name.replace('_', ' ')}",
                f"{start:,.0f} warm, {end:,.0f} at the end",
            )
            for name, start, end in zip(Usage._fields, warm, usages[-1], strict=True)
        ),
    ]


def import_everything() -> None:
    """Or code that is first used late in the run would count as growth."""
    modules = (each.name for each in pkgutil.walk_packages(creaselab.__path__, "creaselab."))
    for name in (
        *(name for name in modules if not name.endswith("__main__") and ".examples" not in name),
        *LIBRARIES,
    ):
        importlib.import_module(name)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--actions", type=int, default=3600)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.actions < ROUNDS:
        parser.error(f"--actions must be at least {ROUNDS}")
    faulthandler.enable()
    import_everything()
    start_qt().setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["XDG_CONFIG_HOME"] = folder  # For what Qt's file dialog remembers.
        window = MainWindow(Path(folder, "home"), "light")
        window.resize(*WINDOW_PIXELS)
        window.show()
        try:
            return conclude(soak(window, arguments.actions, arguments.seed))
        finally:
            window.shut_down(keep_work=False)


if __name__ == "__main__":
    sys.exit(main())
