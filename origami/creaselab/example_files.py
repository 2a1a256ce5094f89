"""The examples that come with creaselab."""

from __future__ import annotations

from pathlib import Path

from creaselab.formats.atomic import make_folder, write_files
from creaselab_mesh.errors import InputError

NOT_AN_EXAMPLE = "rebuild.py"


def example_files() -> list[Path]:
    """Those that were installed with the package, or else those of the clone that it is in."""
    package = Path(__file__).parent
    folder = package / "examples" if (package / "examples").is_dir() else package.parents[1] / "examples"
    return sorted(path for path in folder.glob("[!.]*") if path.is_file() and path.name != NOT_AN_EXAMPLE)


def example(name: str) -> Path:
    """The path of an example that comes with creaselab, such as "crane.fold" or "drape.toml"."""
    files = {path.name: path for path in example_files()}
    if name not in files:
        raise InputError(f"there is no example {name!r:.60}; there are {', '.join(files)}")
    return files[name]


def copy_examples(folder: Path) -> list[Path]:
    """Replaces no file. Gives those that were there already, and differ."""
    contents = {folder / path.name: path.read_bytes() for path in example_files()}
    make_folder(folder)
    there = [path for path in contents if path.exists()]
    write_files({path: data for path, data in contents.items() if path not in there})
    return [path for path in there if not path.is_file() or path.read_bytes() != contents[path]]
