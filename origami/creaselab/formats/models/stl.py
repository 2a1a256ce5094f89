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
    facets = np.zeros(len(mesh.triangles), FACET)
    facets["normal"] = triangle_normals(mesh, positions)
    facets["corners"] = (positions * 1000)[mesh.triangles]
    # The title never comes first: a header that begins with "solid" marks the text form of STL.
    text = " ".join(f"creaselab, millimetres: {title}".split())
    header = text.encode("ascii", errors="replace")[:HEADER_BYTES].ljust(HEADER_BYTES)
    return header + len(facets).to_bytes(4, "little") + facets.tobytes()
