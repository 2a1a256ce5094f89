"""Makes a batch's workers misbehave on cue, and logs what they are given.

A pattern's title is the cue: "hang" waits for a gate to open, "segfault" and "killed" end the process.
Python runs `sitecustomize` in every process that has it on its path, so the product needs no hook.
"""

import csv
import os
import time
from dataclasses import replace

import psutil

import creaselab

PATIENCE = 180  # Seconds. Only a test that is about to fail waits this long.
SITECUSTOMIZE = """
import os, signal, sys, time

if "creaselab.batches.worker" in sys.orig_argv:
    import resource
    from creaselab.batches import solving

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    print("chatter that is no answer", flush=True)
    folder, fold = os.path.dirname(__file__), solving.fold

    def misbehaving(design, **options):
        with open(os.path.join(folder, "log"), "a") as log:
            threads = os.environ["CREASELAB_THREADS"], os.environ["OPENBLAS_NUM_THREADS"]
            log.write(f"{design.title.split()[0]} {os.getpid()} {os.getppid()} {' '.join(threads)}\\n")
        while design.title.startswith("hang") and not os.path.exists(os.path.join(folder, "gate")):
            time.sleep(0.01)
        if design.title in ("segfault", "killed"):
            os.kill(os.getpid(), signal.SIGSEGV if design.title == "segfault" else signal.SIGKILL)
        return fold(design, **options)

    solving.fold = misbehaving
"""


class Faults:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        (folder / "sitecustomize.py").write_text(SITECUSTOMIZE)
        self.path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
        self.reset()

    def reset(self):
        (self.folder / "log").write_text("")
        (self.folder / "gate").unlink(missing_ok=True)

    def open_gate(self):
        (self.folder / "gate").touch()

    @property
    def log(self):
        """The title, process, parent and two thread counts of each case that was begun."""
        lines = (self.folder / "log").read_text().split("\n")[:-1]
        return [(title, *map(int, numbers)) for title, *numbers in map(str.split, lines)]

    @property
    def begun(self):
        return sorted(title for title, *_ in self.log)

    def hanging(self):
        """Waits for a case to hang, and gives its process and that one's parent."""
        wait_for(lambda: "hang" in self.begun)
        return next((psutil.Process(pid), parent) for title, pid, parent, *_ in self.log if title == "hang")


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the state that was waited for never came"
        time.sleep(0.01)


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def write_patterns(folder, *titles):
    """Their files sort in the order given."""
    folder.mkdir(exist_ok=True)
    for number, title in enumerate(titles):
        creaselab.save(replace(creaselab.generate("kite"), title=title), folder / f"{number:02}.fold")
    return folder


def table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def column(path, name):
    return [row[name] for row in table(path)]
