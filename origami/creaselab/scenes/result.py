"""What `run` returns."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from creaselab.render.view import View
from creaselab.scenes.cloth.cache import FOLDER, Frames
from creaselab.scenes.frames import SceneFrame, Stage
from creaselab.scenes.schema import Scene
from creaselab_mesh.arrays import Floats


@dataclass(frozen=True, eq=False)
class Result:
    """What `run` returns, in metres, newtons, joules and degrees."""

    scene: Scene = field(repr=False)
    report: Mapping[str, Any]
    """What report.json holds."""
    frames: Sequence[SceneFrame] = field(repr=False)
    """Those of cloth are on disk, and each is read when it is asked for."""
    stable_states: tuple[Floats, ...] = field(default=(), repr=False)
    """(N, 3) for each of the report's stable states."""
    modes: tuple[Floats, ...] = field(default=(), repr=False)
    """(N, 3) for each of the report's modes: the shape that was analysed, moved a little along it."""

    @property
    def converged(self) -> bool:
        """Whether every stage got to its end. If not, the report has the `reason`."""
        return bool(self.report["converged"])

    @cached_property
    def curve(self) -> dict[str, Floats]:
        """The columns of curve.csv, by name. Empty without a load path."""
        return self._columns("path")

    @cached_property
    def motion(self) -> dict[str, Floats]:
        """The columns of motion.csv, by name. Empty without steps in time."""
        return self._columns("motion")

    def _columns(self, stage: Stage) -> dict[str, Floats]:
        rows: list[Mapping[str, float]]
        if isinstance(self.frames, Frames):
            rows = list(self.frames.rows()) if stage == "motion" else []
        else:
            rows = [frame.values for frame in self.frames if frame.stage == stage]
        return {name: np.array([row[name] for row in rows]) for row in rows[:1] for name in row}

    def save(
        self,
        folder: str | os.PathLike[str],
        *,
        view: View | None = None,
        gif: bool = False,
        mp4: bool = False,
    ) -> None:
        """Writes the files of `creaselab run`, in place of those of an earlier run."""
        from creaselab.scenes.outputs import Folder

        cached, cache = self.frames if isinstance(self.frames, Frames) else None, Path(folder, FOLDER)
        in_place = cached is not None and cached.folder.resolve() == cache.resolve()
        with Folder(Path(folder), self.scene, gif, mp4, keep_cache=in_place) as output:
            if cached is not None and not in_place:
                output.add_cache(cached)
            for frame in self.frames:
                output.add(frame)
            output.finish(self, view or View())

    def _repr_png_(self) -> bytes:
        """A picture of the last frame, for Jupyter."""
        from creaselab.scenes.pictures import encode_picture

        return encode_picture(self, View())
