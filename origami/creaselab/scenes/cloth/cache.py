"""The frames of a run of cloth on disk. Each file stands alone, and holds all that the next frame needs.

`index.json` has the format's version, the scene and its fingerprint. `obstacles.npz` has the obstacles,
and `0000.npz` onward the frames. A file appears only when it is whole.
"""

from __future__ import annotations

import io
import json
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, overload

import numpy as np

from creaselab.formats.atomic import DRAFTS, make_folder, write_files, writing
from creaselab.formats.patterns import read_bytes
from creaselab.formats.versions import CACHE, NewerFormatError
from creaselab.scenes.files import as_data
from creaselab.scenes.frames import SceneFrame, SceneObstacle
from creaselab.scenes.schema import Scene
from creaselab_lattice.cloth.model import Cloth, Moment
from creaselab_lattice.remesh.sheet import AdaptiveSheet
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError

FOLDER, INDEX, OBSTACLES = "cache", "index.json", "obstacles.npz"
CREATOR = "creaselab frame cache"
CHANGED = "the scene or one of its files has changed"
MESH = (
    "points",
    "triangles",
    "edges",
    "edge_triangles",
    "assignments",
    "angles",
    "pattern_edges",
    "pattern_faces",
)
SHEET = ("positions", "velocities", "kept", "pin_weights", "turns", "marks", "stitches", "seams")
"""These are named one by one, so that the format changes only on purpose."""
_OURS = re.compile(r"\d{4,}\.npz|obstacles\.npz|\.creaselab-[0-9a-f]+\.tmp")

Arrays = Mapping[str, Any]


def read_index(folder: Path) -> dict[str, Any] | None:
    """None unless it is ours, and whole. That of a newer creaselab is refused."""
    try:
        index = json.loads(read_bytes(folder / INDEX))
        return CACHE.upgraded(index) if index["creator"] == CREATOR else None
    except NewerFormatError as error:
        raise NewerFormatError(f"{folder / INDEX}: {error}") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def own_files(folder: Path) -> list[Path]:
    """By their names alone."""
    return sorted(path for path in folder.glob("*") if _OURS.fullmatch(path.name))


def first_fingerprint(folder: Path) -> str | None:
    """That of the first whole frame."""
    for path in own_files(folder):
        with suppress(InputError):
            return str(read_arrays(path, ("fingerprint", "face_bodies"))["fingerprint"])
    return None


def is_cache(folder: Path) -> bool:
    """By its index, however damaged past its first words, or else by a frame."""
    with suppress(InputError):
        if CREATOR.encode() in read_bytes(folder / INDEX):
            return True
    return first_fingerprint(folder) is not None


def cache_files(folder: Path) -> list[Path]:
    """What an earlier run left, with the index last. Refuses a folder that someone else uses."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file, and a folder is needed for the frames")
    found = [*own_files(folder), *[folder / INDEX] * (folder / INDEX).exists()]
    for path in () if is_cache(folder) else found:
        if not path.match(DRAFTS):
            raise InputError(
                f"{path}: this is no result of an earlier run; move it, or choose another folder"
            )
    return found


class Frames(Sequence[SceneFrame]):
    """Reads a frame when it is asked for, and keeps none."""

    def __init__(self, folder: Path, count: int, owner: object = None) -> None:
        """`owner` is kept alive, as a temporary folder must be."""
        self.folder, self._count, self._owner = folder, count, owner
        self._fingerprint = (read_index(folder) or {}).get("fingerprint")

    @staticmethod
    def found(folder: Path, most: int) -> Frames:
        """Up to the last that is there, so that a missing frame hides none after it."""
        return Frames(folder, max((n + 1 for n in range(most) if frame_path(folder, n).is_file()), default=0))

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> SceneFrame: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[SceneFrame]: ...
    def __getitem__(self, index: int | slice) -> SceneFrame | Sequence[SceneFrame]:
        if not isinstance(index, slice) and not -self._count <= index < self._count:
            raise IndexError(f"there is no frame {index}; the run has {self._count}")
        chosen = range(self._count)[index]
        return self.shown(self.arrays(chosen)) if isinstance(chosen, int) else [self[each] for each in chosen]

    def arrays(self, number: int, *names: str) -> Arrays:
        path = frame_path(self.folder, number)
        arrays = read_arrays(path, (*names, "fingerprint") if names else ("fingerprint", *FRAME))
        if arrays["fingerprint"] != self._fingerprint:
            raise InputError(f"{path}: this frame is of another scene; the folder was used for a new run")
        return arrays

    def rows(self) -> Iterator[dict[str, float]]:
        return (json.loads(str(self.arrays(number, "values")["values"])) for number in range(self._count))

    def shown(self, arrays: Arrays) -> SceneFrame:
        mesh = mesh_of(arrays)
        mesh = replace(mesh, pattern_faces=arrays["face_bodies"][mesh.pattern_faces])
        poses = zip(self._obstacles, arrays["rotations"], arrays["shifts"], strict=True)
        obstacles = tuple(
            replace(each, positions=each.positions @ rotation.T + shift) for each, rotation, shift in poses
        )
        values, sizing = json.loads(str(arrays["values"])), arrays["sizing"]
        return SceneFrame(
            "motion", arrays["positions"], values, mesh, sizing if len(sizing) else None, obstacles
        )

    @cached_property
    def _obstacles(self) -> list[SceneObstacle]:
        arrays = read_arrays(self.folder / OBSTACLES)
        return [
            SceneObstacle(str(name), str(kind), arrays[f"points_{number}"], arrays[f"triangles_{number}"])
            for number, (name, kind) in enumerate(arrays["labels"])
        ]

    def copy_to(self, folder: Path) -> None:
        cache_files(folder)
        make_folder(folder)
        for name in (INDEX, OBSTACLES, *(frame_path(folder, number).name for number in range(self._count))):
            write_files({folder / name: read_bytes(self.folder / name)})


FRAME = (*MESH, *SHEET, "homes", "pins", "time", "values", "sizing", "face_bodies", "rotations", "shifts")


class Cache:
    """Writes frames. It keeps those of an earlier run only if the scene is the same."""

    def __init__(self, folder: Path, scene: Scene, cloth: Cloth, mark: str, restart: bool) -> None:
        assert scene.motion
        self.folder, self._cloth, self._fingerprint = folder, cloth, mark
        with writing(folder):
            stale = [path for path in cache_files(folder) if path.name not in (INDEX, OBSTACLES)]
        # The frames know their scene themselves, so a damaged index costs nothing.
        before = None if restart else first_fingerprint(folder)
        self.note = CHANGED if before not in (None, mark) else ""
        if before == mark:
            wanted = {frame_path(folder, number) for number in range(scene.motion.frames + 1)}
            stale = [path for path in stale if path not in wanted]
        index = {"creator": CREATOR, CACHE.key: CACHE.version, "fingerprint": mark, "scene": as_data(scene)}
        labels = [
            (each.name, given.kind) for each, given in zip(cloth.colliders, scene.obstacles, strict=True)
        ]
        meshes: dict[str, Any] = {"labels": np.array(labels, str)}
        for number, collider in enumerate(cloth.colliders):
            meshes |= {
                f"points_{number}": collider.form.points,
                f"triangles_{number}": collider.form.triangles,
            }
        make_folder(folder)
        write_files({folder / INDEX: json.dumps(index).encode(), folder / OBSTACLES: encode(meshes)})
        with writing(folder):
            for path in stale:
                path.unlink()

    def add(self, number: int, moment: Moment, sizing: Floats | None, values: Mapping[str, float]) -> Arrays:
        sheet, poses = moment.sheet, [each.track.at(moment.time) for each in self._cloth.colliders]
        arrays = {
            "fingerprint": self._fingerprint,
            **{name: getattr(sheet.mesh, name) for name in MESH},
            **{name: getattr(sheet, name) for name in SHEET},
            "homes": moment.homes,
            "pins": moment.pins,
            "time": moment.time,
            "values": json.dumps(values),
            "sizing": np.empty((0, 2)) if sizing is None else sizing,
            "face_bodies": self._cloth.face_bodies,
            "rotations": np.array([pose.rotation for pose in poses]),
            "shifts": np.array([pose.shift for pose in poses]),
        }
        write_files({frame_path(self.folder, number): encode(arrays)})
        return arrays


def frame_path(folder: Path, number: int) -> Path:
    return folder / f"{number:04}.npz"


def mesh_of(arrays: Arrays) -> Triangulation:
    return Triangulation(**{name: arrays[name] for name in MESH}, origin=np.zeros(2), scale=1.0)


def moment_of(arrays: Arrays) -> Moment:
    sheet = AdaptiveSheet(mesh_of(arrays), **{name: arrays[name] for name in SHEET})
    return Moment(sheet, arrays["homes"], arrays["pins"], float(arrays["time"]))


def encode(arrays: Arrays) -> bytes:
    output = io.BytesIO()
    np.savez(output, **arrays)
    return output.getvalue()


def read_arrays(path: Path, names: Sequence[str] = ()) -> Arrays:
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as file:
            # Frames are never compressed, so none can take more memory than it has bytes.
            if any(each.compress_type != zipfile.ZIP_STORED for each in file.zip.infolist()):
                raise ValueError
            return {name: file[name] for name in names or file.files}
    except Exception:  # NumPy and zipfile report damage by whatever fails first.
        raise InputError(f"{path}: this file is missing or damaged; run the scene again to mend it") from None
