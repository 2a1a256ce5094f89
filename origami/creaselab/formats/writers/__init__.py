"""Saves crease patterns, in whichever format."""

from __future__ import annotations

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import MappingProxyType

from creaselab.design import Design
from creaselab.formats.atomic import check_writable, write_files
from creaselab.formats.writers.output import Output
from creaselab_mesh.errors import InputError

# Each suffix's module in this package, which has `write_SUFFIX(design)`. It is imported only when it is
# needed, since some bring in large libraries.
WRITERS = MappingProxyType(
    {
        ".fold": "fold",
        ".cp": "editors",
        ".opx": "editors",
        ".ori": "editors",
        ".orh": "editors",
        ".svg": "svg",
        ".dxf": "dxf",
        ".obj": "obj",
    }
)


def save(design: Design, path: str | os.PathLike[str]) -> tuple[str, ...]:
    """Writes the crease pattern in the format that the suffix names. A failure leaves any old file whole.

    Returns a warning for each thing that the format can't hold.
    """
    path = Path(path)
    output = writer_for(path)(design)
    write_files({path: output.data})
    return output.warnings


def writer_for(path: Path) -> Callable[[Design], Output]:
    """Refuses a path that `save` would refuse, so that a command can ask before it starts work."""
    check_writable(path)
    suffix = path.suffix.lower()
    if suffix not in WRITERS:
        cause = f"a crease pattern can't be saved as {path.suffix}" if suffix else "the name has no suffix"
        raise InputError(f"{path}: {cause}; use {', '.join(WRITERS)}")
    module = import_module(f"{__name__}.{WRITERS[suffix]}")
    write: Callable[[Design], Output] = getattr(module, f"write_{suffix[1:]}")
    return write
