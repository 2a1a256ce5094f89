import json
from dataclasses import replace

import numpy as np
import pytest
import shapely
from scipy.optimize import minimize
from scipy.spatial.distance import pdist

import creaselab
from creaselab.cli.main import main
from creaselab.folding import sheet_of
from creaselab.formats.models.stl import FACET, HEADER_BYTES
from creaselab.stacked import building, meshing, route
from creaselab.stacked.flattened import Flattened
from creaselab.stacked.heights import Rooms
from creaselab.stacked.plan import Plan, drawn_back
from creaselab.stacked.programme import Limits, Rows, Springs, minimise
from creaselab.stacked.route import by_layers, with_room
from creaselab_kernels._overlay import Overlay
from creaselab_kernels.cpu import Cpu
from creaselab_lattice.contact.sheets import paper_contact
from creaselab_lattice.measure import count_crossings, measure, triangle_strains
from exact import intersections
from layer_checks import creased, grid, pinwheel, strip


def nothing():
    pass


def flat_crane():
    return creaselab.generate("crane", wings=0)


def halved_four_times():
    """A strip whose folds all lie inside each other."""
    letters = ""
    for _ in range(4):
        letters += "V" + letters[::-1].translate(str.maketrans("MV", "VM"))
    return strip([1] * 16, letters)


def with_a_cut():
    """Two flaps side by side, folded to opposite sides."""
    return creased(("C", (0.5, 0.6), (0.5, 1)), ("V", (0, 0.6), (0.5, 0.6)), ("M", (0.5, 0.6), (1, 0.6)))


def rounded_frog():
    design = creaselab.generate("frog-base")
    size = design.pattern.size
    turned = design.pattern.vertices @ [[0.8, 0.6], [-0.6, 0.8]] / size
    return replace(design, pattern=replace(design.pattern, vertices=turned.round(6)))


def as_one(triangles, touches):
    numbers = np.arange(triangles.max() + 1)
    for first, second in touches:
        numbers[second] = first
    return numbers[triangles]


def room_at_centres(positions, triangles):
    """Straight up or down to the next layer, by brute force."""
    corners, rooms = positions[triangles], np.full(len(triangles), np.inf)
    centres = corners.mean(axis=1)
    for number, (a, b, c) in enumerate(corners):
        shares = (centres - a)[:, :2] @ np.linalg.inv(np.array([b - a, c - a])[:, :2])
        over = (shares.min(axis=1) > 0) & (shares.sum(axis=1) < 1) & (np.arange(len(rooms)) != number)
        heights = abs(a[2] + shares @ [b[2] - a[2], c[2] - a[2]] - centres[:, 2])
        rooms[over] = np.minimum(rooms, heights)[over]
    return rooms


@pytest.fixture(scope="module")
def crane():
    return creaselab.fold(flat_crane(), contact=True, refine=0, frames=5)


def test_the_crane_is_built_from_its_layers(crane):
    report = crane.report
    assert (report.converged, report.route, report.crossings, report.wrong_way) == (True, "layer-order", 0, 0)
    assert 0.93 < report.reached < 0.995
    assert report.strain_max < 0.02
    assert report.touches
    for first, second in report.touches:
        assert (crane.positions[first] == crane.positions[second]).all()


def test_its_frames_are_only_the_two_that_are_known_not_to_cross(crane):
    assert len(crane.frames) == len(crane.report.frame_strains) == 2
    assert crane.frames[0] == pytest.approx(np.pad(crane.flat, ((0, 0), (0, 1))))


def test_its_gaps_survive_stl(crane, tmp_path):
    crane.save(tmp_path / "crane.stl")
    corners = np.frombuffer((tmp_path / "crane.stl").read_bytes(), FACET, offset=HEADER_BYTES + 4)["corners"]
    positions, triangles = np.unique(corners.reshape(-1, 3).astype(float), axis=0, return_inverse=True)
    assert len(positions) == len(crane.positions) - len(crane.report.touches)
    assert intersections(positions, triangles.reshape(-1, 3)) == 0

    rooms = room_at_centres(positions, triangles.reshape(-1, 3)) / (150 * np.sqrt(2))
    areas = shapely.area(shapely.polygons(crane.flat[crane.triangles]))
    assert rooms.min() > 1e-6
    assert areas[rooms < 1e-4].sum() < 0.1 * areas.sum()


def test_a_barrier_can_carry_on_from_it():
    design = flat_crane()
    (frame,) = by_layers(Cpu(), design, sheet_of(design, 0, "triangle"), [1.0], 1.0, None).frames
    assert paper_contact(frame.sheet).touches(frame.state.positions).gaps.min() > 0
    lattice = frame.sheet.lattice
    assert abs(frame.state.angles - lattice.target_angles).max() < np.pi / 4


@pytest.mark.parametrize("make", [halved_four_times, pinwheel, with_a_cut, rounded_frog])
def test_layers_lie_in_their_order_and_never_meet(make):
    model = creaselab.layers(make())
    stack = building.stacked(model, 0.3, nothing)
    mesh, positions = stack.mesh, stack.positions
    assert (stack.trouble, stack.crossed) == ("", False)
    assert intersections(positions, as_one(mesh.triangles, stack.touches)) == 0
    measures = measure(mesh, positions)
    assert measures.strain_max < 0.02
    assert 0.93 < measures.reached < 1

    # The lattice is the whole pattern and nothing else.
    pattern, drawn = model.design.pattern, (mesh.pattern_edges >= 0)
    lengths = np.bincount(mesh.pattern_edges[drawn], mesh.lengths[drawn] / mesh.scale)
    assert lengths == pytest.approx(pattern.edge_lengths * (1 + (pattern.assignments == "C")))
    faces = [shapely.Polygon(pattern.vertices[loop]).area for loop in pattern.faces]
    assert np.bincount(mesh.pattern_faces, mesh.areas / mesh.scale**2) == pytest.approx(faces)

    centres = positions[mesh.triangles].mean(axis=1)
    places = Flattened.of(model, mesh).corners.mean(axis=1)
    upper, lower = np.nonzero(np.linalg.norm(places[:, None] - places, axis=2) < 1e-5)
    above = centres[upper, 2] > centres[lower, 2]
    pairs = np.column_stack([mesh.pattern_faces[upper[above]], mesh.pattern_faces[lower[above]]])
    assert set(map(tuple, pairs.tolist())) == set(map(tuple, model.orders.tolist()))


def test_layers_take_their_real_thickness_where_there_is_room():
    design, medians = strip([3, 1, 1, 1], "VVV"), []
    for thickness in (1e-5, 2e-4):
        thick = replace(design, material=replace(design.material, thickness=thickness))
        stack = building.stacked(creaselab.layers(thick), 0.5, nothing)
        rooms = room_at_centres(stack.positions, stack.mesh.triangles)
        medians.append(np.median(rooms[np.isfinite(rooms)]))
    assert medians[0] < 2e-4 < medians[1]


def test_a_negative_percent_gives_the_mirror_image():
    design = strip([3, 1, 1, 1], "VVV")
    front, back = (creaselab.fold(design, percent, contact=True, refine=0) for percent in (100, -100))
    assert front.report.route == back.report.route == "layer-order"
    assert back.angles == pytest.approx(-front.angles)
    assert back.report.reached == pytest.approx(front.report.reached)


def test_a_crane_spreads_its_wings():
    design = creaselab.generate("crane")
    model = creaselab.fold(design, contact=True, refine=0)
    report = model.report
    assert (report.converged, report.route, report.wrong_way) == (True, "layer-order", 0)
    assert report.strain_max < 0.02
    assert intersections(model.positions, as_one(model.triangles, report.touches)) == 0
    # The corners of the sheet are the tips of the wings, the head and the tail.
    corners = np.argsort(abs(model.flat - model.flat.mean(axis=0)).sum(axis=1))[-4:]
    exact = creaselab.fold(design, refine=0)
    same = np.linalg.norm(exact.flat - model.flat[corners, None], axis=2).argmin(axis=1)
    assert pdist(model.positions[corners]) == pytest.approx(pdist(exact.positions[same]), rel=0.05)


def with_angles(design, *degrees):
    """For the creases of a strip, from its left."""
    pattern, angles = design.pattern, design.pattern.angles.copy()
    creases = np.flatnonzero(np.isin(pattern.assignments, ("M", "V")))
    creases = creases[pattern.vertices[pattern.edges[creases, 0], 0].argsort()]
    angles[creases] = np.sign(angles[creases]) * np.radians(degrees)
    return replace(design, pattern=replace(pattern, angles=angles))


def built_with_a_flap(letters, degrees=90):
    """A pleat, whose outer layer has a flap that sticks out over the others."""
    design = with_angles(strip([3, 3, 1, 1], letters), 180, 180, degrees)
    return by_layers(Cpu(), design, sheet_of(design, 0, "triangle"), [1.0], 1.0, None)


def test_a_flap_turns_away_from_the_stack_but_not_into_it():
    (frame,) = built_with_a_flap("VMV").frames
    start, tip = frame.state.positions[np.argsort(frame.sheet.mesh.points @ (1, 1e-3))[[0, -1]]]
    assert np.linalg.norm(tip - start) == pytest.approx(np.sqrt(3) * 0.15 / 8, rel=0.05)
    assert built_with_a_flap("VMM") == (
        [],
        "no order of the layers was found that leaves the flaps free to turn",
    )


def test_a_flap_that_is_blocked_is_named(monkeypatch):
    monkeypatch.setattr(route, "freeing_orders", lambda *_: np.empty((0, 2), int))
    built = built_with_a_flap("VMM", 150)
    assert built.frames == []
    assert built.trouble.startswith("the flap at (7, ")


def test_a_stack_that_is_too_thick_says_so(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(building, "GAP", 3e-3)
    creaselab.save(halved_four_times(), tmp_path / "strip.fold")
    assert main(["fold", str(tmp_path / "strip.fold"), "--contact", "--refine", "0", "--json"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert (report["route"], report["crossings"]) == ("layer-order", 0)
    assert "too thick" in report["reason"]


def test_a_model_with_crossings_is_never_handed_on(monkeypatch):
    design, honest = strip([2, 1, 1], "VV"), building.lifted
    monkeypatch.setattr(building, "lifted", lambda *given: honest(*given) * np.resize([1, -1], len(given[1])))
    built = by_layers(Cpu(), design, sheet_of(design, 0, "triangle"), [1.0], 1.0, None)
    assert built.frames == []
    assert "no way was found to part the layers at (" in built.trouble


@pytest.mark.parametrize(("percent", "cause"), [(100, "the layers have no order"), (95, "at 100%")])
def test_a_blocked_fold_says_why_the_layer_order_is_no_help(percent, cause):
    report = creaselab.fold(strip([2, 1, 2.1], "VV"), percent, contact=True, refine=4).report
    assert (report.converged, report.route, report.crossings) == (False, "forward", 0)
    assert cause in report.reason.partition("is no help")[2]


def test_any_flat_model_is_held_to_the_same_room():
    design = strip([3, 1, 1, 1], "VVV")
    (frame,) = by_layers(Cpu(), design, sheet_of(design, 0, "triangle"), [1.0], 1.0, None).frames
    squashed = replace(frame.state, positions=frame.state.positions * (1, 1, 0.01))
    assert with_room(frame).trouble == ""
    assert "pressed flat" in with_room(replace(frame, state=squashed)).trouble


def test_a_model_too_large_to_build_is_refused(monkeypatch):
    monkeypatch.setattr(meshing, "MOST_PAIRS", 10)
    design = creaselab.generate("frog-base")
    assert "too many" in by_layers(Cpu(), design, sheet_of(design, 0, "triangle"), [1.0], 1.0, None).trouble


def test_unassigned_creases_fold_flat():
    stack = building.stacked(creaselab.layers(grid([0, 1, 2, 3], [0, 1, 2])), 1.0, nothing)
    assert stack.trouble == ""
    assert np.ptp(stack.positions, axis=0)[:2] == pytest.approx(0.05, rel=0.03)
    assert triangle_strains(stack.mesh, stack.positions).max() < 0.02
    assert count_crossings(stack.mesh, stack.positions) == 0


def test_positive_rooms_mean_no_crossing_and_others_mean_one():
    model = creaselab.layers(creaselab.generate("square-base"))
    flat = Flattened.of(model, meshing.matching_mesh(model._solver.reflection, 1.0, 1.0))
    plan, overlay = drawn_back(Plan.of(flat), 1e-3, nothing)
    heights = building.lifted(plan.flat, plan.points, overlay, building.Aims(1e-4, 0, 0.02), nothing)
    overlay.settle(heights)
    rows, random, verdicts = Rooms.at_corners(overlay).rows, np.random.default_rng(0), set()
    for size in np.geomspace(1e-7, 1e-3, 8):
        shaken = heights + size * random.normal(size=len(heights))
        crossed = bool(intersections(np.column_stack([plan.points, shaken]), plan.flat.triangles))
        assert crossed == (rows.of(shaken).min() <= 0)
        verdicts.add(crossed)
    assert verdicts == {False, True}


def test_the_overlay_refuses_arrays_that_do_not_fit():
    plan, corners = np.eye(3)[:, :2].copy(), np.array([[0, 1, 2]], np.int32)
    good = [plan, corners, corners * 0 - 1, np.zeros(1, np.int32), np.zeros((1, 1), np.int8)]
    for place, bad in enumerate(
        [plan * np.nan, corners + 1, corners, good[3] + 1, np.zeros((1, 2), np.int8)]
    ):
        with pytest.raises(ValueError, match=r"finite|range|square"):
            Overlay(*good[:place], bad, *good[place + 1 :])
    with pytest.raises(ValueError, match="height"):
        Overlay(*good).settle(np.zeros(2))


@pytest.mark.parametrize("size", [4, 5, 6])
@pytest.mark.parametrize("strength", [0.3, 100.0])
def test_the_programme_agrees_with_a_general_solver(size, strength):
    random = np.random.default_rng(size)
    springs, limits = (Rows(random.integers(0, size, (n, 3)), random.normal(size=(n, 3))) for n in (12, 7))
    rest, least = random.normal(size=12), random.normal(size=7)
    found = minimise(
        size, [Springs(springs, 2.0, rest)], [Limits(limits, least, strength, 1e-8)], 1.0, nothing
    )
    expected = minimize(
        lambda x: ((springs.of(x) - rest) ** 2).sum() + strength * x[size:].sum(),
        np.zeros(size + 7),
        bounds=[(None, None)] * size + [(0, None)] * 7,
        constraints={"type": "ineq", "fun": lambda x: limits.of(x) + x[size:] - least},
        tol=1e-12,
    )
    assert found == pytest.approx(expected.x[:size], abs=1e-4)
