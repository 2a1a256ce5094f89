"""Builds the wheel and the sdist into a folder. Each must hold the files that it should, and no others."""

import re
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

from scikit_build_core.build import build_sdist, build_wheel

FOLDERS = ("benchmarks", "cuda_src", "docs", "examples", "gui", "lattice", "mesh_editor", "origami", "tests")
FILES = ("LICENSE", "README.md", "pyproject.toml", "run")
CACHES = {"__pycache__", ".hypothesis"}


def check(name: str, found: set[str], wanted: set[str]) -> None:
    if found != wanted:
        sys.exit(f"{name} lacks {sorted(wanted - found)}, and should not hold {sorted(found - wanted)}")
    print(f"{name}: {len(found)} files")


def in_wheel(sources: set[str]) -> set[str]:
    settings = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["tool"]["scikit-build"]
    packages = tuple(f"{folder}/" for folder in settings["wheel"]["packages"])
    code = {name.partition("/")[2] for name in sources if name.startswith(packages)}
    examples = {f"creaselab/{name}" for name in sources if name.startswith("examples/")}
    extensions = {name.replace(".pyi", ".so") for name in code if name.endswith(".pyi")}
    return code | extensions | (examples - {"creaselab/examples/rebuild.py"})


folder = Path(sys.argv[1])
paths = [*map(Path, FILES), *(path for top in FOLDERS for path in Path(top).rglob("*"))]
sources = {path.as_posix() for path in paths if path.is_file() and not CACHES & set(path.parts)}
settings = {"build-dir": ".venv/build", "logging.level": "ERROR"}

with zipfile.ZipFile(folder / (name := build_wheel(str(folder), dict(settings)))) as wheel:
    names = {re.sub(r"\.[^./]+\.so$", ".so", each) for each in wheel.namelist() if ".dist-info/" not in each}
check(name, {each for each in names if not each.endswith("/")}, in_wheel(sources))

with tarfile.open(folder / (name := build_sdist(str(folder), dict(settings)))) as sdist:
    names = {each.name.partition("/")[2] for each in sdist if each.isfile()}
check(name, names, {"PKG-INFO", *sources})
