"""Draw a crease pattern, fold it, measure it and cut it.

>>> import creaselab
>>> model = creaselab.fold(creaselab.generate("crane"))
>>> model.save("crane.png")
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from creaselab.batches.batching import batch as batch
    from creaselab.batches.result import Batch as Batch
    from creaselab.checking import check as check
    from creaselab.design import Design as Design
    from creaselab.diagrams.booklet import save_diagrams as save_diagrams
    from creaselab.exact.snapping import NotDriftError as NotDriftError
    from creaselab.exact.snapping import Snapped as Snapped
    from creaselab.exact.snapping import snap as snap
    from creaselab.example_files import example as example
    from creaselab.flat.conflicts import Conflict as Conflict
    from creaselab.flat.layering import layers as layers
    from creaselab.flat.model import FlatModel as FlatModel
    from creaselab.folding import fold as fold
    from creaselab.folding import fold_many as fold_many
    from creaselab.formats.patterns import load as load
    from creaselab.formats.writers import save as save
    from creaselab.formats.writers.cutter import Cutter as Cutter
    from creaselab.generating import generate as generate
    from creaselab.model import Model as Model
    from creaselab.posing.posed import Posed as Posed
    from creaselab.posing.posing import pose as pose
    from creaselab.render.view import View as View
    from creaselab.report import Report as Report
    from creaselab.scenes.cloth.running import load_run as load_run
    from creaselab.scenes.frames import SceneFrame as SceneFrame
    from creaselab.scenes.frames import SceneObstacle as SceneObstacle
    from creaselab.scenes.result import Result as Result
    from creaselab.scenes.running import run as run
    from creaselab.scenes.schema import Scene as Scene
    from creaselab.sequence.playback import Playback as Playback
    from creaselab.sequence.playing import steps as steps
    from creaselab.sequence.step import Move as Move
    from creaselab.sequence.step import Step as Step
    from creaselab_kernels.device import BackendError as BackendError
    from creaselab_lattice.material import MATERIALS as MATERIALS
    from creaselab_lattice.material import Material as Material
    from creaselab_lattice.pins import Pin as Pin
    from creaselab_lattice.skin.rig import Bone as Bone
    from creaselab_lattice.skin.rig import Rig as Rig
    from creaselab_mesh.drawing import Repair as Repair
    from creaselab_mesh.errors import InputError as InputError
    from creaselab_mesh.foldability import Violation as Violation
    from creaselab_mesh.pattern import Pattern as Pattern

    __version__: str

# Each name is loaded on first use, so that the command starts fast and can be interrupted cleanly.
_HOMES = {
    "MATERIALS": "creaselab_lattice.material",
    "BackendError": "creaselab_kernels.device",
    "Batch": "creaselab.batches.result",
    "Conflict": "creaselab.flat.conflicts",
    "Bone": "creaselab_lattice.skin.rig",
    "Cutter": "creaselab.formats.writers.cutter",
    "Design": "creaselab.design",
    "FlatModel": "creaselab.flat.model",
    "InputError": "creaselab_mesh.errors",
    "Material": "creaselab_lattice.material",
    "Model": "creaselab.model",
    "Move": "creaselab.sequence.step",
    "NotDriftError": "creaselab.exact.snapping",
    "Pattern": "creaselab_mesh.pattern",
    "Pin": "creaselab_lattice.pins",
    "Playback": "creaselab.sequence.playback",
    "Posed": "creaselab.posing.posed",
    "Repair": "creaselab_mesh.drawing",
    "Report": "creaselab.report",
    "Result": "creaselab.scenes.result",
    "Scene": "creaselab.scenes.schema",
    "Rig": "creaselab_lattice.skin.rig",
    "SceneFrame": "creaselab.scenes.frames",
    "SceneObstacle": "creaselab.scenes.frames",
    "Snapped": "creaselab.exact.snapping",
    "Step": "creaselab.sequence.step",
    "View": "creaselab.render.view",
    "Violation": "creaselab_mesh.foldability",
    "batch": "creaselab.batches.batching",
    "check": "creaselab.checking",
    "example": "creaselab.example_files",
    "fold": "creaselab.folding",
    "fold_many": "creaselab.folding",
    "generate": "creaselab.generating",
    "layers": "creaselab.flat.layering",
    "load": "creaselab.formats.patterns",
    "load_run": "creaselab.scenes.cloth.running",
    "run": "creaselab.scenes.running",
    "pose": "creaselab.posing.posing",
    "save": "creaselab.formats.writers",
    "save_diagrams": "creaselab.diagrams.booklet",
    "snap": "creaselab.exact.snapping",
    "steps": "creaselab.sequence.playing",
}

__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("creaselab")
        if name not in _HOMES:
            raise AttributeError(f"module 'creaselab' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return __all__
