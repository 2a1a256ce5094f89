"""A short run of benchmarks/soak.py. It waits after each action, and keeps to quick commands."""

import logging
import threading
from collections import deque

from random_hands import RandomHands
from soak import Faults

COMMANDS = (
    "undo",
    "redo",
    "save",
    "flat-show",
    "flat-mend",
    "flat-next",
    "pen-valley",
    "pen-cut",
    "select-all",
)


def test_random_work_raises_nothing(hands, monkeypatch):
    monkeypatch.setattr("creaselab.render.shot.FINE_PIXELS", 10_000)
    recent = deque(maxlen=8)
    faults, user = Faults(recent), RandomHands(hands.window, 1, COMMANDS)
    with faults.listening():
        for _ in range(30):
            user.act(recent.append)
            assert user.wait(120)
    assert list(faults.found) == []
    assert user.edits > 3


def test_faults_are_heard_on_any_thread_caught_or_not():
    faults = Faults(deque())
    with faults.listening():
        (thread := threading.Thread(target=lambda: 1 / 0)).start()
        thread.join()
        logging.getLogger("creaselab.editing.live").error("caught", exc_info=KeyError("mine"))
    assert [text.split("\n")[-2].partition(":")[0] for text in faults.found] == [
        "ZeroDivisionError",
        "KeyError",
    ]
