"""Binary STL of a folded sheet."""

from __future__ import annotations

import numpy as np

from creaselab_lattice.measure import triangle_normals
from creaselab_lattice.triangulation import Triangulation
from creaselab_mesh.arrays import Floats

HEADER_BYTES = 80
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])


def encode_stl(mesh: Triangulation, positions: Floats, title: str) -> bytes:
    """In millimetres, as slicers assume. The sheet has no thickness, and normals leave its front."""
    return stl_of(positions[mesh.triangles], triangle_normals(mesh, positions), title)


def stl_of(corners: Floats, normals: Floats, title: str) -> bytes:
    """`corners` (T, 3, 3) are in metres."""
    facets = np.zeros(len(corners), FACET)
    facets["normal"], facets["corners"] = normals, corners * 1000
    # The title never comes first: a header that begins with "solid" marks the text form of STL.
    text = " ".join(f"creaselab, millimetres: {title}".split())
    header = text.encode("ascii", errors="replace")[:HEADER_BYTES].ljust(HEADER_BYTES)
    return header + len(facets).to_bytes(4, "little") + facets.tobytes()
