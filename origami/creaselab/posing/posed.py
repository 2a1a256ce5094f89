"""A rigged mesh in a pose, and its whole animation."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from types import MappingProxyType

import numpy as np

from creaselab.backends import Backend, Outcome, run_on
from creaselab.formats.atomic import check_writable, write_files
from creaselab.formats.figures.gltf import corrected_asset
from creaselab.formats.figures.obj import encode_figure_obj
from creaselab.formats.figures.pictures import encode_figure_png, figure_film
from creaselab.formats.films import FILM_SUFFIXES, encode_film
from creaselab.formats.gltf import glb_of, gltf_of
from creaselab.formats.readers.gltf.figure import Figure
from creaselab.formats.readers.gltf.nodes import Animation
from creaselab.limits import check_frames
from creaselab.render.view import View
from creaselab_kernels.device import Device
from creaselab_lattice.skin.settings import Settings
from creaselab_lattice.skin.skeleton import Skeleton
from creaselab_lattice.skin.skin import Pose
from creaselab_lattice.skin.solver import SkinSolver
from creaselab_lattice.skin.surface import Surface, welded
from creaselab_mesh.arrays import Floats, FrozenArrays, Ints
from creaselab_mesh.errors import InputError

FRAME_RATE, MOST_DEFAULT_FRAMES = 25, 300
SAME_TIME = 1e-4
"""Of the animation's length."""
LEAST_VOLUME = 1e-6
"""Of the cube on the model's size. A mesh with less is a sheet."""


@dataclass(frozen=True, eq=False)
class Player:
    """Every pose starts from plain skinning, so that none depends on the one before and a loop closes."""

    figure: Figure
    animation: Animation | None
    settings: Settings
    iterations: int
    """None at all is plain skinning."""
    backend: Backend
    frame_count: int | None
    progress: Callable[[float], None] | None
    turns: Floats | None = None
    """(B, 3) made by hand, on top of the animation; see `Skeleton`."""

    def pose_at(self, time: float) -> Pose:
        pose = self.figure.pose_at(self.animation, time)
        return pose if self.turns is None else Skeleton.of(self.figure.skin).posed(self.turns, pose)

    def posed_at(self, time: float) -> Posed:
        (positions,), backend, note = self.shapes_at([time], None)
        return Posed(positions, time, backend, note, self)

    def shapes_at(
        self, times: Sequence[float], progress: Callable[[float], None] | None
    ) -> Outcome[list[Floats]]:
        figure = self.figure
        check_frames(len(times), len(figure.skin.points))
        if not self.iterations:
            return Outcome([figure.skin.skinned(self.pose_at(time)) for time in times], "cpu")

        def work(device: Device) -> list[Floats]:
            solver, shapes = SkinSolver(device, figure.skin, self.settings, figure.marks), []
            for time in times:
                solver.set_pose(self.pose_at(time), afresh=True)
                solver.advance(self.iterations)
                shapes.append(solver.positions())
                if progress:
                    progress(len(shapes) / len(times))
            return shapes

        return run_on(self.backend, "dynamic", len(figure.skin.points), work)

    @cached_property
    def times(self) -> Floats:
        """Evenly spaced. By default the animation's own keys are added, unless they are more."""
        if not self.animation or not (duration := self.animation.duration):
            return np.zeros(1)
        count = self.frame_count or min(math.ceil(round(FRAME_RATE * duration, 3)) + 1, MOST_DEFAULT_FRAMES)
        even, keys = np.linspace(0, duration, count), self.animation.key_times.clip(0)
        if self.frame_count or len(keys) > count:
            return even
        apart = abs(even[:, None] - keys).min(axis=1) > SAME_TIME * duration
        return np.union1d(even[apart], keys)


@dataclass(frozen=True, eq=False)
class Posed(FrozenArrays):
    """What `pose` returns for a rigged mesh. Places are in the file's world space and unit, with y up."""

    positions: Floats = field(repr=False)
    """(N, 3) at `time`, in the file's order of vertices."""
    time: float
    """s"""
    backend: str
    backend_note: str
    _player: Player = field(repr=False)

    @property
    def triangles(self) -> Ints:
        """(T, 3) indices into `positions`."""
        return self._player.figure.skin.triangles

    @property
    def bones(self) -> tuple[str, ...]:
        """Their names."""
        return self._player.figure.bone_names

    @property
    def notes(self) -> tuple[str, ...]:
        """What was mended on reading."""
        return self._player.figure.notes

    @property
    def times(self) -> Floats:
        """s, of the `frames`."""
        return self._player.times.copy()

    @cached_property
    def frames(self) -> tuple[Floats, ...]:
        """The whole animation's (N, 3) positions, which are solved for on first use."""
        return tuple(self._player.shapes_at(self.times.tolist(), self._player.progress).result)

    def save(self, *paths: str | os.PathLike[str], view: View | None = None) -> None:
        """Writes the pose as .obj or .png, or the animation as .glb, .gltf, .gif or .mp4; all or none."""
        writers = {Path(path): posed_writer_for(Path(path)) for path in paths}
        try:
            contents = {path: write(self, view or View()) for path, write in writers.items()}
        except InputError as error:
            source = str(self._player.figure.path)
            raise InputError(f"{source}: {str(error).removeprefix(source + ': ')}") from None
        write_files(contents)

    def _repr_png_(self) -> bytes:
        """A picture, for Jupyter."""
        return POSED_WRITERS[".png"](self, View())


def volume_shares(posed: Posed) -> tuple[float, float] | None:
    """The volume with springs and without, over the bind pose's at the bones' scale. A sheet has none."""
    figure = posed._player.figure
    pose, (skin, _, sources) = posed._player.pose_at(posed.time), welded(figure.skin)
    surface, growths = Surface(skin.points, skin.triangles), skin.blended(np.linalg.det(pose.polar[0]))
    bind, *volumes = (
        abs(surface.volumes(points[sources] - points[0])).sum()
        for points in (figure.skin.points, posed.positions, figure.skin.skinned(pose))
    )
    whole = bind * np.average(abs(growths), weights=surface.areas)
    return (volumes[0] / whole, volumes[1] / whole) if whole and bind > LEAST_VOLUME * skin.size**3 else None


def _asset(posed: Posed) -> tuple[dict[str, object], bytearray]:
    return corrected_asset(posed._player.figure, posed._player.animation, posed.times, posed.frames)


def _film(suffix: str, posed: Posed, view: View) -> bytes:
    player = posed._player
    return encode_film(figure_film(player.figure, posed.times, posed.frames, view), suffix, player.progress)


POSED_WRITERS: MappingProxyType[str, Callable[[Posed, View], bytes]] = MappingProxyType(
    {
        ".obj": lambda posed, _: encode_figure_obj(posed._player.figure, posed.positions),
        ".png": lambda posed, view: encode_figure_png(posed._player.figure, posed.positions, view),
        ".glb": lambda posed, _: glb_of(*_asset(posed)),
        ".gltf": lambda posed, _: gltf_of(*_asset(posed)),
        **{suffix: partial(_film, suffix) for suffix in FILM_SUFFIXES},
    }
)


def posed_writer_for(path: Path) -> Callable[[Posed, View], bytes]:
    check_writable(path)
    if path.suffix.lower() not in POSED_WRITERS:
        cause = f"a rigged mesh can't be saved as {path.suffix}" if path.suffix else "the name has no suffix"
        raise InputError(f"{path}: {cause}; use {', '.join(POSED_WRITERS)}")
    return POSED_WRITERS[path.suffix.lower()]
