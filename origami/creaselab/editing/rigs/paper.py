"""Bones on the editor's design. Every change is an edit of `Design.rig`, so it is saved and can be undone."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from creaselab.editing.clashes import Clashes
from creaselab.editing.exporting import Export, Progress
from creaselab.editing.fold_controls import FoldControls
from creaselab.editing.fold_gestures import PICK_RADIUS, places_of
from creaselab.editing.fold_summary import Summary, reason_of
from creaselab.editing.rigs.live import LivePaper, PaperFrame, PaperRequest
from creaselab.editing.rigs.rigging import Rigging, Sight, Touch
from creaselab.editing.showing import Showing, Shown
from creaselab.editing.wording import sentence
from creaselab.formats.models import ANIMATED, ANIMATION_FRAMES, model_writer_for
from creaselab.model import Model
from creaselab.posing.posing import POSING_REFINE, pose
from creaselab.render.camera import angles_of
from creaselab.render.picking import paper_near
from creaselab.render.shot import Shot
from creaselab.render.view import View
from creaselab_lattice.skin.flaps import TOUCHING
from creaselab_lattice.skin.paper import turns_of
from creaselab_lattice.skin.rig import Bone, Point, Rig
from creaselab_lattice.skin.settings import RestAngle
from creaselab_lattice.skin.skeleton import Skeleton
from creaselab_mesh.arrays import Floats
from creaselab_mesh.errors import InputError
from creaselab_mesh.wording import counted

CARRIED = 0.5
"""The weight from which paper is tinted as the chosen bone's."""
SHORTEST_BONE = 4 * TOUCHING
"""Of the sheet's diagonal, so that a bone placed by hand is still long enough when the pose changes."""
REACHED = 0.1
"""Of a bone's length. If the paper at its tail stays further than this from it, the report says so."""


class Chain(NamedTuple):
    """Where the next bone begins."""

    head: Point
    parent: str | None


class PaperRigging(Rigging):
    """The fold's percent, back end and colours are those of `fold`. Nothing is solved unless it is active."""

    def __init__(self, fold: FoldControls, wake: Callable[[], None]) -> None:
        super().__init__(wake)
        self.editor, self._fold = fold.editor, fold
        self.is_active = self.placing = self._is_changing = False
        self.chain: Chain | None = None
        self.shown: Shown | None = None
        self._request: PaperRequest | None = None
        self._stale: Shown | None = None
        self._sighted: tuple[object, ...] = ()
        self._showing = Showing(wake)
        self._paper = LivePaper(self._showing.take, wake)
        self._live = self._paper.solver
        self._design = self.editor.design
        self._unsubscribe = self.editor.subscribe(self._follow_editor)

    @property
    def rig(self) -> Rig:
        return self.editor.design.rig

    @property
    def bones(self) -> Sequence[Bone]:
        return self.rig.bones

    @property
    def rest_angle(self) -> RestAngle:
        return self.rig.rest_angle

    @property
    def is_settled(self) -> bool:
        shown = self.shown
        return bool(shown and shown.is_final and shown.live.request == self._wanted())

    @property
    def prompt(self) -> str:
        if self.chain:
            return "Click where the bone ends. Esc ends the chain."
        if self.placing and self.bones:
            return "Click the paper or a tail to begin a bone. Drag a joint to move it."
        if self.placing:
            return "Click the paper where a flap should begin to bend."
        return "Drag a joint to turn its bone." if self.bones else "There are no bones yet. Place some first."

    @property
    def clashes(self) -> Clashes | None:
        return self.shown.clashes if self.shown and self.is_settled else None

    def summary(self) -> Summary:
        if (share := self._paper.share) is not None:
            return Summary("working", f"Folding with contact\N{HORIZONTAL ELLIPSIS} {share:.0%}")
        if not (self.shown and self.is_settled):
            return Summary("working", f"{'Posing' if self.sight else 'Folding'}\N{HORIZONTAL ELLIPSIS}")
        live, model = self.shown.live, self.shown.model
        if not model or (self.bones and not self._skeleton):
            return Summary("failed", "Can't pose" if model else "Can't fold", sentence(live.problem))
        report = model.report
        short = self._short_of_pose()
        facts = [
            f"strain {report.strain_max:.2%}",
            counted(report.crossings, "crossing"),
            f"the paper can't follow {', '.join(short)} all the way" if short else "",
            reason_of(report),
            report.backend_note,
        ]
        state = "At rest" if report.converged else "Not at rest"
        headline = f"{state if self.springs else 'Plain skinning'}, {counted(len(self.bones), 'bone')}"
        headline += "" if report.percent == 100 else f", on a fold of {report.percent:.0f}%"
        is_stretched = report.strain_max > model.design.material.strain_limit
        is_good = report.converged and not (short or is_stretched or report.crossings)
        return Summary("good" if is_good else "doubtful", headline, sentence(", ".join(filter(None, facts))))

    def joints(self) -> Floats:
        """While bones are placed, they are drawn on their paper, which may fall short of the pose."""
        if not self.placing and (skeleton := self._skeleton):
            return skeleton.joints(skeleton.posed(turns_of(self.rig)))[1:]
        return self.places([end for bone in self.bones for end in (bone.head, bone.tail)]).reshape(-1, 2, 3)

    def places(self, points: Sequence[Point]) -> Floats:
        """(n, 3) where points of the sheet are shown; none if nothing is."""
        shape = self.shown and self.shown.shape
        return places_of(shape, points) if shape and points else np.empty((0, 3))

    def activate(self, is_active: bool) -> None:
        """It opens on placing bones if there are none."""
        if is_active and not self.is_active:
            self.set_placing(not self.bones)
        self.is_active = is_active
        self._exchange(0)

    def start_afresh(self) -> None:
        """For another design."""
        self._stale, self.shown, self.sight, self.springs = self._showing.latest, None, None, True
        self.activate(False)
        self.best_view()

    def set_placing(self, placing: bool) -> None:
        self.placing, self.chain = placing, None
        self.wake()

    def end_chain(self) -> None:
        self.set_placing(self.placing)

    def change(self, label: str, names: Collection[str], **fields: Any) -> None:
        def changed(rig: Rig) -> Rig:
            for name in names:
                rig = rig.change_bone(name, **fields)
            return rig

        self._edit(label, changed, live=True)

    def end_change(self, keep: bool = True) -> None:
        if self._is_changing:  # Else it would only wipe the editor's message, or take back another's step.
            self._is_changing = False
            self.editor.end_live(keep)

    def set_rest_angle(self, rest_angle: RestAngle) -> None:
        self._edit("Rest angle", lambda rig: replace(rig, rest_angle=rest_angle))

    def rename(self, name: str) -> None:
        old = self.chosen.name if self.chosen else ""
        if self._edit("Rename", lambda rig: rig.change_bone(old, name=name)):
            self.choose(name)

    def delete(self) -> None:
        if bone := self.chosen:
            self._edit(f"Delete {bone.name}", lambda rig: rig.remove_bone(bone.name))

    def model(self) -> Model:
        shown = self.shown
        if not (shown and self.is_settled):
            raise InputError("the paper is still moving; export it again in a moment")
        if not shown.model or (self.bones and not self._skeleton):
            raise InputError(shown.live.problem)
        return shown.model

    def view(self) -> View:
        azimuth, elevation, roll = angles_of(self.orbit.camera.orientation)
        return replace(self._fold.view(), azimuth=azimuth, elevation=elevation, roll=roll)

    def export(self, path: Path) -> Export:
        """The pose as it stands; or, in a format that can hold it, the way there from the folded model."""
        model_writer_for(path)
        model, view, request = self.model(), self.view(), self._wanted()

        def work(drafts: Sequence[Path], progress: Progress) -> list[str]:
            written: Any = model
            if path.suffix.lower() in ANIMATED:
                written = pose(
                    request.design,
                    springs=request.springs,
                    frames=ANIMATION_FRAMES,
                    percent=request.percent,
                    contact=request.contact and request.springs,
                    backend=request.backend,
                    progress=progress,
                )
            progress(1)
            written.save(*drafts, view=view, progress=progress)
            return [f"the paper did not come to rest: {written.report.reason}"] * (
                not written.report.converged
            )

        return Export([path], work)

    def close(self) -> None:
        self._unsubscribe()
        self._live.close()
        self._showing.close()

    # The solver

    def _wanted(self) -> PaperRequest:
        fold = self._fold.request
        return PaperRequest(
            self.editor.design,
            fold.percent,
            backend=fold.backend,
            refine=POSING_REFINE,
            contact=fold.contact,
            springs=self.springs,
            held=self.held,
        )

    def _exchange(self, seconds: float) -> None:
        if (wanted := self._wanted() if self.is_active else None) != self._request:
            self._request = wanted
            self._live.ask(wanted)
        if (latest := self._showing.latest) and not (self._stale and latest.live is self._stale.live):
            self.shown = latest
        shape, skeleton = self.shown and self.shown.shape, self._skeleton
        bone = self.chosen if self.placing and skeleton else None
        if (sighted := (shape, self._fold.look, bone and bone.name)) == self._sighted and self.sight:
            return
        if shape and bone and skeleton:
            weights = skeleton.skin.weights[:, [self._number_of(bone.name)]].toarray()
            shape = replace(shape, rigid=weights[shape.mesh.triangles].mean(axis=(1, 2)) > CARRIED)
        self._sighted = sighted
        self.sight = Sight(shape.surface.positions, (shape, self._fold.look)) if shape else None

    def _best_orientation(self) -> Floats | None:
        return self.shown.orientation if self.shown else None

    def _follow_editor(self) -> None:
        before, self._design = self._design, self.editor.design
        if self._design is not before:
            self.chain = self.chain if self._design.rig is before.rig else None
            self.wake()

    @property
    def _skeleton(self) -> Skeleton | None:
        """The last frame's, if its bones are still the design's."""
        live = self.shown and self.shown.live
        if not isinstance(live, PaperFrame):
            return None
        was, now = (
            [(b.head, b.tail, b.parent) for b in rig.bones] for rig in (live.request.design.rig, self.rig)
        )
        return live.skeleton if was == now else None

    def _number_of(self, name: str) -> int:
        return 1 + self.bones.index(self.rig.bone(name))

    def _short_of_pose(self) -> list[str]:
        """The bones whose paper points another way than they do."""
        if not (self.springs and (skeleton := self._skeleton)):
            return []
        asked = np.diff(skeleton.joints(skeleton.posed(turns_of(self.rig)))[1:], axis=1)[:, 0]
        reached = self.places([b.tail for b in self.bones]) - self.places([b.head for b in self.bones])
        misses = np.linalg.norm(reached - asked, axis=1) / np.linalg.norm(asked, axis=1)
        return [bone.name for bone, miss in zip(self.bones, misses, strict=True) if miss > REACHED]

    # The pointer

    @property
    def _handles(self) -> tuple[int, ...]:
        return (0, 1) if self.placing else (1,)

    def _aimer(self, bone: int) -> Callable[[Floats], Floats] | None:
        skeleton, turns = self._skeleton, turns_of(self.rig)
        return (lambda target: skeleton.aimed(turns, bone + 1, target)) if skeleton else None

    def _mover(self, touch: Touch, bone: int, end: int) -> Callable[[Floats], None] | None:
        if not self.placing:
            return super()._mover(touch, bone, end)
        rig, joint = self.rig, (self.bones[bone].head, self.bones[bone].tail)[end]

        def move(pixel: Floats) -> None:
            with suppress(InputError):  # The joint waits where it last could be.
                if point := paper_under(replace(touch, pixel=pixel)):
                    moved = self._long_enough(rig.move_joint(joint, point), point)
                    self._edit("Move joint", lambda _: moved, live=True)

        return move

    def _click(self, touch: Touch, joint: tuple[int, int] | None) -> None:
        if not self.placing:
            super()._click(touch, joint)
        elif touch.button != "left":
            self.end_chain()
        elif self.chain:
            self._extend(self.chain, touch)
        elif joint:
            bone = self.bones[joint[0]]
            self.chain = Chain(bone.tail, bone.name) if joint[1] else Chain(bone.head, bone.parent)
            self.choose(bone.name)
        elif self._bone_at(touch) is not None:
            super()._click(touch, joint)
        elif point := paper_under(touch):
            self.chain = Chain(point, None)
        self.wake()

    def _extend(self, chain: Chain, touch: Touch) -> None:
        """A click off the paper, or on the chain's own end as in a double click, ends the chain."""
        misses = touch.camera.project(self.places([chain.head]))[:, :2] - touch.pixel
        if not (tail := paper_under(touch)) or (np.hypot(*misses.T) <= PICK_RADIUS).any():
            self.end_chain()
            return
        taken = {bone.name for bone in self.bones}
        name = next(name for number in count(1) if (name := f"bone {number}") not in taken)

        def added(rig: Rig) -> Rig:
            return self._long_enough(rig.add_bone(Bone(name, chain.head, tail, parent=chain.parent)), tail)

        if self._edit("Add a bone", added):
            self.chain = Chain(tail, name)
            self.choose(name)

    def _long_enough(self, rig: Rig, joint: Point) -> Rig:
        for bone in rig.bones:
            if joint in (bone.head, bone.tail) and self.shown and self.shown.shape:
                head, tail = self.places([bone.head, bone.tail])
                if np.linalg.norm(tail - head) < SHORTEST_BONE * self.shown.shape.mesh.diagonal:
                    raise InputError("that bone would be too short; click further from its head")
        return rig

    def _edit(self, label: str, changed: Callable[[Rig], Rig], live: bool = False) -> bool:
        """Whether it could be done. If not, the editor's message says why."""
        try:
            rig = changed(self.rig)
        except InputError as error:
            self.editor.say(sentence(str(error)), failed=True)
            self.wake()
            return False
        if rig != self.rig:
            self.editor.commit(replace(self.editor.design, rig=rig), label, live=live)
            self._is_changing = live
        return True


def paper_under(touch: Touch) -> Point | None:
    if not touch.sight.paper:
        return None
    hit = paper_near(Shot(*touch.sight.paper, touch.camera, (1, 1), (0, 0, 0)), touch.pixel, PICK_RADIUS)
    return (float(hit.point[0]), float(hit.point[1])) if hit else None
