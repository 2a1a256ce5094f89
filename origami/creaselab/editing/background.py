"""Work that the window's thread must not wait for."""

from __future__ import annotations

import atexit
import logging
import threading
from collections.abc import Callable

EXITING_SECONDS = 10.0


class Background:
    """A thread that runs one task at a time, and skips those that a later one has replaced."""

    def __init__(self, name: str, notify: Callable[[], None]) -> None:
        """`notify` is called on the thread after each task."""
        self._notify, self._change = notify, threading.Condition()
        self._waiting: Callable[[], None] | None = None
        self._working = self._closed = False
        self._thread = start_thread(name, self._work, self.close)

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


def start_thread(name: str, work: Callable[[], None], stop: Callable[[], None]) -> threading.Thread:
    """Nobody need wait for it to stop. If it is still in a long native call when the program ends, the wait
    comes then, after the window has gone: to come back while Python shuts down would abort the process."""

    def finish() -> None:
        stop()
        thread.join(EXITING_SECONDS)

    def run() -> None:
        work()
        atexit.unregister(finish)

    thread = threading.Thread(target=run, name=name, daemon=True)
    atexit.register(finish)
    thread.start()
    return thread
