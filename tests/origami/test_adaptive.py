import json
from dataclasses import replace

import numpy as np
import pytest
import shapely

import creaselab
from creaselab.cli.main import main
from creaselab.scenes.places import Place
from creaselab.scenes.schema import Scene, Stitch
from creaselab_mesh.planarize import planarize
from drawings import box, draw

BIRD = creaselab.generate("bird-base")
TURNS = np.linspace(0, np.pi / 2, 17)
ARC = np.column_stack([np.cos(TURNS), np.sin(TURNS)]) * 0.4
CORNER = creaselab.Design(planarize(draw(box(0, 0, 1, 1), ("V", *map(tuple, ARC)))).pattern)


def vertex_density(model, region):
    mesh = model._folded.mesh
    return shapely.contains_xy(region, *(mesh.points / mesh.scale + mesh.origin).T).sum() / region.area


@pytest.mark.parametrize(("design", "refine"), [(BIRD, 0), (BIRD, 10), (CORNER, 4)])
def test_no_crease_moves_or_is_lost(design, refine):
    plain, model = (creaselab.fold(design, 60, refine=refine, adaptive=each) for each in (False, True))
    mesh, pattern = model._folded.mesh, design.pattern
    assert model.report.converged
    assert len(model.flat) > len(plain.flat)
    assert set(map(tuple, plain.flat)) <= set(map(tuple, model.flat))
    on_line = mesh.pattern_edges >= 0
    parents = mesh.pattern_edges[on_line]
    ends = shapely.points(mesh.points[mesh.edges[on_line].T] / mesh.scale + mesh.origin)
    assert shapely.distance(ends, shapely.linestrings(pattern.vertices[pattern.edges[parents]])).max() < 1e-9
    assert np.allclose(np.bincount(parents, mesh.lengths[on_line]), pattern.edge_lengths * mesh.scale)
    assert np.array_equal(mesh.assignments[on_line], pattern.assignments[parents])
    assert np.array_equal(mesh.angles[on_line], pattern.angles[parents])


def test_bent_faces_come_nearer_to_their_angles_within_the_same_strain():
    plain, adaptive = (creaselab.fold(BIRD, 60, adaptive=each).report for each in (False, True))
    assert adaptive.angle_mean < 0.9 * plain.angle_mean
    assert adaptive.strain_max <= BIRD.material.strain_limit


def test_vertices_gather_beside_a_curved_crease():
    model = creaselab.fold(CORNER, 60, refine=4, adaptive=True)
    sheet, crease = shapely.box(0, 0, 1, 1), shapely.LineString(ARC)
    assert vertex_density(model, sheet & crease.buffer(0.1)) > 2 * vertex_density(
        model, sheet - crease.buffer(0.4)
    )


@pytest.mark.parametrize(("kind", "percent"), [("miura", 100), ("bird-base", 100), ("bird-base", 0)])
def test_faces_that_stay_flat_gain_no_vertex(kind, percent):
    plain, adaptive = (
        creaselab.fold(creaselab.generate(kind), percent, adaptive=each) for each in (False, True)
    )
    assert len(adaptive.flat) == len(plain.flat)
    assert adaptive.report.angle_max < 0.5


@pytest.mark.parametrize("options", [{"solver": "dynamic"}, {"arm": "face"}])
def test_the_other_solver_and_arm_use_the_refined_lattice(options):
    plain, adaptive = (creaselab.fold(BIRD, 30, refine=3, adaptive=each, **options) for each in (False, True))
    assert (adaptive.report.converged, adaptive.report.adaptive) == (True, True)
    assert len(adaptive.flat) > len(plain.flat)
    assert adaptive.report.reached == pytest.approx(0.3, abs=0.03)


def test_paper_that_pins_bend_is_refined_and_still_held():
    places = [(-0.05, 0, 0), (0, 0, 0.04), (0.05, 0, 0)]
    pins = tuple(creaselab.Pin((x, 0.5), place) for x, place in zip((0, 0.5, 1), places, strict=True))
    design = creaselab.Design(planarize(draw(box(0, 0, 1, 1))).pattern, pins=pins)
    plain, adaptive = (creaselab.fold(design, adaptive=each) for each in (False, True))
    assert len(adaptive.flat) > 1.5 * len(plain.flat)
    for place in places:
        assert np.linalg.norm(adaptive.positions - place, axis=1).min() < 0.005


def test_a_sewn_tube_stays_shut_at_its_new_vertices():
    seam = Stitch(between=(Place(edge="left"), Place(edge="right")))
    design = replace(
        creaselab.Design(planarize(draw(box(0, 0, 2, 1))).pattern), scene=Scene(stitches=(seam,))
    )
    plain, model = (creaselab.fold(design, refine=4, adaptive=each) for each in (False, True))
    x, y = model.flat.T
    left, right = (np.flatnonzero(np.isclose(x, side)) for side in (x.min(), x.max()))
    assert len(model.flat) > len(plain.flat)
    assert len(left) > np.isclose(plain.flat[:, 0], x.min()).sum()
    gaps = model.positions[left[np.argsort(y[left])]] - model.positions[right[np.argsort(y[right])]]
    assert np.abs(gaps).max() < 1e-4


def test_the_command_gives_every_state_on_the_last_lattice(tmp_path, capsys):
    creaselab.save(BIRD, source := tmp_path / "bird.fold")
    output = tmp_path / "out.fold"
    assert (
        main(["fold", str(source), "--adaptive", "--percent=60", "--frames=3", "--json", "-o", str(output)])
        == 0
    )
    report, document = json.loads(capsys.readouterr().out), json.loads(output.read_text())
    counts = [len(frame["vertices_coords"]) for frame in (document, *document["file_frames"])]
    assert report["adaptive"]
    assert counts == [report["vertices"]] * 4
