"""A progress bar on standard error, for work that turns out to take a while."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

PATIENCE = 0.3
"""Seconds before a bar appears, so that quick work doesn't pay for loading one."""
LOG_INTERVAL = 10.0
"""Seconds between plain lines where there is no terminal."""


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share that is done."""
    terminal = sys.stderr.isatty()
    due = time.monotonic() + (PATIENCE if terminal else LOG_INTERVAL)
    show: Callable[[float], None] | None = None

    def update(share: float) -> None:
        nonlocal due, show
        if time.monotonic() < due:
            return
        if terminal:
            show = show or open_bar(label, stack)
            show(share)
        else:
            print(f"{label}: {share:.0%}", file=sys.stderr)
            due = time.monotonic() + LOG_INTERVAL

    with ExitStack() as stack:
        yield update


@contextmanager
def waiting_bar(label: str) -> Iterator[None]:
    """A bar that only pulses, for long work that can't say how far it is."""
    with ExitStack() as stack:
        if sys.stderr.isatty():
            open_bar(label, stack, total=None)
        yield


def open_bar(label: str, stack: ExitStack, total: float | None = 1.0) -> Callable[[float], None]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
    task = bar.add_task(label, total=total)
    return lambda share: bar.update(task, completed=share)
