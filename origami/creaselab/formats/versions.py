"""The versions of creaselab's own formats, and the way from each to the next.

A new key with a default needs no new version. For any other change, add an upgrade to the format's row: a
function from the plain data of one version to that of the next. Then keep a file of the new version in
tests/origami/saved, beside the old ones, which never change.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from creaselab_mesh.errors import InputError

Data = dict[str, Any]


class NewerFormatError(InputError):
    """A later creaselab wrote this."""


@dataclass(frozen=True)
class OwnFormat:
    noun: str
    key: str
    """Where the data states its version."""
    upgrades: tuple[Callable[[Data], Data], ...] = ()
    """The first takes version 1 to version 2."""

    @property
    def version(self) -> int:
        return len(self.upgrades) + 1

    def version_of(self, data: Mapping[str, Any]) -> int:
        """Data that states none has the first."""
        stated = data.get(self.key)
        if isinstance(stated, str) and stated.strip().isdecimal():
            stated = float(stated)
        if stated is None:
            return 1
        if isinstance(stated, bool) or not isinstance(stated, int | float) or not stated >= 1:
            raise InputError(f"{self.key}: expected a version number, not {stated!r:.40}")
        if stated > self.version:
            shown = f"{stated:g}" if isinstance(stated, float) else f"{stated!r:.40}"
            raise NewerFormatError(
                f"{self.key}: a newer creaselab saved this {self.noun} in format {shown}, "
                f"and this one reads up to format {self.version}; update creaselab"
            )
        return int(stated)

    def upgraded(self, data: Mapping[str, Any]) -> Data:
        """The data as this creaselab would have written it."""
        current, version = dict(data), self.version_of(data)
        for number, upgrade in enumerate(self.upgrades[version - 1 :], version + 1):
            current = upgrade(current) | {self.key: number}
        return current


DESIGN = OwnFormat("design", "creaselab:version")
SCENE = OwnFormat("scene", "version")
CACHE = OwnFormat("cache", "format")
"""Its upgrades are of the index. A change to what a frame holds also needs `cache.read_arrays` to fill in."""
JOURNAL = OwnFormat("journal", "creaselab batch")
"""Its first line states it. After any update cases are solved again, so only headers and models last."""
