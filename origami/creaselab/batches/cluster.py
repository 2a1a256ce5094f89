"""Cases on a Dask cluster. Each of its threads solves them in a process of its own, as a local batch does."""

from __future__ import annotations

import logging
import queue
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from itertools import islice
from typing import Any

from creaselab.batches.columns import CRASHED
from creaselab.batches.isolation import TICK, Outcome, Worker, failure, own_version
from creaselab.batches.local import Outcomes, Parcels
from creaselab_mesh.errors import InputError

CONNECTING_SECONDS = 10.0
RECOUNT_SECONDS = 2.0
"""Between looks at how many threads the cluster has."""
IDLE_SECONDS = 5.0
"""After which a process with nothing to do is ended."""
AHEAD = 2
"""Cases sent for each thread, so that none waits for the next."""

_own = threading.local()


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A client of a scheduler that has our version of creaselab, as its workers do."""
    try:
        dask = import_module("distributed")
    except ImportError:
        raise InputError(
            "a scheduler needs Dask; install it with `pip install 'creaselab[cluster]'`"
        ) from None
    try:
        # A client with a malformed address can't be closed, and one with none starts a cluster.
        if not all(dask.comm.get_address_host_port(address)):
            raise ValueError(address)
        client = dask.Client(address, timeout=CONNECTING_SECONDS, set_as_default=False, name="creaselab")
    except (OSError, ValueError, RuntimeError) as error:
        cause = "this is no address" if isinstance(error, ValueError) else "nothing answered"
        raise InputError(
            f"{address}: no Dask scheduler could be reached: {cause}; an address looks like tcp://HOST:8786"
        ) from None
    with quiet(logging.getLogger("distributed.client")), client:
        try:
            found = {"the scheduler": client.run_on_scheduler(version, "creaselab")}
        except PackageNotFoundError as error:
            found = {"the scheduler": error}
        for worker, theirs in client.run(version, "creaselab", on_error="return").items():
            # A worker that has just died says nothing of its version.
            if isinstance(theirs, str | PackageNotFoundError):
                found[f"the worker {worker}"] = theirs
        ours = own_version()
        for who, theirs in found.items():
            check_version(f"{address}: {who}", theirs, ours)
        yield client


@contextmanager
def quiet(log: logging.Logger) -> Iterator[None]:
    """Dask logs a traceback for a lost scheduler, which we report in a line."""
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        log.setLevel(level)


def check_version(who: str, theirs: object, ours: str) -> None:
    if theirs != ours:
        has = f"creaselab {theirs}" if isinstance(theirs, str) else "no creaselab"
        raise InputError(
            f"{who} has {has}, and the batch was started with {ours}; install that version there"
        )


def solve_on_cluster(
    client: Any, parcels: Parcels, jobs: int | None, limit: float, say: Callable[[str], None]
) -> Outcomes:
    """Dask gives a dead worker's cases to the others. Each case has one future, so it ends only once."""
    address, ours = client.scheduler.address, own_version()
    running: dict[Any, int] = {}
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threads, counted = -1, -RECOUNT_SECONDS
    try:
        while True:
            if client.status != "running":
                raise ConnectionError
            if time.monotonic() > counted + RECOUNT_SECONDS:
                before, threads, counted = threads, sum(client.nthreads().values()), time.monotonic()
                if before and not threads:
                    say(f"{address} has no workers; waiting for one")
            room = (jobs or max(1, AHEAD * threads)) - len(running)
            for number, parcel in islice(parcels, max(0, room)):
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "Sending large graph")
                    future = client.submit(
                        solve_here, parcel, limit, ours, key=f"creaselab-{uuid.uuid4().hex}"
                    )
                running[future] = number
                future.add_done_callback(finished.put)
            if not running:
                return
            try:
                future = finished.get(timeout=TICK)
            except queue.Empty:
                yield []
                continue
            if outcome := outcome_of(future, address):
                future.release()
                yield [(running.pop(future), outcome)]
            else:
                future.add_done_callback(finished.put)
    except InputError:
        raise
    except Exception as error:
        if client.status == "running" and not isinstance(error, OSError):
            raise
        raise InputError(f"{address}: the scheduler was lost; start the batch again to go on") from None
    finally:
        for future in running:
            future.release()


def outcome_of(future: Any, address: str) -> Outcome | None:
    """None if the result was lost with its worker, and is being found again."""
    try:
        outcome: Outcome = future.result(timeout=RECOUNT_SECONDS)
    except TimeoutError:
        return None
    except import_module("distributed").KilledWorker:
        return failure(CRASHED, "each worker that was given it died")
    except InputError as error:
        raise InputError(f"{address}: {error}") from None
    except Exception as error:
        if future.status != "error":
            raise ConnectionError from error
        raise InputError(
            f"{address}: a worker can't take cases: {error!r:.200}; it needs the same version of creaselab"
        ) from None
    return outcome


def solve_here(parcel: bytes, limit: float, wanted: str) -> Outcome:
    """Runs on a thread of a Dask worker, which may have joined since the versions were checked."""
    host = import_module("distributed").get_worker()
    check_version(f"the worker {host.address}", version("creaselab"), wanted)
    task = host.get_current_task()

    def is_cancelled() -> bool:
        # Dask can't stop a thread, but it marks the task of a batch that has gone.
        with suppress(AttributeError, KeyError):
            return bool(host.state.tasks[task].state == "cancelled")
        return False

    if hasattr(_own, "worker"):
        _own.idle.cancel()
    else:
        _own.worker = Worker(threads=1)
    try:
        outcome: Outcome = _own.worker.solve(parcel, limit, is_cancelled)
    finally:
        _own.idle = threading.Timer(IDLE_SECONDS, _own.worker.close)
        _own.idle.daemon = True
        _own.idle.start()
    return outcome
