"""A real Dask cluster on loopback: a scheduler and workers, each in a process and a folder of its own."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

import creaselab
from batch_faults import PATIENCE, Faults, column, has_ended, wait_for, write_patterns
from creaselab.batches import cluster as route

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals")

# Each ends when its input does, and so never outlives the tests.
NODE = """
import asyncio, os, sys
from distributed import Scheduler, Worker

async def serve(*scheduler):
    where = dict(host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0")
    node = Worker(*scheduler, nthreads=1, memory_limit=0, **where) if scheduler else Scheduler(**where)
    async with node:
        print(node.address, flush=True)
        await asyncio.to_thread(sys.stdin.read)
        os._exit(0)

asyncio.run(serve(*sys.argv[1:]))
"""
SETTINGS = {
    # A stolen case may be begun twice, which would blur what the log shows.
    "DASK_DISTRIBUTED__SCHEDULER__WORK_STEALING": "False",
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
}


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.faults, self._stack = folder, Faults(folder / "faults"), stack
        self.scheduler, self.address = self._start()
        self.workers = []

    def add_worker(self):
        self.workers.append(self._start(self.address)[0])

    def _start(self, *words):
        settings = {**SETTINGS, "PYTHONPATH": self.faults.path, "DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        node = subprocess.Popen(
            [sys.executable, "-c", NODE, *words],
            cwd=self.folder,
            env=os.environ | settings,
            text=True,
            **pipes,
        )
        self._stack.enter_context(node)
        self._stack.callback(node.kill)
        address = node.stdout.readline().strip()
        assert address.startswith("tcp://127.0.0.1:")
        return node, address


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    with ExitStack() as stack:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), stack)
        cluster.add_worker()
        yield cluster


@pytest.fixture
def cluster(running_cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(route, "CONNECTING_SECONDS", PATIENCE)
    running_cluster.faults.reset()
    return running_cluster


def test_killing_a_worker_loses_no_case_and_writes_none_twice(cluster, tmp_path):
    titles = ["a", "b", "hang", "c", "d", "e", "f"]
    folder, out, faults = write_patterns(tmp_path / "in", *titles), tmp_path / "out.csv", cluster.faults
    cluster.add_worker()
    with ThreadPoolExecutor(1) as thread:
        try:
            work = thread.submit(
                creaselab.batch, folder, out, scheduler=cluster.address, models="obj", plot=None
            )
            solver, parent = faults.hanging()
            (victim,) = (each for each in cluster.workers if each.pid == parent)
            victim.kill()
            wait_for(lambda: has_ended(solver))
        finally:
            faults.open_gate()
        work.result(PATIENCE)
    assert column(out, "title") == titles
    assert set(column(out, "status")) == {"ok"}
    assert len({entry[2] for entry in faults.log if entry[0] == "hang"}) == 2, "the other worker took it over"
    assert {entry[3:] for entry in faults.log} == {(1, 1)}
    entries = map(json.loads, Path("out.csv.journal").read_text().splitlines())
    assert sorted(entry["row"]["title"] for entry in entries if "row" in entry) == sorted(titles)
    assert len(list(Path("out-models").iterdir())) == len(titles)


def test_a_crash_or_a_hang_costs_only_its_row(cluster, tmp_path):
    folder, out = write_patterns(tmp_path / "in", "segfault", "a"), tmp_path / "out.csv"
    creaselab.batch(folder, out, scheduler=cluster.address, plot=None)
    write_patterns(folder, "segfault", "a", "hang")
    creaselab.batch(folder, out, scheduler=cluster.address, plot=None, time_limit=0.2)
    assert column(out, "status") == ["crashed", "ok", "timeout"]


def test_a_scenes_files_travel_with_it(cluster):
    # The name is relative, and the workers are in another folder.
    creaselab.save(creaselab.generate("kite"), "sheet.fold")
    scene = creaselab.Scene(
        bodies=[{"pattern": "sheet.fold", "mesh_size": 1}], assembly={"steps": 1, "fold": 0.2}
    )
    (row,) = creaselab.batch(scene, "out.csv", scheduler=cluster.address, models="json", plot=None).rows
    assert row["status"] == "ok"
    assert json.loads(Path("out-models", row["models"]).read_text())["vertices"] == row["vertices"]


def test_a_cancelled_batch_leaves_nothing_running(cluster, tmp_path):
    found = []

    def cancel(_):
        if "hang" in cluster.faults.begun:
            found.append(cluster.faults.hanging()[0])
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        creaselab.batch(write_patterns(tmp_path / "in", "hang"), scheduler=cluster.address, progress=cancel)
    wait_for(lambda: has_ended(found[0]))


def test_another_version_is_refused(cluster, monkeypatch):
    check = route.check_version
    with monkeypatch.context() as patch:
        patch.setattr(
            route,
            "check_version",
            lambda who, theirs, ours: check(who, theirs, "0.0" if "worker" in who else ours),
        )
        with pytest.raises(
            creaselab.InputError, match=r"the worker tcp://.* has creaselab .* started with 0.0"
        ):
            creaselab.batch(generate="kite", output="out.csv", scheduler=cluster.address)
    assert not Path("out.csv").exists()
    # One that joins later checks for itself.
    monkeypatch.setattr(route, "own_version", iter([route.own_version(), "0.0"]).__next__)
    with pytest.raises(creaselab.InputError, match=r"the worker tcp://.* started with 0.0"):
        creaselab.batch(generate="kite", scheduler=cluster.address)


@pytest.mark.parametrize("address", ["", "foo://127.0.0.1:0", "tcp://127.0.0.1:x"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(creaselab.InputError, match="this is no address"):
        creaselab.batch(generate="kite", scheduler=address)


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(route, "CONNECTING_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(creaselab.InputError, match=f"{address}: no Dask scheduler could be reached"):
            creaselab.batch(generate="kite", scheduler=address)
