"""How every command parses its flags and lays out its help."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from typing import Any

import creaselab

SHARED_GROUPS = ("reading", "pictures")


class Formatter(argparse.HelpFormatter):
    """Leaves the flags out of the usage line, where thirty of them would hide the arguments."""

    def add_usage(
        self, usage: str | None, actions: Iterable[argparse.Action], groups: Any, prefix: str | None = None
    ) -> None:
        every = list(actions)
        needed = [action for action in every if action.required or not action.option_strings]
        if len(needed) < len(every):
            needed.append(argparse.Action([], "flags", nargs=argparse.OPTIONAL))
        super().add_usage(usage, needed, [], prefix)


class Parser(argparse.ArgumentParser):
    """Takes no abbreviation of a flag, since a later flag could make it ambiguous."""

    def __init__(self, *, description: str = "", **options: Any) -> None:
        sentence = description and f"{description[0].upper()}{description[1:]}."
        super().__init__(description=sentence, allow_abbrev=False, formatter_class=Formatter, **options)

    def format_help(self) -> str:
        """A command's own flags come before those that it shares."""
        self._action_groups.sort(key=lambda group: group.title in SHARED_GROUPS)
        return super().format_help()


class ShowVersion(argparse.Action):
    """Looks the version up only when it is asked for, since that would slow every start."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(f"creaselab {creaselab.__version__}")
        parser.exit()
