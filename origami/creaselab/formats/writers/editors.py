"""The formats of ORIPA, Oriedita and Orihime: loose lines on a sheet 400 wide, with y down."""

from __future__ import annotations

import json
from collections.abc import Mapping

import numpy as np

from creaselab.design import Design
from creaselab.formats.output_text import encodable, one_line, rows, xml_safe, xml_text
from creaselab.formats.writers.output import LEFT_OUT, Capacity, Output
from creaselab_mesh.arrays import Floats, Ints

SHEET_SIDE = 400.0
GUIDE = "guide"
_AUXILIARY = "written as auxiliary"
_LACKS = {"C": "written as border", "F": _AUXILIARY, "J": LEFT_OUT}
_ORIEDITA_LACKS = {**_LACKS, "U": _AUXILIARY}

_CP_TYPES = {"B": 1, "C": 1, "M": 2, "V": 3, "F": 4, "U": 4, GUIDE: 4}
_OPX_TYPES = {"B": 1, "C": 1, "M": 2, "V": 3, "F": 0, "U": 4, GUIDE: 0}
_ORIHIME_COLOURS = {kind: number - 1 for kind, number in _CP_TYPES.items()}
_ORI_COLOUR_NAMES = ("BLACK_0", "RED_1", "BLUE_2", "CYAN_3")


def write_cp(design: Design) -> Output:
    types, ends = _lines(design, _CP_TYPES)
    text = rows("%d %r %r %r %r\n", np.column_stack([types, ends]))
    return Output(text.encode(), Capacity(name="CP", lacks=_ORIEDITA_LACKS, guides=True).losses(design))


_OPX_LINE = """\
    <void index="%d">
     <object class="oripa.OriLineProxy">
      <void property="type"><int>%d</int></void>
      <void property="x0"><double>%r</double></void>
      <void property="x1"><double>%r</double></void>
      <void property="y0"><double>%r</double></void>
      <void property="y1"><double>%r</double></void>
     </object>
    </void>
"""
_OPX_FIELD = """\
  <void class="oripa.DataSet" method="getField">
   <string>{name}</string>
   <void method="set">
    <object idref="DataSet0"/>
{value}
   </void>
  </void>
"""
_OPX_FILE = """\
<?xml version="1.0" encoding="UTF-8"?>
<java version="1.8.0" class="java.beans.XMLDecoder">
 <object class="oripa.DataSet" id="DataSet0">
{fields}\
  <void property="mainVersion"><int>{major}</int></void>
  <void property="paperSize"><double>{side}</double></void>
  <void property="subVersion"><int>1</int></void>
 </object>
</java>
"""


def write_opx(design: Design) -> Output:
    """Version 1.1, which every ORIPA opens, unless there are unassigned lines."""
    types, ends = _lines(design, _OPX_TYPES)
    lines = rows(_OPX_LINE, np.column_stack([np.arange(len(types)), types, ends[:, [0, 2, 1, 3]]]))
    credits = {"title": design.title, "originalAuthorName": design.author}
    values = {
        "lines": f'    <array class="oripa.OriLineProxy" length="{len(types)}">\n{lines}    </array>',
        **{name: f"    <string>{xml_text(text)}</string>" for name, text in credits.items() if text},
    }
    fields = "".join(_OPX_FIELD.format(name=name, value=value) for name, value in values.items())
    text = _OPX_FILE.format(fields=fields, major=2 if _OPX_TYPES["U"] in types else 1, side=SHEET_SIDE)
    capacity = Capacity(name="OPX", lacks=_LACKS, guides=True, title=xml_safe, author=xml_safe)
    return Output(text.encode(), capacity.losses(design))


def write_ori(design: Design) -> Output:
    colours, ends = _lines(design, _ORIHIME_COLOURS)
    segments = [
        {
            "a": f"{x0!r},{y0!r}",
            "b": f"{x1!r},{y1!r}",
            "active": "INACTIVE_0",
            "color": _ORI_COLOUR_NAMES[colour],
            "customized": 0,
            "customizedColor": "ff64c8c8",
            "selected": 0,
        }
        for colour, (x0, y0, x1, y1) in zip(colours.tolist(), ends.tolist(), strict=True)
    ]
    document = {
        "@version": "v1.1",
        "lineSegments": segments,
        "circles": [],
        "texts": [],
        "title": encodable(design.title) or "_",  # Oriedita's word for no title.
        "points": [],
        "auxLineSegments": [],
    }
    capacity = Capacity(name="ORI", lacks=_ORIEDITA_LACKS, guides=True, title=encodable)
    return Output(json.dumps(document).encode() + b"\n", capacity.losses(design))


def write_orh(design: Design) -> Output:
    """In UTF-8, the first encoding that Oriedita tries."""
    colours, ends = _lines(design, _ORIHIME_COLOURS)
    table = np.column_stack([np.arange(1, len(colours) + 1), colours, ends])
    lines = rows("番号,%d\n色,%d\n座標,%r,%r,%r,%r\n", table)
    title = _orh_title(design.title) or "_"
    text = f"<タイトル>\nタイトル,{title}\n<線分集合>\n{lines}<円集合>\n<補助線分集合>\n"
    capacity = Capacity(name="ORH", lacks=_ORIEDITA_LACKS, guides=True, title=_orh_title)
    return Output(text.encode(), capacity.losses(design))


def _orh_title(title: str) -> str:
    """A comma would end the field."""
    return one_line(title).replace(",", ";")


def _lines(design: Design, numbers: Mapping[str, int]) -> tuple[Ints, Floats]:
    """The format's number (n,) for each edge and guide that it has one for, and x0, y0, x1, y1 (n, 4)."""
    pattern = design.pattern
    kinds = np.append(pattern.assignments, np.full(len(design.guides), GUIDE))
    found = np.select([kinds == kind for kind in numbers], list(numbers.values()), -1)
    centre = (pattern.vertices.min(axis=0) + pattern.vertices.max(axis=0)) / 2
    segments = np.concatenate([pattern.vertices[pattern.edges], design.guides])
    ends = (segments - centre) / pattern.size * (SHEET_SIDE, -SHEET_SIDE) + 0.0
    return found[found >= 0], ends[found >= 0].reshape(-1, 4)
