"""The steps as diagrams, and in motion."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from creaselab.diagrams.booklet import PageSize, check_diagram_path, save_diagrams
from creaselab.editing.exporting import Export, Progress
from creaselab.editing.sequence.recorder import Recorder
from creaselab.editing.wording import sentence
from creaselab.formats.atomic import write_files
from creaselab.formats.models import model_writer_for
from creaselab.render.view import View
from creaselab.sequence.states import progress_of

DIAGRAM_KINDS = {".pdf": "PDF to print", ".svg": "SVG drawing"}
MOTION_KINDS = {
    ".gif": "GIF animation",
    ".mp4": "MP4 video",
    ".glb": "glTF animation, binary",
    ".gltf": "glTF animation",
    ".fold": "FOLD frames",
}


def export_diagrams(recorder: Recorder, path: Path, page: PageSize) -> Export:
    check_diagram_path(path)
    design = recorder.editor.design

    def work(drafts: Sequence[Path], _: Progress) -> Sequence[str]:
        warnings = save_diagrams(design, *drafts, page=page, view=design._appearance.shown_in(View()))
        return ("The diagrams stop short.", *warnings) if progress_of(design).failure else warnings

    return Export([path], work)


def export_motion(recorder: Recorder, path: Path) -> Export:
    """Plays the steps first, unless that has been done."""
    from creaselab.sequence.playing import play

    model_writer_for(path)
    design, player = recorder.editor.design, recorder.player
    played, backend = player.run and player.run.playback, player.backend

    def work(drafts: Sequence[Path], progress: Progress) -> list[str]:
        playback = played or play(design, backend, progress)
        captioned = replace(playback, design=design, _folded=replace(playback._folded, design=design))
        files = captioned._files([path], design._appearance.shown_in(View()), progress=progress)
        write_files({drafts[0]: files[path]})
        return [] if playback.failed is None else [f"It stops short. {sentence(playback.report.reason)}"]

    return Export([path], work)
