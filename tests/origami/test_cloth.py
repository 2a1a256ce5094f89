"""Cloth against closed forms, and what it must never do."""

import math

import numpy as np
import pytest

import cloth as benchmark
import creaselab
from cloth_scenes import G, grid, small_drape, swatch, write_obj
from creaselab import InputError, Scene, View
from creaselab.cli.main import main
from creaselab.scenes.cloth.pictures import FLOOR, draw_frames
from creaselab_lattice.cloth import primitives, stepping
from creaselab_lattice.cloth.fabrics import FABRICS
from creaselab_lattice.cloth.wind import Air

COTTON = FABRICS["cotton"]


def last(scene):
    result = creaselab.run(scene)
    assert result.converged, result.report["reason"]
    return result.frames[-1]


def at(frame, *place):
    return frame.positions[np.linalg.norm(frame.flat - place, axis=1).argmin()]


def samples(frame):
    corners = frame.positions[frame.triangles]
    middles = (corners + np.roll(corners, 1, axis=1)) / 2
    return np.vstack([frame.positions, middles.reshape(-1, 3), corners.mean(axis=1)])


@pytest.mark.parametrize(("method", "lag"), [("backward-euler", 1.1), ("second-order", 1)])
def test_free_fall(method, lag):
    frame = last(swatch(motion={"method": method}))
    assert frame.positions[:, 2] == pytest.approx(-G * 0.2**2 / 2 * lag, rel=1e-6)
    assert frame.sizing is None


def test_still_air_gives_the_terminal_speed():
    frames = creaselab.run(swatch(30, 0.9, wind={})).frames
    speed = (frames[-2].positions - frames[-1].positions)[:, 2] / 0.03
    assert speed == pytest.approx(math.sqrt(2 * COTTON.grammage * G / (1.2 * 1.2)), rel=0.005)


def test_wind_holds_a_hanging_board_at_the_angle_of_balance():
    body = {"fabric": {"bending": 0.01, "stretch": 2000}, "rotation": [90, 0, 0]}
    wind, pins = {"velocity": [0, 1.5, 0], "skin_drag": 0}, [{"edge": "top"}]
    frame = last(swatch(40, 2, body, {"damping": 10}, wind=wind, pins=pins))
    _, across, up = at(frame, 0, 0) - at(frame, 0, 0.1)
    assert across / -up == pytest.approx(1.2 * 1.2 / 2 * 1.5**2 / (COTTON.grammage * G), rel=0.01)


def test_gusts_have_the_size_asked_for():
    places = np.random.default_rng(0).uniform(-20, 20, (4000, 3))
    gusts = Air((3, 4, 0), 0.2, 1, 1.2, 1.2, 0, 0).velocities(places, 1.0) - (3, 4, 0)
    assert np.sqrt((gusts**2).sum(axis=1).mean()) == pytest.approx(1, rel=0.05)


@pytest.mark.parametrize(("friction", "slides"), [(0.0, True), (0.3, True), (0.7, False)])
def test_friction_on_a_slope_is_coulombs(friction, slides):
    gravity, floor = [G / 2, 0, -G * math.sqrt(0.75)], {"floor": True, "position": [0, 0, -0.0004]}
    frames = creaselab.run(swatch(20, gravity=gravity, obstacles=[floor | {"friction": friction}])).frames
    a, b, c = (frames[number].positions[:, 0].mean() for number in (10, 15, 20))
    if slides:
        assert (a - 2 * b + c) / 0.05**2 == pytest.approx(G / 2 + friction * gravity[2], rel=0.02)
    else:
        assert abs(c - a) / 0.1 < 0.002


def test_a_moving_obstacle_carries_cloth_by_friction():
    table = {"box": [0.4, 0.4, 0.02], "position": [0, 0, -0.0105], "friction": 1}
    frame = last(swatch(30, 0.6, obstacles=[table | {"moves": {"time": 0.4, "shift": [0.04, 0, 0.01]}}]))
    assert at(frame, 0, 0) == pytest.approx([-0.01, -0.05, 0.01], abs=0.0015)
    assert frame.obstacles[0].positions.mean(axis=0) == pytest.approx([0.04, 0, -0.0005])


@pytest.mark.parametrize("weight", [0.5, 0.8])
def test_weighted_pins_give_as_stated(weight):
    pins = [{"at": [[0, 0.1], [0.1, 0.1]], "weight": weight}]
    frame = last(swatch(20, 1, {"rotation": [90, 0, 0]}, {"damping": 20}, pins=pins))
    assert 0.1 - at(frame, 0, 0.1)[2] == pytest.approx((1 - weight) / weight * 0.01 / 2, rel=0.01)


def test_pins_move_and_let_go():
    pins = [{"edge": "top", "moves": {"time": 0.1, "shift": [0, 0, 0.01], "turn": [0, 0, 30]}, "until": 0.12}]
    frames = creaselab.run(swatch(20, pins=pins, remeshing={"shortest": 0.02})).frames
    assert at(frames[12], 0.1, 0.1) == pytest.approx([0.05 * math.sqrt(0.75), 0.075, 0.01], abs=1e-5)
    assert at(frames[20], 0.1, 0.1)[2] < -0.01


@pytest.mark.parametrize("weight", benchmark.ELASTICA)
@pytest.mark.parametrize("stuff", ["fabric", "paper"])
def test_a_cantilever_under_its_own_weight_with_remeshing(stuff, weight):
    result = creaselab.run(benchmark.cantilever(weight, stuff))
    assert result.converged
    assert benchmark.tip_of(result) == pytest.approx(benchmark.ELASTICA[weight], rel=0.03)
    assert weight == 1 or result.motion["vertices"][-1] > result.motion["vertices"][0]


@pytest.mark.parametrize(("name", "frames"), [("drape", 6), ("flag", 4), ("sleeve", 12)])
def test_the_examples_begin_soundly_by_their_obj_files(name, frames, tmp_path):
    scene = benchmark.example(name, frames)
    scene = scene.changed({"motion.sewing": 0.1, "remeshing.shortest": 0.025}) if name == "sleeve" else scene
    scene.save(tmp_path / "scene.toml")
    assert main(["run", str(tmp_path / "scene.toml"), "-o", str(tmp_path), "--no-pictures"]) == 0
    rows = list(benchmark.checked(name, scene, tmp_path))
    assert len(rows) == 3 + (name == "sleeve")
    assert [row for row in rows if not row.met] == []


@pytest.mark.parametrize("remeshing", [False, {"shortest": 0.012}])
@pytest.mark.parametrize(
    "shape",
    [{"sphere": 0.02}, {"cylinder": [0.004, 0.3], "rotation": [90, 0, 20]}, {"box": [0.05, 0.04, 0.001]}],
)
def test_a_fast_fall_enters_no_obstacle(shape, remeshing):
    obstacles = [shape | {"position": [0, 0, -0.2]}, {"floor": True, "position": [0, 0, -0.23]}]
    scene = swatch(8, 0.26, {"mesh_size": 0.015}, obstacles=obstacles, remeshing=remeshing)
    frames = []
    result = creaselab.run(scene, on_frame=frames.append)
    assert result.converged
    assert 0 < benchmark.obstacle_gap(scene, 0, np.vstack([samples(frame) for frame in frames])) < 0.001
    assert result.frames[-1].positions[:, 2].max() > -0.2


def test_a_mesh_file_is_an_obstacle_like_its_shape(tmp_path):
    form = primitives.box(np.array([50.0, 40, 20]))
    path = write_obj(tmp_path / "box.obj", form.points, form.triangles[:, ::-1])
    shapes = {"box": [0.05, 0.04, 0.02]}, {"mesh": path, "size": 0.05}
    one, other = (last(swatch(10, 0.1, obstacles=[each | {"position": [0, 0, -0.012]}])) for each in shapes)
    assert one.positions[:, 2].min() < -0.02
    assert other.positions == pytest.approx(one.positions, abs=1e-5)


@pytest.mark.parametrize(
    ("shape", "sizes"), [("sphere", [1]), ("cylinder", [0.7, 1.5]), ("box", [np.array([1, 2, 0.5])])]
)
def test_closed_form_distances_match_the_meshes(shape, sizes):
    form = getattr(primitives, shape)(*sizes)
    points = np.random.default_rng(1).normal(size=(300, 3))
    distances, normals = form.distances(points, math.inf)
    assert distances == pytest.approx(form.mesh.nearest(points).distances, abs=0.004)
    assert form.distances(points + 1e-6 * normals, math.inf)[0] - distances == pytest.approx(1e-6, rel=1e-3)


def test_a_step_that_fails_is_halved(monkeypatch):
    scene = swatch(2, 0.2, pins=[{"at": [0, 0]}])
    usual = creaselab.run(scene).report["cloth"]["steps"]
    monkeypatch.setattr(stepping, "MOST_ITERATIONS", 2)
    result = creaselab.run(scene)
    assert result.converged
    assert result.report["cloth"]["steps"] > usual
    assert result.motion["time"].tolist() == [0, 0.1, 0.2]


def test_crushed_cloth_stops_the_run_with_its_frames_so_far():
    press = {
        "box": [0.3, 0.3, 0.02],
        "position": [0, 0, 0.02],
        "moves": {"time": 0.1, "shift": [0, 0, -0.02]},
    }
    floor = {"floor": True, "position": [0, 0, -0.001]}
    result = creaselab.run(swatch(body={"mesh_size": 0.1}, obstacles=[press, floor]))
    assert not result.converged
    assert "crushed" in result.report["reason"]
    assert len(result.frames) == 3


def test_bodies_keep_their_own_fabrics_and_paper_its_creases():
    strip = {"rectangle": [0.04, 0.02], "mesh_size": 0.007}
    bodies = [strip | {"name": name, "fabric": name} for name in FABRICS] + [
        strip | {"name": "card", "material": "card"}
    ]
    scene = swatch(
        12,
        1.2,
        motion={"damping": 20},
        bodies=bodies,
        supports=[{"body": body["name"], "edge": "left", "hold": "clamped"} for body in bodies],
        creases=[{"body": "card", "along": [[0.02, 0], [0.02, 0.02]], "draw": True, "angle": 90}],
        remeshing={"shortest": 0.005, "longest": 0.015},
    )
    frame = last(scene)
    tips = [
        np.intersect1d(frame.triangles[frame.bodies == body], np.flatnonzero(frame.flat[:, 0] > 0.0399))
        for body in range(4)
    ]
    silk, cotton, denim, card = (frame.positions[tip, 2].mean() for tip in tips)
    assert silk < cotton < denim < -0.005
    assert card == pytest.approx(0.02, rel=0.02)


def from_file(path, **keys):
    return swatch(bodies=[{"mesh": path, "fabric": "cotton"}], **keys)


@pytest.mark.parametrize("remeshing", [False, {"shortest": 0.012, "longest": 0.04}])
def test_renumbering_a_file_changes_nothing(remeshing, tmp_path):
    points, quads = grid(5, 4)
    positions, triangles = np.pad(points * 0.1 - 0.05, ((0, 0), (0, 1))), primitives.halved(quads)
    random = np.random.default_rng(2)
    order = random.permutation(len(points))
    shuffled = np.roll(random.permutation(np.argsort(order)[triangles]), 1, axis=1)
    files = (
        write_obj(tmp_path / "a.obj", positions, triangles),
        write_obj(tmp_path / "b.obj", positions[order], shuffled),
    )
    one, other = (
        last(small_drape(bodies=[{"mesh": path, "fabric": "cotton"}], remeshing=remeshing)) for path in files
    )
    assert np.array_equal(one.flat, other.flat)
    assert other.positions == pytest.approx(one.positions, abs=1e-7)
    assert all(np.abs(one.flat - point).sum(axis=1).min() < 1e-12 for point in points * 0.1)


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_tube_with_its_panel_in_vt_is_sewn_where_vt_parts(mirror, tmp_path):
    places, quads = grid(12, 3)
    turns, around = 2 * np.pi * places[:, 0], 24 * 0.02 * math.sin(math.pi / 12)
    positions = np.column_stack([0.02 * np.cos(turns), 0.02 * np.sin(turns), 0.1 * places[:, 1]])
    joined = np.where(quads % 13 == 12, quads - 12, quads)
    path = write_obj(tmp_path / "tube.obj", positions, joined, places * (mirror * around, 0.1) * 7, quads)
    result = creaselab.run(
        from_file(path, pins=[{"edge": "top"}], remeshing={"shortest": 0.012, "longest": 0.02})
    )
    frame = result.frames[-1]
    assert np.ptp(frame.flat, axis=0) == pytest.approx([around, 0.1])
    assert result.report["stitches"] > 4
    assert result.report["stitch_gap_max"] < 1e-4
    assert frame.positions[:, 2].min() == pytest.approx(0, abs=0.001)


def test_a_concave_face_is_read_whole_and_split_to_the_mesh_size(tmp_path):
    outline = np.array([[2, 0], [2, 1], [1, 1], [1, 2], [0, 2], [0, 0]]) / 20
    path = write_obj(tmp_path / "l.obj", np.insert(outline, 1, 0, axis=1), [range(6)])
    mesh = last(swatch(1, bodies=[{"mesh": path, "fabric": "silk", "mesh_size": 0.02}]))._mesh
    assert mesh.areas.min() > 0
    assert mesh.areas.sum() == pytest.approx(3 / 400)
    assert mesh.lengths.max() < 0.03


PANEL = "v 0 0 0\nv .2 0 0\nv .2 .1 0\nv 0 .1 0\n"
UNIT_SQUARE = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"


def first_frame(path, text):
    path.write_text(text)
    result = creaselab.run(from_file(path, frames=1, seconds=0.001))
    return result.frames[0], " ".join(result.report["notes"])


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("f 4 3 2 1", ""),
        ("f 1 2 3\nf 1 4 3", ""),
        ("vt 0 0\nvt 1 0\nvt 1 .5\nvt 0 .5\nf 1/1 2/2 3/3 4/4", ""),
        (UNIT_SQUARE + "f 1/1 2/2 3/3 4/4", "were not used"),
        ("vt 0 0\nf 1/1 2/1 3/1 4/1", "were not used"),
        ("v 0 0 0\nv .2 .1 0\nf 1 2 3\nf 5 6 4", "at 2 repeated vertices"),
        ("f 1 2 3 4\nl 1 3", "line 6 is no vertex or face"),
    ],
)
def test_a_flat_panel_is_the_same_however_it_was_saved(text, note, tmp_path):
    frame, notes = first_frame(tmp_path / "panel.obj", PANEL + text)
    assert np.unique(frame.flat, axis=0) == pytest.approx(np.array([[0, 0], [0, 0.1], [0.2, 0], [0.2, 0.1]]))
    assert frame.positions.shape == (4, 3)
    assert frame.flat == pytest.approx(frame.positions[:, :2])
    assert note in notes if note else not notes


def test_a_slit_in_one_piece_stays_open(tmp_path):
    text = PANEL + "v .1 .05 0\nv 0 0 0\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 6 5"
    frame, notes = first_frame(tmp_path / "slit.obj", text)
    assert (len(frame.positions), notes) == (6, "")


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("v 0 0 0\nv 200 0 0\nv 0 100 0\nf 1 2 3", "200 m across"),
        ("v 0 0 0\nv .4 0 0\nv .4 .1 .1\nv 0 .1 .1\n" + UNIT_SQUARE + "f 1 2 3 4", "strained by up to 68%"),
    ],
)
def test_a_doubtful_file_is_noted(text, note, tmp_path):
    assert note in first_frame(tmp_path / "panel.obj", text)[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 1\nf 1 2 3\nf 2 4 3",
            "not flat in two of x, y and z, so every face needs vt",
        ),
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1/1 2/2 3/3", "line 4: vt: there is no"),
        ("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3", "has no area"),
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2 3", "faces overlap"),
        ("v 0 0 0", "there are no faces"),
    ],
)
def test_a_bad_file_is_refused(text, cause, tmp_path):
    (path := tmp_path / "bad.obj").write_text(text)
    with pytest.raises(InputError, match=rf"bodies\[0\].mesh: .*bad.obj: .*{cause}"):
        creaselab.run(from_file(path))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"motion": None}, "motion: cloth moves in time"),
        ({"obstacles": [{"sphere": 0.01}]}, r"obstacles\[0\]: the body begins [\d.]+ mm inside"),
        ({"obstacles": [{"sphere": 1, "floor": True}]}, "can't be given together"),
        ({"obstacles": [{"mesh": "missing.stl"}]}, r"obstacles\[0\].mesh: missing.stl"),
        ({"pins": [{"at": [0, 0], "moves": [{"time": 2}, {"time": 1}]}]}, r"pins\[0\].moves\[1\].time"),
        ({"pins": [{"at": [0.2, 0]}]}, r"pins\[0\].at: .* misses"),
        ({"remeshing": {"shortest": 2, "longest": 1}}, "remeshing.longest"),
        ({"remeshing": {"shortest": 1e-9}}, "remeshing.shortest"),
        ({"remeshing": {"shortest": 5}}, "remeshing.shortest: 5 m is more than the largest body"),
        ({"motion.clearance": 2}, "motion.clearance: 2 m is more than the largest body"),
        ({"bodies": [{"rectangle": [1, 1], "material": "silk"}]}, "write fabric = 'silk'"),
        ({"loads": [{"edge": "left"}]}, "loads: this has a meaning only"),
        ({"bodies[0].fabric": "cottn"}, "did you mean 'cotton'"),
        ({"bodies[0].material": "card"}, "can't be given together"),
    ],
)
def test_bad_keys_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        creaselab.run(swatch().changed(keys))


@pytest.mark.parametrize("name", ["drape", "flag", "sleeve"])
def test_the_examples_are_written_back_unchanged(name, tmp_path):
    benchmark.example(name).save(tmp_path / "again.toml")
    assert Scene.load(tmp_path / "again.toml") == benchmark.example(name)


def test_pictures_show_obstacles_and_texture_only_the_cloth(tmp_path):
    from PIL import Image

    Image.new("RGB", (4, 4), "lime").save(tmp_path / "lime.png")
    frame = last(swatch(1, 0.01, obstacles=[{"floor": True, "position": [0, 0, -0.01]}]))
    for keys, strongest in (
        ({}, 0),
        ({"front_texture": tmp_path / "lime.png"}, 1),
        ({"colouring": "strain"}, 1),
    ):
        (image,) = draw_frames(
            [frame], View(azimuth=0, elevation=90, pixels=(200, 200), background="black", **keys)
        )
        floor = np.array(image.getpixel((100, 4)))
        assert np.argmax(image.getpixel((100, 80))) == strongest
        assert floor / floor[0] == pytest.approx(np.divide(FLOOR, FLOOR[0]), abs=0.02)
