"""What the editor's 3D view needs of the renderer, without a window."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import creaselab
from creaselab.editing.orbit import Orbit, rotation
from creaselab.render.camera import angles_of, fit_camera, orbit
from creaselab.render.picking import crease_at, paper_at
from creaselab.render.raster import draw_surface
from creaselab.render.shot import Look, Shape, Shot
from creaselab.render.sketch import Sketcher, opposite_edges
from creaselab.render.surface import build_surface
from creaselab_mesh.planarize import planarize
from drawings import box, draw

SIDE = 200


def shot_of(design, percent, orientation):
    model = creaselab.fold(design, percent)
    mesh = model._folded.mesh
    shape = Shape(
        mesh, build_surface(mesh, model.positions), model.strains, np.zeros(len(mesh.triangles), bool)
    )
    return Shot(
        shape, Look(), fit_camera(orientation, [model.positions], SIDE, SIDE), (SIDE, SIDE), (0, 0, 0)
    )


def test_three_angles_give_back_any_orientation():
    for orientation in [*Rotation.random(20, random_state=1).as_matrix(), np.eye(3), orbit(70, -90)]:
        assert orbit(*angles_of(orientation)) == pytest.approx(orientation, abs=1e-9)


def test_a_roll_turns_the_picture_counterclockwise():
    right, up, _ = orbit(0, 90, roll=90) @ (1, 0, 0)
    assert (right, up) == pytest.approx((0, 1))
    with pytest.raises(creaselab.InputError, match="roll"):
        creaselab.View(roll=float("nan"))


def test_a_rotation_agrees_with_scipy():
    for vector in [*np.random.default_rng(2).normal(size=(9, 3)), np.zeros(3)]:
        assert rotation(vector) == pytest.approx(Rotation.from_rotvec(vector).as_matrix())


def test_the_camera_glides_to_its_goal_even_from_the_far_side():
    camera, corners = Orbit(), np.eye(3)
    camera.resize(300, 200)
    behind = np.diag([-1, 1, -1]) @ camera.camera.orientation
    camera.frame(corners, behind)
    for _ in range(100):
        camera.glide(1 / 60)
        assert np.linalg.det(camera.camera.orientation) == pytest.approx(1)
    assert not camera.is_gliding
    assert camera.camera.project(corners) == pytest.approx(
        fit_camera(behind, [corners], 300, 200).project(corners)
    )


@pytest.mark.parametrize(("kind", "percent"), [("crane", 100), ("frog-base", 100), ("miura", 70)])
def test_picking_finds_the_face_that_the_rasteriser_draws(kind, percent):
    shot = shot_of(creaselab.generate(kind), percent, orbit(20, 55))
    faces, image = shot.shape.mesh.pattern_faces, np.zeros((SIDE, SIDE, 3), np.uint8)
    numbers = np.repeat(faces[:, None] + 1, 3, axis=1).astype(np.uint8)
    draw_surface(image, shot.shape.surface, shot.camera, numbers, numbers, None, lit=False)
    agreed = []
    for x, y in np.random.default_rng(3).integers(1, SIDE - 1, (900, 2)):
        if np.ptp(image[y - 1 : y + 2, x - 1 : x + 2]) == 0:
            hit = paper_at(shot, np.array([x + 0.5, y + 0.5]))
            assert bool(hit) == bool(image[y, x, 0])
            agreed += [faces[hit.triangle] + 1 == image[y, x, 0]] if hit else []
    assert len(agreed) > 40
    assert np.mean(agreed) > 0.97


def test_a_crease_under_a_flap_is_picked_only_from_its_own_side():
    pattern = planarize(draw(box(0, 0, 4, 2), ("V", (2, 0), (2, 2)), ("F", (1, 0), (1, 2)))).pattern
    mark = pattern.assignments.tolist().index("F")
    picks = []
    for azimuth in (90, -90):
        shot = shot_of(creaselab.Design(pattern), 100, orbit(azimuth, 0))
        ends = shot.shape.mesh.edges[shot.shape.mesh.pattern_edges == mark]
        middle = shot.camera.project(shot.shape.surface.positions[ends.ravel()]).mean(axis=0)
        picks.append(crease_at(shot, middle[:2] + 2, 9))
    assert picks == [None, mark]


def test_a_sketch_has_the_normals_and_edges_of_the_full_surface():
    shape = shot_of(creaselab.generate("hypar"), 40, np.eye(3)).shape
    sketch, mesh = Sketcher(shape.mesh).surface(shape.surface.positions), shape.mesh
    assert (sketch.normals * shape.surface.normals).sum(axis=2).min() > 0.99
    others = np.stack([np.roll(mesh.triangles, shift, axis=1) for shift in (1, 2)], axis=2)
    assert (np.sort(mesh.edges[opposite_edges(mesh)]) == np.sort(others)).all()
