"""The folder of a run's results. It replaces what an earlier run wrote there, and nothing else."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np

from creaselab.formats.atomic import DRAFTS, check_writable, make_folder, write_files, writing
from creaselab.formats.films import encode_film
from creaselab.formats.output_text import obj_comment, rows
from creaselab.formats.patterns import read_bytes
from creaselab.formats.tables import encode_csv
from creaselab.render.view import View
from creaselab.scenes.cloth.cache import FOLDER, Frames, cache_files, is_cache, read_index
from creaselab.scenes.frames import UNFINISHED, SceneFrame
from creaselab.scenes.result import Result
from creaselab.scenes.schema import Scene
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError

REPORT, FILMS, ASIDE = "report.json", ("frames.gif", "frames.mp4"), "unfinished"
FILES = ("curve.csv", "curve.png", "motion.csv", "motion.png", "picture.png", *FILMS)
OBJ_FOLDERS = ("frames", "states", "modes")
CREATOR = "creaselab run"
OBJ_MARK = f"# {CREATOR}. Lengths are in metres, and vt is the place on the flat sheet.\n"


class Folder:
    """Use it with `with`. If the folder holds a finished run, the new one is written under `unfinished`, and
    takes its place only at the end."""

    def __init__(
        self, path: Path, scene: Scene, gif: bool = False, mp4: bool = False, keep_cache: bool = False
    ) -> None:
        """Refuses, before it changes anything, a folder in which it would overwrite someone else's file."""
        self.path, self._scene, self._count = path, scene, 0
        self._films = list(compress(FILMS, (gif, mp4)))
        self._names = names = [name for name in FILES if name in self._films or name not in FILMS]
        self._keep_cache, aside = keep_cache, path / ASIDE
        with writing(path):
            stale = self._stale()
            self._work = aside if holds_finished_run(path) else path
            leftovers = run_files(aside, names) if self._work == aside or read_report(aside) else []
            check_not_read(scene, stale + leftovers)
            if path.is_dir():
                check_writable(path / REPORT)
            if read_report(aside):
                remove_run(aside, leftovers)
            try:
                make_folder(self._work / "frames")
                self._begin(self._work, stale if self._work == path else [])
            except BaseException:
                self._discard()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind and issubclass(kind, Exception):
            self._discard()

    def add(self, frame: SceneFrame) -> None:
        self._write_obj("frames", self._count, encode_obj(frame, frame.positions, self._scene))
        self._count += 1

    def add_cache(self, frames: Frames) -> None:
        cache_files(self.path / FOLDER)
        frames.copy_to(self._work / FOLDER)

    def interrupt(self, result: Result) -> Path:
        """Writes what there is so far, if it can, and says where."""
        with suppress(InputError):
            self._write_results(result, None)
        return self._work

    def finish(self, result: Result, view: View | None) -> list[str]:
        """Writes all but the frames, and gives the files' names. Without a `view`, there are no pictures."""
        names = self._write_results(result, view)
        if (aside := self._work) != self.path:
            with writing(self.path):
                moves = {each: self.path / each.relative_to(aside) for each in run_files(aside, names)}
                for folder in {each.parent for each in moves.values()}:
                    make_folder(folder)
                    check_writable(folder / REPORT)
                self._begin(self.path, self._stale())
                self._work = self.path
                for source, target in moves.items():
                    source.replace(target)
                (aside / REPORT).replace(self.path / REPORT)
                remove_run(aside, [])
        return names

    def _stale(self) -> list[Path]:
        if self._keep_cache:
            cache_files(self.path / FOLDER)
        return run_files(self.path, self._names, with_cache=not self._keep_cache)

    def _begin(self, folder: Path, stale: list[Path]) -> None:
        """If the run is killed, the report says so, and tells the next one what is ours."""
        names = [name for name in FILES if name in self._names or folder / name in stale]
        write_report(folder, {"converged": False, "reason": UNFINISHED}, names)
        for each in stale:
            each.unlink()

    def _discard(self) -> None:
        if self._work != self.path:
            with suppress(OSError, InputError):
                remove_run(self._work, run_files(self._work, []))

    def _write_results(self, result: Result, view: View | None) -> list[str]:
        tables = {
            name: table for name, table in (("curve", result.curve), ("motion", result.motion)) if table
        }
        contents = {f"{name}.csv": encode_columns(table) for name, table in tables.items()}
        write_files({self._work / name: data for name, data in contents.items()})
        for folder, shapes in (("states", result.stable_states), ("modes", result.modes)):
            for number, positions in enumerate(shapes):
                self._write_obj(folder, number, encode_obj(result.frames[-1], positions, result.scene))
        pictures = {}
        if view and result.frames:
            from creaselab.scenes.pictures import encode_picture, encode_plot, run_film

            pictures = {f"{name}.png": encode_plot(result, table) for name, table in tables.items()}
            pictures["picture.png"] = encode_picture(result, view)
            for name in self._films:
                pictures[name] = encode_film(run_film(result, view), Path(name).suffix)
        write_files({self._work / name: data for name, data in pictures.items()})
        write_report(self._work, result.report, names := [*contents, *pictures])
        return names

    def _write_obj(self, folder: str, number: int, data: bytes) -> None:
        make_folder(self._work / folder)
        write_files({self._work / folder / f"{number:04}.obj": data})


def write_report(folder: Path, report: Mapping[str, Any], files: list[str]) -> None:
    entries = {"creator": CREATOR, **report, "files": files}
    lines = (f"  {json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in entries.items())
    write_files({folder / REPORT: ("{\n" + ",\n".join(lines) + "\n}\n").encode()})


def holds_finished_run(folder: Path) -> bool:
    report = read_report(folder)
    return report is not None and report.get("reason") != UNFINISHED


def run_files(folder: Path, wanted: list[str], with_cache: bool = True) -> list[Path]:
    """All that a run left, but for its report."""
    cached = []
    if with_cache and is_cache(folder / FOLDER):
        read_index(folder / FOLDER)  # Refuses the frames of a newer creaselab.
        cached = cache_files(folder / FOLDER)
    drafts = (path for name in OBJ_FOLDERS for path in (folder / name).glob(DRAFTS))
    return [*stale_files(folder, wanted), *drafts, *cached]


def remove_run(folder: Path, files: list[Path]) -> None:
    for path in (*files, *folder.glob(DRAFTS), folder / REPORT):
        path.unlink(missing_ok=True)
    for path in (*(folder / name for name in (*OBJ_FOLDERS, FOLDER)), folder):
        with suppress(OSError):  # It is not there, or holds someone else's files.
            path.rmdir()


def stale_files(folder: Path, wanted: list[str]) -> list[Path]:
    """What an earlier run left. Its report lists its files, and each OBJ begins with a mark."""
    for path in (folder, *(folder / name for name in OBJ_FOLDERS)):
        if path.exists() and not path.is_dir():
            raise InputError(f"{path}: this is a file, and a folder is needed for the results")
    listed = report["files"] if (report := read_report(folder)) else None
    stale = [folder / name for name in FILES if name in (listed or ()) and (folder / name).is_file()]
    numbered = [
        path
        for name in OBJ_FOLDERS
        for path in sorted((folder / name).glob("*.obj"))
        if re.fullmatch(r"\d{4,}", path.stem)
    ]
    stale += filter(is_marked, numbered)
    names = wanted if listed is not None else [REPORT, *wanted]
    for path in sorted({*numbered, *(folder / name for name in names)} - set(stale)):
        if path.exists():
            raise InputError(
                f"{path}: this is no result of an earlier run; move it, or choose another folder"
            )
    return stale


def check_not_read(scene: Scene, stale: list[Path]) -> None:
    """A frame may be the body or an obstacle of the next run."""
    doomed = {path.resolve() for path in stale}

    def checked(value: Any) -> Any:
        if isinstance(value, Path) and value.resolve() in doomed:
            raise InputError(
                f"{value}: the scene reads this, and the results would replace it; choose another folder"
            )
        return value

    scene._mapped(checked)


def read_report(folder: Path) -> dict[str, Any] | None:
    """None unless it is ours."""
    try:
        entries = json.loads(read_bytes(folder / REPORT))
        return {**entries, "files": list(entries["files"])} if entries["creator"] == CREATOR else None
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def is_marked(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.readline(2 * len(OBJ_MARK)).strip() == OBJ_MARK.strip().encode()


def encode_obj(frame: SceneFrame, positions: Floats, scene: Scene) -> bytes:
    """One `vt` for each vertex, and a group for each body."""
    parts = [OBJ_MARK, rows("v %r %r %r\n", positions), rows("vt %r %r\n", frame.flat)]
    for number, body in enumerate(scene.bodies):
        name = "_".join(obj_comment(body.name).split()) or f"body_{number}"
        corners = np.repeat(frame.triangles[frame.bodies == number] + 1, 2, axis=1)
        parts += [f"g {name}\n", rows("f %d/%d %d/%d %d/%d\n", corners)]
    return "".join(parts).encode()


def encode_columns(table: Mapping[str, Floats]) -> bytes:
    return encode_csv([list(table), *zip(*(column.tolist() for column in table.values()), strict=True)])
