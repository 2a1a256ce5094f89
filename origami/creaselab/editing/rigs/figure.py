"""A rigged mesh in the editor: its animations, and turns and settings made by hand on top of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from creaselab.editing.exporting import Export, Progress
from creaselab.editing.fold_summary import Summary
from creaselab.editing.rigs.live import FigureFrame, FigureRequest, LiveFigure
from creaselab.editing.rigs.rigging import MeshBone, Rigging, Sight
from creaselab.editing.wording import sentence
from creaselab.formats.figures.pictures import Z_UP, figure_orientation
from creaselab.formats.readers.gltf.figure import Figure
from creaselab.formats.readers.gltf.nodes import Animation
from creaselab.posing.posed import Player, posed_writer_for, volume_shares
from creaselab.posing.posing import DEFAULT_ITERATIONS
from creaselab.render.camera import angles_of
from creaselab.render.view import View
from creaselab_lattice.skin.settings import RestAngle, Settings
from creaselab_lattice.skin.skeleton import Skeleton
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError
from creaselab_mesh.wording import counted


@dataclass(frozen=True)
class Handiwork:
    """All that the user has set, which is what undo restores."""

    bones: tuple[MeshBone, ...]
    rest_angle: RestAngle = "bind"


class FigureRigging(Rigging):
    """The file itself is never changed: the work leaves by export."""

    def __init__(self, figure: Figure, wake: Callable[[], None]) -> None:
        super().__init__(wake)
        self.figure, self.animation, self.time, self.playing = figure, figure.animation(None), 0.0, False
        uses = Counter(figure.bone_names)
        names = (f"{name} ({n})" if uses[name] > 1 else name for n, name in enumerate(figure.bone_names))
        self._work = Handiwork(tuple(map(MeshBone, names)))
        self._chosen, self._exported = self.bones[0].name, [self._work]
        self.done: list[Handiwork] = []
        self.undone: list[Handiwork] = []
        self._label = ""
        """Of the changes that the last step of undo is still gathering."""
        self._skeleton = Skeleton.of(figure.skin)
        self._asked: tuple[tuple[object, ...], FigureRequest] | None = None
        self._latest: tuple[FigureFrame, Summary | None] | None = None
        self._frame: FigureFrame | None = None
        self._live = LiveFigure(self._take).solver

    @property
    def bones(self) -> Sequence[MeshBone]:
        return self._work.bones

    @property
    def rest_angle(self) -> RestAngle:
        return self._work.rest_angle

    @property
    def duration(self) -> float:
        return self.animation.duration if self.animation else 0.0

    @property
    def modified(self) -> bool:
        """Whether there is work that no export holds."""
        return self._work not in self._exported

    @property
    def is_settled(self) -> bool:
        frame = self._frame
        return bool(frame and frame.request is self._request() and (frame.posed or frame.problem))

    @property
    def is_moving(self) -> bool:
        return self.playing or super().is_moving

    @property
    def prompt(self) -> str:
        return "Drag a joint to turn its bone."

    def summary(self) -> Summary:
        summary = self._latest[1] if self._latest and self.is_settled else None
        return summary or Summary("working", "Playing" if self.playing else "Posing\N{HORIZONTAL ELLIPSIS}")

    def joints(self) -> Floats:
        """At the time of the last frame, and with the turns as they are now."""
        if not self._frame or self._frame.problem:
            return np.empty((0, 2, 3))
        request = self._frame.request
        return self._skeleton.joints(replace(request.player, turns=self._turns()).pose_at(request.time))

    def set_animation(self, animation: Animation | None) -> None:
        self.animation = animation
        self.set_time(0.0)

    def set_time(self, time: float) -> None:
        self.time, self.playing = min(max(time, 0.0), self.duration), False
        self.wake()

    def toggle_play(self) -> None:
        self.playing = not self.playing and self.duration > 0
        self.wake()

    def change(self, label: str, names: Collection[str], **fields: Any) -> None:
        bones = tuple(replace(bone, **fields) if bone.name in names else bone for bone in self.bones)
        self._commit(replace(self._work, bones=bones), label)

    def end_change(self, keep: bool = True) -> None:
        if self._label and not keep:
            self._work = self.done.pop()
        self._label = ""
        self.wake()

    def set_rest_angle(self, rest_angle: RestAngle) -> None:
        self._commit(replace(self._work, rest_angle=rest_angle), "")

    def undo(self) -> None:
        self._step(self.done, self.undone)

    def redo(self) -> None:
        self._step(self.undone, self.done)

    def export(self, path: Path) -> Export:
        """The pose, or the whole animation with the turns made by hand in each of its frames."""
        posed_writer_for(path)
        if path.exists() and self.figure.path.exists() and path.samefile(self.figure.path):
            raise InputError(f"{path}: this is the file being posed; write the result to another")
        azimuth, elevation, roll = angles_of(self.orbit.camera.orientation @ Z_UP)
        view, request, handiwork = (
            View(azimuth=azimuth, elevation=elevation, roll=roll),
            self._request(),
            self._work,
        )

        def work(drafts: Sequence[Path], progress: Progress) -> list[str]:
            replace(request.player, progress=progress).posed_at(request.time).save(*drafts, view=view)
            return []

        export = Export([path], work)
        export.outcome.add_done_callback(
            lambda done: None if done.exception() else self._exported.append(handiwork)
        )
        return export

    def close(self) -> None:
        self._live.close()

    def _commit(self, work: Handiwork, label: str) -> None:
        if work != self._work:
            if not label or label != self._label:
                self.done.append(self._work)
            self._work, self._label, self.undone = work, label, []
            self.wake()

    def _step(self, source: list[Handiwork], other: list[Handiwork]) -> None:
        if source:
            other.append(self._work)
            self._work = source.pop()
            self.end_change()

    def _turns(self) -> Floats:
        return np.array([(bone.bend, bone.twist, bone.swing) for bone in self.bones], float)

    def _request(self) -> FigureRequest:
        """The same object for as long as nothing changes."""
        held, bones = self.held or self.playing, self.bones
        wanted = self._work, self.animation and self.animation.number, self.time, self.springs, held
        if not self._asked or self._asked[0] != wanted:
            settings = Settings(tuple(b.flex for b in bones), tuple(b.torque for b in bones), self.rest_angle)
            iterations = DEFAULT_ITERATIONS if self.springs else 0
            player = Player(
                self.figure, self.animation, settings, iterations, "auto", None, None, self._turns()
            )
            self._asked = wanted, FigureRequest(player, self.time, held)
        return self._asked[1]

    def _exchange(self, seconds: float) -> None:
        if self.playing:
            self.time = (self.time + seconds) % self.duration
        if (request := self._request()) is not self._live.wanted:
            self._live.ask(request)
        if self._latest and (frame := self._latest[0]) is not self._frame:
            self._frame = frame
            self.sight = self.sight if frame.positions is None else Sight(frame.positions)

    def _take(self, frame: FigureFrame) -> None:
        """On the solver's thread."""
        self._latest = frame, summary_of(frame)
        self.wake()

    def _best_orientation(self) -> Floats | None:
        return figure_orientation([self.sight.positions], View()) if self.sight else None

    def _aimer(self, bone: int) -> Callable[[Floats], Floats] | None:
        self.set_time(self._frame.request.time if self.playing and self._frame else self.time)
        turns, under = self._turns(), self.figure.pose_at(self.animation, self.time)
        return lambda target: self._skeleton.aimed(turns, bone, target, under)


def summary_of(frame: FigureFrame) -> Summary | None:
    if not (posed := frame.posed):
        return Summary("failed", "Can't pose", sentence(frame.problem)) if frame.problem else None
    springs, facts = frame.request.player.iterations > 0, [f"{len(posed.positions):,} vertices"]
    if shares := volume_shares(posed):
        facts += [
            f"{shares[0]:.1%} of the bind pose's volume",
            *[f"{shares[1]:.1%} by plain skinning"] * springs,
        ]
    headline = f"{'Springs' if springs else 'Plain skinning'}, {counted(len(posed.bones), 'bone')}"
    return Summary("good", headline, sentence(", ".join(filter(None, [*facts, posed.backend_note]))))
