"""Saves crease patterns, in whichever format."""

from __future__ import annotations

import os
from importlib import import_module
from pathlib import Path
from types import MappingProxyType
from typing import Any

from creaselab.design import Design
from creaselab.formats.atomic import check_writable, write_files
from creaselab.formats.patterns import as_design
from creaselab.formats.readers.limits import MAX_FILE_BYTES
from creaselab.formats.writers.cutter import Cutter
from creaselab.formats.writers.output import Output
from creaselab_mesh.errors import InputError

# Each suffix's module in this package. It has `write_SUFFIX(design) -> Output`, and for a cutter's formats
# `write_SUFFIX_job(job) -> bytes`. Only the one that is needed is imported, since some load large libraries.
WRITERS = MappingProxyType(
    {
        ".fold": "fold",
        ".cp": "editors",
        ".opx": "editors",
        ".ori": "editors",
        ".orh": "editors",
        ".svg": "svg",
        ".dxf": "dxf",
        ".pdf": "pdf",
        ".png": "png",
        ".obj": "obj",
    }
)
CUTTER_SUFFIXES = (".svg", ".dxf", ".pdf")


def save(
    design: Design | str | os.PathLike[str],
    path: str | os.PathLike[str],
    *,
    cutter: Cutter | None = None,
    back_file: str | os.PathLike[str] | None = None,
) -> tuple[str, ...]:
    """Writes the crease pattern in the format that the suffix names. A failure leaves any old file whole.

    With a `cutter`, the file is a job for that machine, and `back_file` is a second one, mirrored, that
    scores the valleys from behind. Returns a warning for each thing that the file can't hold.
    """
    design = as_design(design, "save")
    paths = [Path(name) for name in (path, back_file) if name is not None]
    check_outputs(paths, cutter)
    try:
        contents, warnings = _encode(design, paths, cutter)
    except InputError as error:
        raise InputError(f"{paths[0]}: {error}") from None
    write_files(dict(zip(paths, contents, strict=True)))
    too_large = f"The file is over {MAX_FILE_BYTES // 2**20} MiB, which is more than creaselab reads."
    return (*warnings, too_large) if len(contents[0]) > MAX_FILE_BYTES else warnings


def check_outputs(paths: list[Path], cutter: Cutter | None) -> None:
    """Refuses what `save` would for a file and its back, so that a command can ask before it works."""
    if cutter is not None and not isinstance(cutter, Cutter):
        raise InputError(f"cutter: must be a Cutter, such as Cutter('laser'), not {cutter!r}")
    what, suffixes = ("a cutter's job", CUTTER_SUFFIXES) if cutter else ("a crease pattern", tuple(WRITERS))
    for path in paths:
        check_writable(path)
        if path.suffix.lower() not in suffixes:
            cause = f"{what} can't be saved as {path.suffix}" if path.suffix else "the name has no suffix"
            raise InputError(f"{path}: {cause}; use {', '.join(suffixes)}")
    for back in paths[1:]:
        if cutter is None:
            raise InputError(f"{back}: a file for the back needs a cutter, laser or blade")
        if cutter.perforate:
            raise InputError(f"{back}: a perforation goes through, so it needs no file for the back")
        if back.resolve() == paths[0].resolve():
            raise InputError(f"{back}: the front and the back need a file each")


def _encode(design: Design, paths: list[Path], cutter: Cutter | None) -> tuple[list[bytes], tuple[str, ...]]:
    if cutter is None:
        output: Output = _writer(paths[0], "write_{}")(design._written_to(paths[0]))
        return [output.data], output.warnings
    from creaselab.formats.writers.job import plan_jobs

    jobs, warnings = plan_jobs(design, cutter, both_sides=len(paths) > 1)
    return [_writer(path, "write_{}_job")(job) for path, job in zip(paths, jobs, strict=True)], warnings


def _writer(path: Path, name: str) -> Any:
    suffix = path.suffix.lower()
    return getattr(import_module(f"{__name__}.{WRITERS[suffix]}"), name.format(suffix[1:]))
