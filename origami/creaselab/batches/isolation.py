"""A process that solves cases in turn. If one hangs or crashes it, the next case gets a new process."""

from __future__ import annotations

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

from creaselab.batches.columns import CRASHED, TIMEOUT
from creaselab_kernels.cpu import THREADS_VARIABLE

Outcome = dict[str, Any]
"""The `row`, and the `models` by suffix."""

TICK = 0.05
"""Seconds between looks at the clock, and at whether the work is still wanted."""
STARTING_SECONDS = 300.0
READY = b"creaselab is ready\n"
LAST_WORDS_BYTES = 300
LIBRARY_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


@cache
def own_version() -> str:
    return version("creaselab")


def failure(status: str, reason: str) -> Outcome:
    return {"row": {"status": status, "reason": reason}, "models": {}}


class Worker:
    """On Linux the process ends with the thread that started it, so use threads that outlast their cases."""

    def __init__(self, threads: int) -> None:
        self._threads, self._busy = threads, threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._errors: IO[bytes]

    def solve(self, parcel: bytes, limit: float, is_cancelled: Callable[[], bool]) -> Outcome:
        """The `limit`, in seconds, doesn't count the start of a process."""
        with self._busy:
            if self._process and self._process.poll() is not None:
                self.close()
            is_new = self._process is None
            try:
                process = self._process = self._process or self._start()
                exchange = Exchange(process, is_new, parcel, limit)
            except OSError as error:
                return failure(CRASHED, f"no process could be started: {error.strerror or error}")
            try:
                while not exchange.over.wait(TICK):
                    if is_cancelled() or time.monotonic() > exchange.deadline:
                        return failure(TIMEOUT, f"it was stopped at the time limit of {limit:g} s")
                return exchange.outcome or failure(CRASHED, self._cause_of_death(process))
            finally:
                if not exchange.outcome:
                    self._kill()
                    exchange.over.wait()
                    self.close()
                    shutil.rmtree(exchange.scratch, ignore_errors=True)

    def close(self) -> None:
        with self._busy:
            if process := self._process:
                self._kill()
                self._process = None
                with suppress(OSError), self._errors, process:
                    process.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        threads = dict.fromkeys(LIBRARY_THREADS, "1") | {THREADS_VARIABLE: str(self._threads)}
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as the process)
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "creaselab.batches.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env={**os.environ, **threads},
            start_new_session=True,  # Ctrl-C is for the batch, and must not look like a crash of each case.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def _kill(self) -> None:
        if self._process:
            self._process.kill()

    def _cause_of_death(self, process: subprocess.Popen[bytes]) -> str:
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
        self._kill()
        code = process.wait()
        cause = f"its process ended with code {code}"
        if code < 0:
            is_killed = -code == signal.SIGKILL
            cause = f"its process ended by signal {-code}: {signal.strsignal(-code)}"
            cause = "its process was killed, perhaps for lack of memory" if is_killed else cause
        self._errors.seek(max(0, self._errors.seek(0, os.SEEK_END) - LAST_WORDS_BYTES))
        return "; ".join([cause, *self._errors.read().decode(errors="replace").strip().splitlines()[-1:]])


class Exchange:
    """One case there and back, on a thread of its own, since a pipe can't be waited on with a limit."""

    def __init__(self, process: subprocess.Popen[bytes], is_new: bool, parcel: bytes, limit: float) -> None:
        self.scratch = Path(tempfile.gettempdir(), f"creaselab-case-{uuid.uuid4().hex}")
        self.deadline = time.monotonic() + STARTING_SECONDS
        self.over = threading.Event()
        self.outcome: Outcome | None = None
        threading.Thread(target=self._talk, args=(process, is_new, parcel, limit), daemon=True).start()

    def _talk(self, process: subprocess.Popen[bytes], is_new: bool, parcel: bytes, limit: float) -> None:
        assert process.stdin
        assert process.stdout
        try:
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                if is_new:
                    # Whatever Python's start-up printed comes before the worker's first word.
                    while (line := process.stdout.readline()) and not line.endswith(READY):
                        pass
                self.deadline = time.monotonic() + limit
                pickle.dump((str(self.scratch), parcel), process.stdin)
                process.stdin.flush()
                self.outcome = pickle.load(process.stdout)
        finally:
            self.over.set()
