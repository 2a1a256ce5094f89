"""A line for each target of a benchmark."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Verdict(NamedTuple):
    met: bool
    target: str
    found: str


def conclude(verdicts: Sequence[Verdict]) -> int:
    """Prints them, and gives the exit status: 1 if any target was missed."""
    print()
    for met, target, found in verdicts:
        print(f"{'met' if met else 'MISSED':<8}{target}: {found}")
    return int(not all(verdict.met for verdict in verdicts))
