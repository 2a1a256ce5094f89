"""Every tool by name, and every tool's parameters."""

from __future__ import annotations

from types import MappingProxyType

from creaselab.editing import curve_tools
from creaselab_mesh.tools import alignments, constructing, lines, selecting, setting_out, transforming
from creaselab_mesh.tools.tool import Tool

PEN_TOOLS = (
    lines.LINE,
    curve_tools.ARC,
    curve_tools.CURVE,
    lines.DIVIDE,
    lines.ASSIGN,
    constructing.BISECTOR,
    constructing.PERPENDICULAR,
    constructing.EXTEND,
    constructing.MIRROR_LINE,
    constructing.RABBIT_EAR,
    constructing.RAY,
    *alignments.AXIOMS,
)
"""The tools that stay in use when another kind of line is chosen."""

_TOOLS: tuple[Tool, ...] = (
    *PEN_TOOLS,
    constructing.COMPLETE_VERTEX,
    lines.ERASE,
    lines.FLIP,
    selecting.BOX,
    selecting.LASSO,
    transforming.MOVE,
    transforming.ROTATE,
    transforming.MIRROR,
    transforming.MIRROR_COPY,
    transforming.TILE,
    transforming.RADIAL_COPY,
    setting_out.POLYGON_SHEET,
    setting_out.REGULAR_SHEET,
    setting_out.RECTANGLE_SHEET,
    setting_out.MIRROR_SYMMETRY,
    setting_out.TURNING_SYMMETRY,
    setting_out.PLACE_IMAGE,
)
TOOLS = MappingProxyType({tool.name: tool for tool in _TOOLS})
PARAMETERS = MappingProxyType({parameter.name: parameter for tool in _TOOLS for parameter in tool.parameters})
