"""Exports that run on a thread of their own, and write nothing once they are cancelled."""

from __future__ import annotations

import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path

from creaselab.design import Design
from creaselab.folding import fold
from creaselab.formats.atomic import write_files, writing
from creaselab.formats.fold import encode_fold
from creaselab.formats.models import ANIMATED, ANIMATION_FRAMES, model_writer_for
from creaselab.formats.models.solid import check_thickness, solid_paths
from creaselab.formats.writers import check_outputs, save
from creaselab.formats.writers.cutter import Cutter
from creaselab.model import Model
from creaselab.render.view import View
from creaselab_mesh.errors import InputError

Progress = Callable[[float], None]
Work = Callable[[Sequence[Path], Progress], Sequence[str]]
"""Writes these files, and returns its warnings."""


class CancelledError(Exception):
    """Unwinds an export that is no longer wanted."""


class Export:
    """Starts at once. `outcome` gives the warnings."""

    def __init__(self, paths: Sequence[Path], work: Work) -> None:
        self.paths = paths
        self.share: float | None = None
        """How much is done, while that is known."""
        self.outcome: Future[Sequence[str]] = Future()
        self._cancelled, self._writing = False, threading.Lock()
        self._thread = threading.Thread(target=self._run, args=(work,), name="creaselab-export")
        self._thread.start()

    def cancel(self) -> bool:
        """Whether it was in time. If so no file changes, though the thread may take a moment to end."""
        with self._writing:
            self._cancelled = not self.outcome.done()
            return self._cancelled

    def wait(self) -> None:
        self._thread.join()

    def _progress(self, share: float) -> None:
        if self._cancelled:
            raise CancelledError
        self.share = share if share < 1 else None

    def _run(self, work: Work) -> None:
        try:
            with writing(self.paths[0]), tempfile.TemporaryDirectory(prefix="creaselab-") as folder:
                drafts = {Path(folder, f"{n}{path.suffix}"): path for n, path in enumerate(self.paths)}
                try:
                    warnings = work(list(drafts), self._progress)
                except InputError as error:
                    raise InputError(
                        str(error).replace(str(next(iter(drafts))), str(self.paths[0]))
                    ) from None
                with self._writing:
                    self._progress(1)
                    write_files({path: draft.read_bytes() for draft, path in drafts.items()})
                    self.outcome.set_result(warnings)
        except Exception as error:
            if not self.outcome.done():
                self.outcome.set_exception(error)


def export_pattern(design: Design, paths: Sequence[Path], cutter: Cutter | None = None) -> Export:
    """A second path is for the back of a cutter's job."""
    check_outputs(list(paths), cutter)
    if paths[0].suffix.lower() == ".fold":
        return Export(paths, lambda drafts, _: draft_fold(design._written_to(paths[0]), drafts[0]))
    return Export(
        paths,
        lambda drafts, _: save(design, drafts[0], cutter=cutter, back_file=next(iter(drafts[1:]), None)),
    )


def draft_fold(design: Design, draft: Path) -> list[str]:
    """`save` would name the scene's other files from the draft's folder."""
    data, warnings = encode_fold(design)
    write_files({draft: data})
    return warnings


def export_solid(model: Model, path: Path, view: View, thickness: float) -> Export:
    """The model as it stands, as a watertight solid that many metres thick."""
    check_thickness(thickness, model.design.sheet_size)
    solid_paths([path])

    def work(drafts: Sequence[Path], _: Progress) -> list[str]:
        model.save(*drafts, view=view, solid=thickness)
        crossed = "The paper passes through itself, and so does the solid. Turn Contact on to prevent that."
        unsettled = f"The fold did not come to rest: {model.report.reason}."
        return [crossed] * bool(model.report.crossings) + [unsettled] * (not model.report.converged)

    return Export([path], work)


def export_model(model: Model, path: Path, view: View) -> Export:
    """The model as it stands; or, in a format that can hold it, the whole motion from the flat sheet."""
    model_writer_for(path)

    def work(drafts: Sequence[Path], progress: Progress) -> list[str]:
        written, report = model, model.report
        if path.suffix.lower() in ANIMATED:
            written = fold(
                model.design,
                report.percent,
                solver="dynamic" if report.solver == "dynamic" else "equilibrium",
                backend="cuda" if report.backend == "cuda" else "cpu",
                frames=ANIMATION_FRAMES,
                adaptive=report.adaptive,
                contact=bool(report.route),
                progress=progress,
            )
        progress(1)
        # A scene names its other files from where the result will be, not from the draft.
        write_files({drafts[0]: written._files([path], view, progress=progress)[path]})
        return (
            [] if written.report.converged else [f"The fold did not come to rest: {written.report.reason}."]
        )

    return Export([path], work)
