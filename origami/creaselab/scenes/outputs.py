"""The folder of a run's results. It replaces what an earlier run wrote there, and nothing else."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Mapping
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from creaselab.formats.atomic import write_files
from creaselab.formats.films import encode_film
from creaselab.formats.output_text import obj_comment, rows
from creaselab.render.view import View
from creaselab.scenes.cloth.cache import FOLDER, cache_files, read_index
from creaselab.scenes.frames import SceneFrame
from creaselab.scenes.result import Result
from creaselab.scenes.schema import Scene
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError

REPORT, FILMS = "report.json", ("frames.gif", "frames.mp4")
FILES = ("curve.csv", "curve.png", "motion.csv", "motion.png", "picture.png", *FILMS)
OBJ_FOLDERS = ("frames", "states", "modes")
CREATOR = "creaselab run"
OBJ_MARK = f"# {CREATOR}. Lengths are in metres, and vt is the place on the flat sheet.\n"


class Folder:
    def __init__(
        self, path: Path, scene: Scene, gif: bool = False, mp4: bool = False, keep_cache: bool = False
    ) -> None:
        """Refuses, before it changes anything, a folder in which it would overwrite someone else's file."""
        self.path, self._scene, self._count = path, scene, 0
        self._films = list(compress(FILMS, (gif, mp4)))
        names = [name for name in FILES if name in self._films or name not in FILMS]
        try:
            stale = stale_files(path, names) + list(path.glob("frames/.creaselab-*.tmp"))
            if keep_cache or read_index(path / FOLDER):
                stale += cache_files(path / FOLDER) * (not keep_cache)
            check_not_read(scene, stale)
            (path / "frames").mkdir(parents=True, exist_ok=True)
            for each in stale:
                each.unlink()
        except OSError as error:
            raise InputError(
                f"{error.filename or path}: can't be written: {error.strerror or error}"
            ) from None
        # If the run is killed, this says so, and tells the next one what is ours.
        self._write_report({"converged": False, "reason": "the run has not finished"}, names)

    def add(self, frame: SceneFrame) -> None:
        self._write_obj("frames", self._count, encode_obj(frame, frame.positions, self._scene))
        self._count += 1

    def finish(self, result: Result, view: View | None) -> list[str]:
        """Writes all but the frames, and gives the files' names. Without a `view`, there are no pictures."""
        tables = {
            name: table for name, table in (("curve", result.curve), ("motion", result.motion)) if table
        }
        contents = {f"{name}.csv": encode_csv(table) for name, table in tables.items()}
        write_files({self.path / name: data for name, data in contents.items()})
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
        write_files({self.path / name: data for name, data in pictures.items()})
        self._write_report(result.report, names := [*contents, *pictures])
        return names

    def _write_obj(self, folder: str, number: int, data: bytes) -> None:
        (self.path / folder).mkdir(exist_ok=True)
        write_files({self.path / folder / f"{number:04}.obj": data})

    def _write_report(self, report: Mapping[str, Any], files: list[str]) -> None:
        entries = {"creator": CREATOR, **report, "files": files}
        lines = (
            f"  {json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in entries.items()
        )
        write_files({self.path / REPORT: ("{\n" + ",\n".join(lines) + "\n}\n").encode()})


def stale_files(folder: Path, wanted: list[str]) -> list[Path]:
    """What an earlier run left. Its report lists its files, and each OBJ begins with a mark."""
    for path in (folder, *(folder / name for name in OBJ_FOLDERS)):
        if path.exists() and not path.is_dir():
            raise InputError(f"{path}: this is a file, and a folder is needed for the results")
    listed = listed_files(folder / REPORT)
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

    scene.mapped(checked)


def listed_files(report: Path) -> list[Any] | None:
    """None unless the report is ours."""
    try:
        entries = json.loads(report.read_bytes())
        return list(entries["files"]) if entries["creator"] == CREATOR else None
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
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


def encode_csv(table: Mapping[str, Floats]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(table)
    writer.writerows(zip(*(column.tolist() for column in table.values()), strict=True))
    return text.getvalue().encode()
