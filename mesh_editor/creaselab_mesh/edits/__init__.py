"""Changes to a `Pattern`. Each gives a new pattern, and says where its elements came from.

Nothing that was drawn is moved: lines join only within `joining_distance`.
"""

from creaselab_mesh.edits.operations import (
    add_lines,
    assign,
    blank_sheet,
    copyable_edges,
    lines_of,
    outline_edges,
    remove_edges,
    transform_edges,
)
from creaselab_mesh.edits.patch import joining_distance
from creaselab_mesh.edits.remap import Edited, Remap

__all__ = [
    "Edited",
    "Remap",
    "add_lines",
    "assign",
    "blank_sheet",
    "copyable_edges",
    "joining_distance",
    "lines_of",
    "outline_edges",
    "remove_edges",
    "transform_edges",
]
