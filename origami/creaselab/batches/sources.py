"""What a batch is made from: files, folders, designs, scenes or a generator."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from creaselab.batches.values import readable
from creaselab.design import Design
from creaselab.formats.patterns import FORMATS
from creaselab.scenes.files import scene_of
from creaselab.scenes.keys import under
from creaselab.scenes.schema import Scene
from creaselab_mesh.errors import InputError
from creaselab_mesh.generators.kinds import kind_named
from creaselab_mesh.generators.parameters import Kind

Given = Design | Scene | str | os.PathLike[str]
SCENE_SUFFIX = ".toml"
SUFFIXES = (*(suffix for row in FORMATS for suffix in row.suffixes), SCENE_SUFFIX)


@dataclass(frozen=True)
class Source:
    name: str
    """A file's is its path, from the folder if only one was given."""
    content: Path | Design | Kind | Scene | InputError
    """A scene is run, and the rest is folded. An error is why a scene could not be read."""

    @property
    def is_scene(self) -> bool:
        return isinstance(self.content, Scene | InputError)


def sources_of(
    given: Given | Iterable[Given], generate: str | None, run: bool, avoided: Path | None
) -> tuple[list[Source], list[Path]]:
    """Also gives the files in folders that are of no known kind. The folder `avoided` is not looked into."""
    entries = [given] if isinstance(given, Design | Scene | str | os.PathLike) else list(given)
    if generate is not None:
        if entries or run:
            raise InputError("a generator's patterns are folded alone; name no file, and run nothing with it")
        with under("generate"):
            kind = kind_named(generate)
        return [Source(kind.name, kind)], []
    if not entries:
        raise InputError("name a folder, patterns or scenes, or a kind of pattern to generate")
    sources, skipped, seen = [], [], set()
    for number, entry in enumerate(entries, 1):
        if isinstance(entry, Design | Scene):
            content = scene_of(entry) if run and isinstance(entry, Design) else entry
            name = f"{'scene' if isinstance(content, Scene) else 'design'} {number}"
            sources.append(Source(name, content))
            continue
        if not isinstance(entry, str | os.PathLike):
            raise InputError(f"expected a file, a folder, a Design or a Scene, not {entry!r:.60}")
        paths, is_folder = [top := Path(entry)], os.path.isdir(top)  # noqa: PTH112 (it never raises)
        if is_folder:
            inside = list(files_in(top, avoided))
            paths = [path for path in inside if path.suffix.lower() in SUFFIXES]
            skipped += [path for path in inside if path.suffix.lower() not in SUFFIXES]
            if not paths:
                raise InputError(f"{top}: this folder has no pattern or scene: {', '.join(SUFFIXES)}")
        elif not os.path.lexists(top):
            raise InputError(f"{top}: there is no such file or folder")
        for path in paths:
            if path.absolute() not in seen:
                seen.add(path.absolute())
                named = path.relative_to(top) if is_folder and len(entries) == 1 else path
                is_scene = run or path.suffix.lower() == SCENE_SUFFIX
                sources.append(Source(readable(named.as_posix()), scene_in(path) if is_scene else path))
    return sources, skipped


def files_in(folder: Path, avoided: Path | None) -> Iterator[Path]:
    """At any depth, in order of name, without hidden files. Links to folders could lead round in a ring."""
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
        for path in paths:
            if path.is_symlink() or not path.is_dir():
                yield path
            elif path.resolve() != avoided:
                yield from files_in(path, avoided)
    except OSError as error:
        raise InputError(f"{folder}: can't be read: {error.strerror or error}") from None


def scene_in(path: Path) -> Scene | InputError:
    try:
        check_ordinary(path, f"{path}: ")
        return Scene.load(path)
    except InputError as error:
        return error


def check_ordinary(path: Path, prefix: str = "") -> None:
    """A pipe could be read only once, or keep the whole batch waiting."""
    if os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113 (they never raise)
        raise InputError(f"{prefix}this is not an ordinary file")
