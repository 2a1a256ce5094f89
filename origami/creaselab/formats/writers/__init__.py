"""Saves crease patterns, in whichever format."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

from creaselab.design import Design
from creaselab.formats.atomic import check_writable, write_files
from creaselab.formats.fold import write_fold
from creaselab_mesh.errors import InputError

WRITERS = {".fold": write_fold}


def save(design: Design, path: str | os.PathLike[str]) -> None:
    """Writes the crease pattern in the format that the suffix names. A failure leaves any old file whole."""
    path = Path(path)
    write_files({path: writer_for(path)(design)})


def writer_for(path: Path) -> Callable[[Design], bytes]:
    """Refuses a path that `save` would refuse, so that a command can ask before it starts work."""
    check_writable(path)
    if path.suffix.lower() not in WRITERS:
        cause = (
            f"a crease pattern can't be saved as {path.suffix}" if path.suffix else "the name has no suffix"
        )
        raise InputError(f"{path}: {cause}; use {', '.join(WRITERS)}")
    return WRITERS[path.suffix.lower()]
