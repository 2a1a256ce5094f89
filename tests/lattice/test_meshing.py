import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from creaselab_lattice.meshing import Line, edges_along, mesh_sheet, vertices_along
from creaselab_mesh.errors import InputError
from creaselab_mesh.planarize import planarize
from drawings import box, draw

PATTERN = planarize(draw(box(0, 0, 4, 3), ("V", (1, 0), (1, 3)), ("M", (2, 0), (3, 3)))).pattern


def drawn(mesh, vertices=slice(None)):
    return mesh.points[vertices] / mesh.scale + mesh.origin


@pytest.mark.parametrize("degrees", [0, 20, 90])
def test_edges_have_the_length_and_direction_asked_for(degrees):
    mesh = mesh_sheet(PATTERN, 0.4, 0.01, direction=np.radians(degrees))
    spans = np.subtract(*mesh.points[mesh.edges.T])
    turns = (np.degrees(np.arctan2(spans[:, 1], spans[:, 0])) - degrees + 30) % 60 - 30
    assert np.median(mesh.lengths) == pytest.approx(0.01)
    assert np.mean(abs(turns) < 1e-6) > 0.7


def test_without_an_edge_length_only_what_is_asked_for_is_added():
    assert len(mesh_sheet(PATTERN, 0.4).points) == len(PATTERN.vertices)
    mesh = mesh_sheet(PATTERN, 0.4, points=[(0.5, 1), (0.5, 1), (1, 2), (4, 3), (9, 9), (3.99999, 1)])
    assert len(mesh.points) == len(PATTERN.vertices) + 3
    assert drawn(mesh, vertices_along(mesh, (3.99999, 1), (3.99999, 1))) == pytest.approx(np.array([[4, 1]]))


def test_a_line_crosses_no_crease_on_its_way_to_a_vertex_just_beyond_it():
    creases = ("V", (0, 0.5), (1, 0.5)), ("V", (0.5, 0.49994), (0.5, 0))
    line = Line((0.3, 0.9), (0.5, 0.5))
    mesh = mesh_sheet(planarize(draw(box(0, 0, 1, 1), *creases)).pattern, 1, lines=[line])
    assert mesh.areas.sum() == pytest.approx(1)
    assert mesh.lengths[edges_along(mesh, line.start, line.end)].sum() == pytest.approx(0.2**0.5, abs=1e-3)


@pytest.mark.parametrize("edge_length", [None, 0.013, 0.2])
def test_both_sides_of_a_seam_have_the_pieces_asked_for(edge_length):
    sides = Line((0, 0), (0, 3), 7), Line((3, 3), (2, 0), 7)
    mesh = mesh_sheet(PATTERN, 0.4, edge_length, lines=sides)
    for start, end, _ in sides:
        assert drawn(mesh, vertices_along(mesh, start, end)) == pytest.approx(np.linspace(start, end, 8))


def test_a_line_may_leave_the_paper_and_cross_a_hole_and_a_slit():
    pattern = planarize(draw(box(0, 0, 4, 3), box(1, 1, 2, 2), ("C", (3, 1), (3, 2)))).pattern
    mesh = mesh_sheet(pattern, 4, 0.3, lines=[Line((-5, 1.5), (9, 1.5))])
    assert mesh.areas.sum() == pytest.approx(11)
    assert mesh.lengths[edges_along(mesh, (-5, 1.5), (9, 1.5))].sum() == pytest.approx(3)
    assert len(vertices_along(mesh, (3, 1.5), (3, 1.5))) == 2


PLACES = st.tuples(st.integers(0, 16), st.integers(0, 12)).map(lambda place: (place[0] / 4, place[1] / 4))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(PLACES, max_size=3),
    st.lists(st.builds(Line, PLACES, PLACES, st.sampled_from([None, 1, 3])), max_size=3),
    st.sampled_from([None, 0.4]),
)
def test_points_become_vertices_and_lines_become_edges_and_the_pattern_stays(points, lines, edge_length):
    mesh = mesh_sheet(PATTERN, 4, edge_length, direction=0.3, points=points, lines=lines)
    assert mesh.areas.min() > 0
    assert mesh.areas.sum() == pytest.approx(12)
    on_pattern = mesh.pattern_edges >= 0
    lengths = np.bincount(mesh.pattern_edges[on_pattern], mesh.lengths[on_pattern])
    assert lengths == pytest.approx(PATTERN.edge_lengths)
    for point in points:
        assert len(vertices_along(mesh, point, point)) == 1
    for start, end, _ in lines:
        covered = mesh.lengths[edges_along(mesh, start, end)].sum()
        assert covered == pytest.approx(np.hypot(*np.subtract(end, start)), abs=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"edge_length": 1e-9}, "at least 0.0002 m"),
        ({"edge_length": np.nan}, "at least"),
        ({"points": [(np.nan, 0)]}, "finite"),
        ({"lines": [Line((0, 0), (0, 3), 0)]}, "from 1 to"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        mesh_sheet(PATTERN, 0.4, **options)
