import json
from dataclasses import replace

import numpy as np
import pytest

import creaselab
from creaselab import InputError, Pin
from creaselab_mesh.planarize import planarize
from drawings import box, draw

BOOK = creaselab.Design(planarize(draw(box(0, 0, 4, 2), ("V", (2, 0), (2, 2)))).pattern)
LEFT_PAGE = Pin((0, 0)), Pin((0, 2)), Pin((1.7, 0.9))


@pytest.mark.parametrize("solver", ["equilibrium", "dynamic"])
def test_a_pinned_page_stays_while_the_other_rises(solver):
    model = creaselab.fold(replace(BOOK, pins=LEFT_PAGE), 50, solver=solver)
    x, y = model.flat.T
    expected = np.column_stack([np.minimum(x, 0), y, np.maximum(x, 0)])
    assert model.report.converged
    assert model.positions == pytest.approx(expected, abs=5e-4)


def test_a_pin_takes_its_point_to_its_position():
    model = creaselab.fold(replace(BOOK, pins=[Pin((4, 2), (0.2, -0.1, 0.05))]), 30)
    assert model.positions[model.flat.sum(axis=1).argmax()] == pytest.approx([0.2, -0.1, 0.05], abs=1e-6)


def warp(model, chosen):
    points = model.positions[chosen] - model.positions[chosen].mean(axis=0)
    return np.abs(points @ np.linalg.svd(points)[2][2]).max()


def test_a_rigid_face_stays_flat_where_paper_would_bend():
    twisted = replace(BOOK, pins=(Pin((0, 0)), Pin((0, 2), (-0.07, 0.033, 0.02)), Pin((4, 0)), Pin((4, 2))))
    free, held = (creaselab.fold(replace(twisted, rigid=rigid), 0) for rigid in ([], [(1, 1)]))
    left = free.flat[:, 0] <= 0
    assert warp(free, left) > 1e-3
    assert warp(held, left) < 0.01 * warp(free, left)
    assert warp(held, ~left) > 1e-3


def test_holds_are_saved(tmp_path):
    design = replace(BOOK, pins=(Pin((1, 1)), Pin((3, 0.5), (0.1, 0.2, 0.3))), rigid=[(3, 1)])
    assert not creaselab.save(design, tmp_path / "held.fold")
    reopened = creaselab.load(tmp_path / "held.fold")
    assert (reopened.pins, reopened.rigid) == (design.pins, ((3.0, 1.0),))
    assert any("pins" in warning for warning in creaselab.save(design, tmp_path / "held.svg"))


def test_a_pin_off_the_paper_is_named():
    with pytest.raises(InputError, match=r"pin at \(9, 1\) is not on the paper"):
        creaselab.fold(replace(BOOK, pins=[Pin((9, 1))]))


@pytest.mark.parametrize(
    "entry", [{"point": [1]}, {"point": [1, "2"]}, [1, 2], {"point": [1, 1], "position": [0, 0]}]
)
def test_a_bad_pin_in_a_file_is_named(tmp_path, entry):
    path = tmp_path / "bad.fold"
    creaselab.save(BOOK, path)
    path.write_text(
        json.dumps({**json.loads(path.read_text()), "creaselab:pins": [{"point": [1, 1]}, entry]})
    )
    with pytest.raises(InputError, match=r"creaselab:pins\[1\]"):
        creaselab.load(path)
