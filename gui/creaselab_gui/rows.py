"""Rows of the command table for a pane, whose functions need no editor."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from creaselab.editing.commands import Command


@dataclass(frozen=True)
class Rows:
    prefix: str
    """Of every row's name."""
    menu: str
    submenus: Mapping[str, str] = field(default_factory=dict)
    """By a group's name, up to its first hyphen."""

    def __call__(
        self,
        group: str,
        name: str,
        label: str,
        shortcut: str,
        help: str,
        run: Callable[[], object],
        enabled: Callable[[], object] = lambda: True,
        checked: Callable[[], bool] | None = None,
    ) -> Command:
        submenu = self.submenus.get(group.partition("-")[0])
        return Command(
            f"{self.prefix}-{name}",
            label,
            f"{self.menu}/{submenu}" if submenu else self.menu,
            shortcut,
            help,
            lambda _: run(),
            lambda _: bool(enabled()),
            (lambda _: checked()) if checked else None,
            group,
        )
