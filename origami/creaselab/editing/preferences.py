"""What the window remembers between runs."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from creaselab.formats.atomic import write_files
from creaselab_mesh.errors import InputError

MOST_RECENT = 10
Value = TypeVar("Value")


@dataclass(frozen=True)
class Preferences:
    """Read afresh each time, so that two windows don't undo each other's changes.

    A file that is damaged or can't be written costs only the preferences.
    """

    path: Path

    def get(self, key: str, default: Value) -> Value:
        value = self._all().get(key)
        return value if isinstance(value, type(default)) else default

    def set(self, key: str, value: object) -> None:
        with suppress(OSError, InputError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_files({self.path: json.dumps({**self._all(), key: value}, indent=1).encode()})

    @property
    def recent_files(self) -> list[Path]:
        """Those that are still there, latest first."""
        return [path for path in self._recent() if _is_file(path)]

    def remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.resolve(), *self._recent()])
        self.set("recent", list(map(str, paths))[:MOST_RECENT])

    def _recent(self) -> list[Path]:
        return [Path(name) for name in self.get("recent", list[object]()) if isinstance(name, str)]

    def _all(self) -> dict[str, object]:
        try:
            return dict(json.loads(self.path.read_bytes()))
        except (OSError, ValueError, TypeError, RecursionError):
            return {}


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False
