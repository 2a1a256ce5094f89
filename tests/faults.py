"""Runs commands under real faults, each in a forked process: `python faults.py FOLDER < JOBS > OUTCOMES`.

Each job first runs unharmed, which makes the earlier files and loads all that a user without rights needs.
"""

import hashlib
import json
import os
import resource
import signal
import sys
import traceback
from pathlib import Path

from creaselab.cli.main import main

NOBODY = 65534
SMALL_DISK = 64
HUNG_SECONDS = 300


def fill_the_disk(_):
    resource.setrlimit(resource.RLIMIT_FSIZE, (SMALL_DISK, SMALL_DISK))


def lose_the_right_to_write(_):
    if os.geteuid() == 0:
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)


def signal_in_write(number):
    def arrange(write):
        synced, sync = [], os.fsync

        def counting(descriptor):
            synced.append(descriptor)
            if len(synced) == write:
                os.kill(os.getpid(), number)
            sync(descriptor)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.fsync = counting

    return arrange


FAULTS = {
    "full": fill_the_disk,
    "read-only": lose_the_right_to_write,
    "Ctrl-C": signal_in_write(signal.SIGINT),
    "kill": signal_in_write(signal.SIGKILL),
}


def contents(folder):
    """A file that was replaced counts as changed, but for a cache's, which a run writes again as it was."""
    return {
        path.relative_to(folder).as_posix(): [
            hashlib.sha256(path.read_bytes()).hexdigest(),
            "cache" in path.parts or path.stat().st_ino,
        ]
        for path in folder.rglob("*")
        if path.is_file()
    }


def under(fault, words, write):
    folders = [path for path in (Path(), *Path().rglob("*")) if path.is_dir()]
    for folder in folders if fault == "read-only" else ():
        folder.chmod(0o555)
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            signal.alarm(HUNG_SECONDS)
            os.dup2(writing, 2)
            FAULTS[fault](write)
            os._exit(main(words))
        except BaseException:
            traceback.print_exc()
        os._exit(99)
    os.close(writing)
    with os.fdopen(reading) as messages:
        said = messages.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    for folder in folders:
        folder.chmod(0o755)
    return {"status": status, "said": said, "files": contents(Path())}


def outcomes_of(words, write):
    found = {"status": main(words), "before": contents(Path())}
    found |= {fault: under(fault, words, write) for fault in FAULTS}
    return found | {"status again": main(words), "after": contents(Path())}


if __name__ == "__main__":
    os.umask(0o022)
    report, outcomes = os.fdopen(os.dup(1), "w"), {}
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    for name, (words, write) in json.load(sys.stdin).items():
        (folder := Path(sys.argv[1], name)).mkdir()
        os.chdir(folder)
        outcomes[name] = outcomes_of(words, write)
    with report:
        json.dump(outcomes, report)
