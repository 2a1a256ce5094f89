"""Rigid origami with closed forms. Some creases are driven, and the free ones must follow."""

from dataclasses import replace

import numpy as np
import pytest

import creaselab
from creaselab_mesh.planarize import planarize
from drawings import draw

WITHIN = 0.005
solvers = pytest.mark.parametrize("solver", ["equilibrium", "dynamic"])


def fold_driving(pattern, driven, solver, **options):
    free = np.isin(pattern.assignments, ["M", "V"]) & ~driven
    pattern = replace(
        pattern,
        assignments=np.where(free, "U", pattern.assignments),
        angles=np.where(free, 0, pattern.angles),
    )
    design = creaselab.Design(pattern, material=creaselab.MATERIALS["rigid-panels"])
    model = creaselab.fold(design, solver=solver, backend="cpu", refine=0, **options)
    assert model.report.converged
    return model


def miura_measures(tilt, solver):
    """H, S, L and both fold angles, for sides of 1 at 60 degrees. Only the straight creases are driven."""
    pattern = creaselab.generate("miura", cells=(4, 4), angle=60, fold=2 * tilt).pattern
    straight = np.ptp(pattern.vertices[pattern.edges, 1], axis=1) < 1e-9
    model = fold_driving(pattern, straight, solver)
    unit = model.design.sheet_size / pattern.size
    x, y = (model.flat - model.flat.min(axis=0)).T / unit
    row = np.rint(y / np.sin(np.pi / 3)).astype(int)
    grid = np.empty((5, 5, 3))
    grid[np.rint(x - row % 2 / 2).astype(int), row] = model.positions / unit
    along, across = grid[3, 1] - grid[1, 1], grid[1, 3] - grid[1, 1]
    normal = np.cross(along, across)
    height = abs((grid[2, 1] - grid[1, 1]) @ normal) / np.linalg.norm(normal)
    angles, creases = np.degrees(model.angles) * np.sign(pattern.angles), pattern.assignments != "B"
    families = (angles[creases & family].mean() for family in (straight, ~straight))
    return np.array([height, np.linalg.norm(across) / 2, np.linalg.norm(along) / 2, *families])


@solvers
@pytest.mark.parametrize(
    ("tilt", "expected", "poisson_ratio"),
    [
        (15, (0.22414, 0.85836, 0.97456, 15.261, 30), -2.79904),
        (45, (0.61237, 0.77460, 0.79057, 53.130, 90), -1.50000),
        (75, (0.83652, 0.40906, 0.54794, 123.626, 150), -0.20096),
    ],
)
def test_miura(solver, tilt, expected, poisson_ratio):
    assert miura_measures(tilt, solver) == pytest.approx(expected, rel=WITHIN)
    _, width, length, *_ = np.log(miura_measures(tilt + 1, solver) / miura_measures(tilt - 1, solver))
    assert -length / width == pytest.approx(poisson_ratio, rel=WITHIN)


def vertex_angles(driver, degrees, solver):
    """The four creases' angles, between sectors of 45, 80, 135 and 100 degrees."""
    headings = np.radians([0, 45, 125, 260])
    tips = np.column_stack([np.cos(headings), np.sin(headings)])
    pattern = planarize(draw(("B", *tips, tips[0]), *(("V", (0, 0), tip) for tip in tips))).pattern
    middles = pattern.vertices[pattern.edges].mean(axis=1)
    creases = [np.linalg.norm(middles - tip / 2, axis=1).argmin() for tip in tips]
    driven = np.isin(np.arange(len(middles)), [creases[driver], creases[driver + 2]])
    return np.degrees(fold_driving(pattern, driven, solver, percent=degrees / 1.8).angles[creases])


# One driven crease leaves open which mode the flat sheet takes. Its opposite, driven alike, decides.
@solvers
@pytest.mark.parametrize(
    ("driver", "first_mode", "second_mode"),
    [(30, -14.7833, -10.3807), (90, -51.6685, -37.4544), (150, -122.0767, -103.3553)],
)
def test_vertex_of_degree_four(solver, driver, first_mode, second_mode):
    assert vertex_angles(0, driver, solver) == pytest.approx(
        [driver, first_mode, driver, -first_mode], rel=WITHIN
    )
    assert vertex_angles(1, driver, solver) == pytest.approx(
        [second_mode, driver, -second_mode, driver], rel=WITHIN
    )
