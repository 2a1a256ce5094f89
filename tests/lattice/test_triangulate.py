from importlib.util import find_spec

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from creaselab_lattice import delaunay
from creaselab_lattice.triangulate import triangulate
from creaselab_mesh.errors import InputError
from creaselab_mesh.planarize import planarize
from drawings import box, draw, lopsided
from lattices import mesh_of

spacings = pytest.mark.parametrize("spacing", [None, 0.3, 0.05])
points = st.tuples(st.integers(0, 12), st.integers(0, 12))


def check_against_pattern(pattern, mesh):
    drawn = mesh.points / mesh.scale + mesh.origin
    assert mesh.areas.min() > 0
    assert len(np.unique(mesh.triangles)) == len(mesh.points)
    face_areas = [shapely.Polygon(pattern.vertices[loop]).area for loop in pattern.faces]
    assert np.bincount(mesh.pattern_faces, mesh.areas) / mesh.scale**2 == pytest.approx(face_areas)

    on_line = mesh.pattern_edges >= 0
    parents = mesh.pattern_edges[on_line]
    lines = shapely.linestrings(pattern.vertices[pattern.edges[parents]])
    assert shapely.distance(shapely.points(drawn[mesh.edges[on_line].T]), lines).max() < 1e-9 * pattern.size
    covered = np.bincount(parents, mesh.lengths[on_line] / mesh.scale, len(pattern.edges))
    assert covered == pytest.approx(pattern.edge_lengths * np.where(pattern.assignments == "C", 2, 1))
    assert (mesh.assignments[on_line] == np.char.replace(pattern.assignments[parents], "C", "B")).all()
    assert (mesh.assignments[~on_line] == "J").all()
    assert (mesh.angles == np.where(on_line, pattern.angles[mesh.pattern_edges], 0)).all()

    left_of = {(t[n], t[(n + 1) % 3]): row for row, t in enumerate(mesh.triangles.tolist()) for n in range(3)}
    expected = [[left_of[a, b], left_of.get((b, a), -1)] for a, b in mesh.edges.tolist()]
    assert mesh.edge_triangles.tolist() == expected
    assert np.count_nonzero(mesh.edge_triangles >= 0) == len(left_of)
    tip_of = {(t[n - 2], t[n - 1]): t[n] for t in mesh.triangles.tolist() for n in range(3)}
    assert mesh.tips.T.tolist() == [[tip_of[a, b], tip_of.get((b, a), -1)] for a, b in mesh.edges.tolist()]
    assert ((mesh.edge_triangles[:, 1] < 0) == (mesh.assignments == "B")).all()


@given(
    st.lists(st.tuples(st.sampled_from("MVFU"), points, points), max_size=8, unique_by=lambda line: line[0]),
    st.sampled_from([None, 0.3, 0.07]),
)
def test_triangles_fill_the_faces_and_creases_lie_along_edges(lines, spacing):
    pattern = planarize(draw(box(-1, -1, 13, 13), *lines)).pattern
    check_against_pattern(pattern, triangulate(pattern, 0.2, spacing))


@spacings
@pytest.mark.parametrize("library", [name for name in ("triangle", "pythoncdt") if find_spec(name)])
def test_a_hole_stays_empty(monkeypatch, library, spacing):
    monkeypatch.setattr(delaunay, "library", lambda: library)
    pattern = planarize(lopsided()).pattern
    mesh = triangulate(pattern, 0.2, spacing)
    check_against_pattern(pattern, mesh)
    assert mesh.areas.sum() == pytest.approx(0.2 * 0.1 - 0.04 * 0.03)
    centres = mesh.points[mesh.triangles].mean(axis=1) / mesh.scale + mesh.origin
    assert not shapely.contains_xy(shapely.box(140, 60, 180, 90), *centres.T).any()


@spacings
@pytest.mark.parametrize(
    ("cut", "euler"),
    [
        ([(2, 0), (2, 3)], 1),
        ([(2, 0), (2, 4)], 2),
        ([(1, 2), (2, 3), (3, 2)], 0),
        ([(1.9, 2), (2.1, 2)], 0),
    ],
    ids=["from the border", "right across", "bent slit", "short slit"],
)
def test_cuts_open(cut, euler, spacing):
    """Euler's number is that of the pieces, less that of the holes."""
    mesh = mesh_of(box(0, 0, 4, 4), ("C", *cut), spacing=spacing)
    assert len(mesh.points) - len(mesh.edges) + len(mesh.triangles) == euler
    assert len(np.unique(np.sort(mesh.edges), axis=0)) == len(mesh.edges)


@pytest.mark.skipif(not find_spec("triangle"), reason="Triangle has no wheel here")
def test_the_two_libraries_agree():
    corners = np.array([(0, 0), (1, -0.1), (1.2, 1), (0, 1.1), (0.1, 0.5), (0.9, 0.6)])
    vertices = np.vstack([corners, np.random.default_rng(0).uniform(0.05, 0.95, (200, 2))])
    segments = np.array([(0, 1), (1, 2), (2, 3), (3, 0), (4, 5)])
    first, second = (
        sorted(np.roll(row, -row.argmin()).tolist() for row in by(vertices, segments))
        for by in (delaunay.by_triangle, delaunay.by_cdt)
    )
    assert len(first) == 2 * len(vertices) - 6
    assert first == second


@pytest.mark.parametrize(("last", "cause"), [((np.nan, 0), "finite"), ((1, 0), "same place")])
def test_what_would_crash_the_libraries_is_refused(last, cause):
    with pytest.raises(InputError, match=cause):
        delaunay.constrained_delaunay(
            np.array([(0.0, 0), (1, 0), (0, 1), last]), np.array([(0, 1), (1, 2), (2, 0)])
        )
