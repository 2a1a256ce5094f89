"""Cases on this computer's cores."""

from __future__ import annotations

import queue
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from creaselab.batches.isolation import TICK, Outcome, Worker
from creaselab_kernels.cpu import default_threads

Parcels = Iterator[tuple[int, bytes]]
Outcomes = Generator[list[tuple[int, Outcome]], None, None]
"""The cases that have just finished, by number. It comes at each tick, even if it is empty."""


def solve_locally(parcels: Parcels, count: int, jobs: int | None, limit: float) -> Outcomes:
    """The cores are shared out, so that a few large cases still use them all."""
    cores = default_threads()
    jobs = max(1, min(jobs or cores, count))
    workers, stop = [Worker(max(1, cores // jobs)) for _ in range(jobs)], threading.Event()
    free: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for worker in workers:
        free.put(worker)

    def solve(parcel: bytes) -> Outcome:
        worker = free.get()
        try:
            return worker.solve(parcel, limit, stop.is_set)
        finally:
            free.put(worker)

    running: dict[Future[Outcome], int] = {}
    with ThreadPoolExecutor(jobs, "batch") as threads:
        try:
            while True:
                for number, parcel in islice(parcels, jobs - len(running)):
                    running[threads.submit(solve, parcel)] = number
                if not running:
                    return
                done, _ = wait(running, TICK, FIRST_COMPLETED)
                yield [(running.pop(future), future.result()) for future in done]
        finally:
            stop.set()
            threads.shutdown(cancel_futures=True)
            for worker in workers:
                worker.close()
