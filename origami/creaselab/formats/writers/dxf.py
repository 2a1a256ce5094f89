"""DXF in millimetres: a pattern as lines, or a cutter's job as polylines."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from ezdxf import options  # type: ignore[attr-defined]
from ezdxf.document import Drawing
from ezdxf.filemanagement import new

from creaselab.design import Design
from creaselab.formats.line_kinds import DXF_ANGLE_CODE, DXF_APPLICATION
from creaselab.formats.output_text import one_line
from creaselab.formats.writers.job import Job
from creaselab.formats.writers.output import Capacity, Output, drawn_letters, in_millimetres
from creaselab_mesh.arrays import Floats

MILLIMETRES = 4
LONGEST_TEXT = 255
# ORIPA goes by each line's colour number: 1 is a mountain, 5 a valley, 3 and 60 to 129 a border.
LAYERS = {
    "M": ("MountainLine", 1),
    "V": ("ValleyLine", 5),
    "F": ("FlatLine", 8),
    "U": ("UnassignedLine", 6),
    "J": ("JoinLine", 9),
    "C": ("SlitLine", 94),
    "B": ("BorderLine", 3),
}
GUIDE_LAYER = ("AuxiliaryLine", 4)


def write_dxf(design: Design) -> Output:
    """R2010, whose text is UTF-8, with the credits among the drawing's custom properties."""
    pattern, letters = design.pattern, drawn_letters(design.pattern)
    segments = in_millimetres(design, pattern.vertices)[pattern.edges]
    partial = np.isin(letters, ["M", "V"]) & (abs(pattern.angles) != np.pi)
    degrees = np.where(partial, np.degrees(abs(pattern.angles)), np.nan)
    groups = {
        layer: (segments[letters == letter], degrees[letters == letter]) for letter, layer in LAYERS.items()
    }
    groups[GUIDE_LAYER] = in_millimetres(design, design.guides), np.full(len(design.guides), np.nan)
    with _without_dates():
        document = _new_document("R2010", segments.max(axis=(0, 1)))
        space = document.modelspace()
        document.appids.add(DXF_APPLICATION)
        for (layer, colour), (lines, angles) in groups.items():
            if len(lines):
                document.layers.add(layer, color=colour)
            for (start, end), angle in zip(lines.tolist(), angles.tolist(), strict=True):
                line = space.add_line(start, end, {"layer": layer, "color": colour})
                if not math.isnan(angle):
                    line.set_xdata(DXF_APPLICATION, [(DXF_ANGLE_CODE, angle)])
        for name, text in (("Title", design.title), ("Author", design.author)):
            if kept := _kept_text(text):
                document.header.custom_vars.append(name, _escaped(kept))
        data = _encoded(document)
    capacity = Capacity(name="DXF", angles=True, size=True, guides=True, title=_kept_text, author=_kept_text)
    return Output(data, capacity.losses(design))


def write_dxf_job(job: Job) -> bytes:
    """R2000, the oldest version that states its unit, for the sake of cutters' programs."""
    with _without_dates():
        document = _new_document("R2000", job.page)
        space = document.modelspace()
        for operation, paths in job.layers.items():
            document.layers.add(operation.name, color=operation.colour_number)
            look = {"layer": operation.name, "color": operation.colour_number}
            for path in paths:
                closed = bool((path[0] == path[-1]).all())
                space.add_lwpolyline(path[: len(path) - closed].tolist(), "xy", close=closed, dxfattribs=look)
        return _encoded(document)


def _kept_text(text: str) -> str:
    return one_line(text)[:LONGEST_TEXT]


def _escaped(text: str) -> str:
    """A caret begins a control character, and \\U+ or \\M+ a character by its number."""
    return text.replace("^", "^ ").replace("\\U+", "\\U+005CU+").replace("\\M+", "\\U+005CM+")


@contextmanager
def _without_dates() -> Iterator[None]:
    """ezdxf stamps a drawing with the time and with random ids, unless this option of its own is set."""
    before = options.write_fixed_meta_data_for_testing
    options.write_fixed_meta_data_for_testing = True
    try:
        yield
    finally:
        options.write_fixed_meta_data_for_testing = before


def _new_document(version: str, extent: Floats) -> Drawing:
    document = new(version, units=MILLIMETRES)
    width, height = extent.tolist()
    document.modelspace().reset_extents((0, 0, 0), (width, height, 0))
    document.header["$EXTMIN"], document.header["$EXTMAX"] = (0, 0, 0), (width, height, 0)
    document.set_modelspace_vport(1.1 * max(width, height), (width / 2, height / 2))
    return document


def _encoded(document: Drawing) -> bytes:
    # Left to ezdxf, the classes come in the order of a set, which differs from run to run.
    for name in sorted(document.entitydb.dxf_types_in_use()):
        document.classes.add_class(name)
    text = io.StringIO()
    document.write(text)
    return document.encode(text.getvalue())
