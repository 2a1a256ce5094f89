"""Pictures and files of a `fold` result that lies flat, against what `layers` says of the same pattern."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
import shapely
from PIL import Image

import creaselab
from creaselab.flat.stacking import Stacker
from creaselab.render.picking import paper_at
from layer_checks import creased, strip
from stack_checks import FaceOn, woven

DESIGNS = {
    "square-twist": lambda: creaselab.generate("square-twist", cells=(2, 2)),
    "frog-base": lambda: creaselab.generate("frog-base"),
    "windmill-base": lambda: creaselab.generate("windmill-base"),
    "woven": woven,
}


@pytest.mark.parametrize("front", [True, False])
@pytest.mark.parametrize("name", DESIGNS)
def test_each_place_shows_the_outermost_face_of_its_stack(name, front):
    seen = FaceOn(creaselab.fold(DESIGNS[name]()), front)
    assert len(seen.faces) > 100
    assert seen.wrong(seen.software()) == 0
    for pixel, face in list(zip(seen.pixels, seen.faces, strict=True))[::10]:
        assert seen.shot.shape.mesh.pattern_faces[paper_at(seen.shot, pixel).triangle] == face


def test_a_cycle_needs_its_patches():
    model, wrong = creaselab.fold(woven()), 0
    for front in (True, False):
        seen = FaceOn(model, front, change=lambda layers: replace(layers, patches=None))
        wrong += seen.wrong(seen.software())
    assert wrong > 0


@pytest.mark.parametrize("suffix", [".png", ".gif"])
@pytest.mark.parametrize("percent", [100, -100])
def test_saved_pictures_use_the_solved_order(suffix, percent, tmp_path, monkeypatch):
    model = creaselab.fold(woven(), percent, frames=3)
    view = creaselab.View(pixels=(120, 120), azimuth=0, elevation=0.9 * percent)

    def last_frame(name):
        model.save(path := tmp_path / f"{name}{suffix}", view=view)
        with Image.open(path) as image:
            image.seek(image.n_frames - 1)
            return np.asarray(image.convert("RGB"), int)

    solved = last_frame("solved")
    monkeypatch.setattr(Stacker, "layers", lambda *_: None)
    assert abs(last_frame("estimated") - solved).max() > 40


def face_orders(model, path):
    model.save(path)
    document = json.loads(path.read_text())
    return document, [frame.get("faceOrders") for frame in (document, *document["file_frames"])]


@pytest.mark.parametrize("percent", [100, -100])
@pytest.mark.parametrize("name", ["windmill-base", "woven"])
def test_a_flat_result_lists_every_pair_of_triangles_that_overlap(name, percent, tmp_path):
    model = creaselab.fold(DESIGNS[name](), percent, refine=3)
    document, (orders, inherited) = face_orders(model, tmp_path / "flat.fold")
    assert inherited == []
    corners = np.array(document["vertices_coords"])[document["faces_vertices"]] / model.design.pattern.size
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    plane = np.linalg.svd(normals)[2][1:]
    shapes = shapely.buffer(shapely.polygons(corners @ plane.T), -1e-4)
    pairs = {(f, g) for f, g in itertools.combinations(range(len(shapes)), 2) if shapes[f] & shapes[g]}
    assert sorted((min(f, g), max(f, g)) for f, g, _ in orders) == sorted(pairs)

    # Across a valley, each triangle lies on the other's front.
    signs = {(f, g): sign for f, g, sign in orders}
    mesh = model._folded.mesh
    for (f, g), angle in zip(
        mesh.edge_triangles[mesh.driven].tolist(), mesh.angles[mesh.driven], strict=True
    ):
        assert signs.get((f, g), signs.get((g, f))) == np.sign(angle * percent)
    assert creaselab.layers(tmp_path / "flat.fold").foldable


def test_only_frames_that_lie_flat_and_have_an_order_list_one(tmp_path):
    path = tmp_path / "out.fold"
    _, orders = face_orders(creaselab.fold(strip([1, 2, 1], "VM"), frames=3), path)
    assert [bool(each) for each in orders] == [False, False, False, True]
    for model in (
        creaselab.fold(strip([1, 2, 1], "VM"), 98),
        creaselab.fold(strip([2, 1, 2], "VV")),
        creaselab.fold(creaselab.generate("crane")),
    ):
        assert face_orders(model, path)[1] == [None, None]


@pytest.mark.parametrize("shut", [False, True])
def test_a_free_hinge_is_a_fold_only_if_it_has_shut(shut):
    design = creased(("V", (0.8, 0), (0.8, 1)), ("U", (0.2, 0), (0.2, 1)))
    mesh = creaselab.fold(design, 0)._folded.mesh
    x, y = (mesh.points / mesh.scale + mesh.origin).T
    x = np.minimum(np.maximum(x, 0.4 - x) if shut else x, 1.6 - x)
    orders = Stacker(design).face_orders(mesh, mesh.scale * np.column_stack([x, y, 0 * x]), 100)
    assert len(np.unique(mesh.pattern_faces[orders[:, :2]])) == 2 + shut
