"""The main loop of a worker's process: parcels come on standard input, and outcomes leave on its output."""

from __future__ import annotations

import ctypes
import os
import pickle
import queue
import shutil
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

PR_SET_PDEATHSIG = 1
FIRST_TO_GO = "1000"


def main() -> None:
    if sys.platform == "linux":
        # The kernel ends this process with its parent, even in the middle of a native call.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        with suppress(OSError):  # When memory runs out, it should take a case and spare the batch.
            Path("/proc/self/oom_score_adj").write_text(FIRST_TO_GO)
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    requests: queue.SimpleQueue[tuple[str, bytes]] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(requests,), daemon=True).start()

    from creaselab.batches.isolation import READY
    from creaselab.batches.solving import solve

    answers.write(READY)
    while True:
        answers.flush()
        scratch, parcel = requests.get()
        case = pickle.loads(parcel)
        # Cloth keeps its frames in a temporary folder, which must not outlast a case that is killed.
        tempfile.tempdir = scratch if "scene" in case else None
        answer = solve(case, Path(scratch))
        shutil.rmtree(scratch, ignore_errors=True)
        pickle.dump(answer, answers)


def listen(requests: queue.SimpleQueue[tuple[str, bytes]]) -> None:
    """The input ends when the parent does, on any system."""
    try:
        with os.fdopen(os.dup(sys.stdin.fileno()), "rb") as parcels:
            while True:
                requests.put(pickle.load(parcels))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
