"""Work that the window's thread must not wait for."""

from __future__ import annotations

import atexit
import logging
import threading
from collections.abc import Callable

CLOSING_SECONDS, EXITING_SECONDS = 0.05, 10.0


class Background:
    """A thread that runs one task at a time, and skips those that a later one has replaced."""

    def __init__(self, name: str, notify: Callable[[], None]) -> None:
        """`notify` is called on the thread after each task."""
        self._notify, self._change = notify, threading.Condition()
        self._waiting: Callable[[], None] | None = None
        self._working = self._closed = False
        self._thread = threading.Thread(target=self._work, name=name, daemon=True)
        self._thread.start()

    @property
    def is_idle(self) -> bool:
        with self._change:
            return not (self._waiting or self._working)

    def ask(self, task: Callable[[], None]) -> None:
        with self._change:
            self._waiting = task
            self._change.notify()

    def close(self) -> None:
        with self._change:
            self._closed = True
            self._change.notify()
        let_finish(self._thread)

    def _work(self) -> None:
        while task := self._next_task():
            try:
                task()
            except Exception:  # The next task may well succeed.
                logging.getLogger(__name__).exception("%s failed", self._thread.name)
            self._working = False
            if not self._closed:
                self._notify()

    def _next_task(self) -> Callable[[], None] | None:
        with self._change:
            self._change.wait_for(lambda: self._waiting or self._closed)
            task, self._waiting, self._working = self._waiting, None, not self._closed
            return None if self._closed else task


def let_finish(thread: threading.Thread) -> None:
    """For a thread that was told to stop. If it is in a long native call, the wait is put off until the
    window has gone: coming back from that call while Python shuts down would abort the process."""
    thread.join(CLOSING_SECONDS)
    if thread.is_alive():
        atexit.register(thread.join, EXITING_SECONDS)
