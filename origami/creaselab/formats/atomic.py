"""Writes that never leave half a file."""

from __future__ import annotations

import os
import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path

from creaselab_mesh.errors import InputError


def check_writable(path: Path) -> None:
    """Refuses, before any work is done, a path that can't become a file."""
    try:
        is_folder = path.is_dir()
    except OSError as error:
        raise InputError(f"{path}: can't be written: {error.strerror or error}") from error
    if is_folder:
        raise InputError(f"{path}: can't be written: it is a folder")
    folder = path.resolve().parent
    if not folder.is_dir():
        raise InputError(f"{path}: can't be written: the folder {path.parent} does not exist")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise InputError(f"{path}: can't be written: permission denied")


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Replaces no file until all the new contents are whole on the disk."""
    drafts: dict[Path, Path] = {}
    try:
        for path, data in contents.items():
            check_writable(path)
            drafts[path] = path.resolve().with_name(f".creaselab-{uuid.uuid4().hex}.tmp")
            with drafts[path].open("xb") as draft:
                draft.write(data)
                draft.flush()
                os.fsync(draft.fileno())
            if path.exists():
                shutil.copymode(path, drafts[path])
        for path, draft_path in drafts.items():
            draft_path.replace(path.resolve())
    except OSError as error:
        raise InputError(f"{path}: can't be written: {error.strerror or error}") from error
    finally:
        for draft_path in drafts.values():
            draft_path.unlink(missing_ok=True)
