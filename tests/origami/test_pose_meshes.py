import copy
import io
import json

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial.transform import Rotation

import creaselab
from creaselab.cli.main import main
from rigged import TWIST, by_the_formula, cylinder, opened, rigged_cylinder, volume

SMALL = {"around": 8, "along": 8}


def primitive_of(file):
    return file.document["meshes"][0]["primitives"][0]


def intricate(interpolation="LINEAR"):
    """Two skins, three primitives, eight weights, strides, small integers, matrices and sparse targets."""
    file, random = rigged_cylinder(**SMALL), np.random.default_rng(1)
    document, (points, triangles, _) = file.document, cylinder(**SMALL)
    count, matrix = len(points), np.eye(4)
    matrix[:3] = np.column_stack([Rotation.from_rotvec((1, 2, 3)).as_matrix() * 0.5, (1, 2, 3)])
    document["nodes"][0]["translation"] = [9, 9, 9]  # A skinned mesh's own placing is ignored.
    document["nodes"][2] |= {"scale": [1, 1.5, 0.8], "children": [4]}
    document["nodes"] += [
        {"matrix": matrix.T.ravel().tolist(), "children": [1]},
        {"translation": [0, 2, 0], "rotation": [0.6, 0, 0, 0.8]},
        {"mesh": 1, "skin": 1, "weights": [0.5]},
    ]
    document["scenes"][0]["nodes"] = [0, 3, 5]
    document["skins"].append(
        {"joints": [4, 1, 2], "inverseBindMatrices": file.add([np.linalg.inv(matrix).T] * 3)}
    )
    weights = random.multinomial(255, [1 / 8] * 8, count)
    attributes = {"POSITION": file.add(points + 5, padding=8)}
    for n in (0, 1):
        attributes[f"JOINTS_{n}"] = file.add(random.integers(3, size=(count, 4)), "uint16", padding=4)
        attributes[f"WEIGHTS_{n}"] = file.add(weights[:, 4 * n : 4 * n + 4], "uint8", normalized=True)
    sparse = {
        "count": 2,
        "indices": {"bufferView": file.view(bytes([3, 7])), "componentType": 5121},
        "values": {"bufferView": file.view(np.ones(6, "<f4").tobytes())},
    }
    document["accessors"].append({"componentType": 5126, "type": "VEC3", "count": count, "sparse": sparse})
    first = {"attributes": attributes, "targets": [{"POSITION": len(document["accessors"]) - 1}]}
    first["indices"] = file.add(triangles.ravel(), "uint8")
    small = file.add(points * 4000, "int16", padding=2, normalized=True)
    document["meshes"].append(
        {"primitives": [first, {**first, "attributes": {**attributes, "POSITION": small}}]}
    )
    times, keys = [0.25, 0.5, 1.5], 9 if interpolation == "CUBICSPLINE" else 3
    rotations = Rotation.from_rotvec(random.normal(size=(keys, 3)) / 3).as_quat()
    rotations[-1] *= -1
    file.animate(2, "rotation", times, rotations, interpolation, 1)
    file.animate(4, "translation", times, random.normal(size=(keys, 3)), interpolation, 1)
    file.animate(1, "scale", times, 1 + random.random((keys, 3)) / 4, interpolation, 1)
    file.animate(5, "weights", times, random.random(keys), interpolation, 1)
    return file


def textured(folder, **shape):
    """Its left half is red and its right half blue, by an image in a side file."""
    file, points = rigged_cylinder(seam=True, **shape), cylinder(seam=True, **shape)[0]
    Image.fromarray(np.array([[(255, 0, 0)] * 8 + [(0, 0, 255)] * 8], np.uint8)).save(
        folder / "two tones.png"
    )
    primitive_of(file)["attributes"]["TEXCOORD_0"] = file.add(points[:, :2] * (0.4, 0) + (3.5, 0.5))
    primitive_of(file)["material"] = 0
    file.document |= {
        "materials": [{"name": "Tones", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "two%20tones.png"}],
    }
    return file.write(folder / "limb.gltf")


@pytest.mark.parametrize("interpolation", ["LINEAR", "STEP", "CUBICSPLINE"])
def test_without_springs_it_is_gltfs_formula(interpolation, tmp_path):
    path = intricate(interpolation).write(tmp_path / "a.glb")
    for animation, time in (0, 0.6), (1, 0), (1, 0.4), (1, 0.5), (1, 1.1), (1, 7):
        posed = creaselab.pose(path, time, springs=False, animation=f"move{animation}")
        assert posed.positions == pytest.approx(by_the_formula(path, time, animation), abs=1e-6)


def test_every_container_reads_the_same(tmp_path):
    file = rigged_cylinder(**SMALL)
    (tmp_path / "data é.bin").write_bytes(file.data)
    paths = [file.write(tmp_path / "a.glb"), file.write(tmp_path / "b.gltf")]
    paths += (
        file.write(tmp_path / "c.GLTF", "data%20%C3%A9.bin"),
        file.write(tmp_path / "d.gltf", ".\\data é.bin"),
    )
    paths.append(file.write(tmp_path / "e.glb").rename(tmp_path / "e.vrm"))
    first, *others = (creaselab.pose(path, 1).positions for path in paths)
    assert all(np.array_equal(first, other) for other in others)


def test_strips_fans_and_props(tmp_path):
    file = rigged_cylinder(**SMALL)
    square = file.add([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)])
    fan = {"attributes": {"POSITION": square}, "mode": 6, "indices": file.add([0, 1, 3, 2], "uint8")}
    file.document["meshes"].append({"primitives": [{"attributes": {"POSITION": square}, "mode": 5}, fan]})
    file.document["nodes"][2] |= {"mesh": 1, "scale": [2, 2, 2]}
    posed = creaselab.pose(file.write(tmp_path / "a.glb"), 1)
    a, b, c = posed.positions[posed.triangles[-4:].T]
    assert np.cross(b - a, c - a) == pytest.approx(np.tile((0, 0, 4), (4, 1)), abs=1e-4)
    assert posed.positions[-1] == pytest.approx((-2, 6, 0), abs=1e-4)


def test_a_mesh_may_mix_primitives_with_and_without_joints_and_targets(tmp_path):
    file = rigged_cylinder(**SMALL)
    plate = {
        "attributes": {"POSITION": file.add([(0, 0, 0), (1, 0, 0), (0, 1, 0)])},
        "targets": [{"POSITION": file.add([(0, 0, 2)] * 3)}],
    }
    file.document["meshes"][0] |= {"primitives": [primitive_of(file), plate], "weights": [0.5]}
    file.document["nodes"][0]["translation"] = [5, 0, 0]
    path, out = file.write(tmp_path / "a.glb"), tmp_path / "b.glb"
    plain, posed = (creaselab.pose(path, 1, springs=springs, frames=2) for springs in (False, True))
    assert plain.positions == pytest.approx(by_the_formula(path, 1), abs=1e-6)
    assert plain.positions[-1] == pytest.approx((5, 1, 1))
    posed.save(out)
    assert by_the_formula(out, 1) == pytest.approx(posed.positions, abs=1e-4)


def test_a_mesh_in_a_format_without_skins_is_told_so(tmp_path, capsys):
    trimesh.creation.box().export(path := tmp_path / "box.obj")
    assert "box.obj: OBJ files have no skin" in refused(capsys, tmp_path, path)
    with pytest.raises(creaselab.InputError, match="have no skin"):
        creaselab.pose(path)


def test_weights_are_scaled_to_one_with_a_note(tmp_path):
    file, upper = rigged_cylinder(**SMALL), cylinder(**SMALL)[2]
    expected = by_the_formula(file.write(tmp_path / "a.glb"), 1)
    primitive_of(file)["attributes"]["WEIGHTS_0"] = file.add(
        np.column_stack([1 - upper, upper, 0 * upper, 0 * upper]) / 2
    )
    posed = creaselab.pose(file.write(tmp_path / "a.glb"), 1, springs=False)
    assert posed.positions == pytest.approx(expected, abs=1e-6)
    assert by_the_formula(tmp_path / "a.glb", 1) == pytest.approx(expected, abs=1e-6)
    assert "scaled to sum to 1" in posed.notes[0]
    posed.save(tmp_path / "b.glb")
    assert by_the_formula(tmp_path / "b.glb", 1) == pytest.approx(expected, abs=1e-6)


def test_the_command_restores_volume_and_reports_it(tmp_path, capsys):
    path, out = rigged_cylinder(TWIST).write(tmp_path / "a.glb"), tmp_path / "a.obj"
    points, triangles, _ = cylinder()

    def run(*flags):
        assert main(["pose", str(path), "--time", "1", "-o", str(out), "--json", *flags]) == 0
        mesh, report = trimesh.load(out, process=False), json.loads(capsys.readouterr().out)
        assert report["volume"] == pytest.approx(mesh.volume / volume(points, triangles), abs=1e-6)
        return mesh.vertices, 1 - report["volume"]

    (plain, lost), (sprung, left) = run("--springs", "off"), run()
    assert plain == pytest.approx(by_the_formula(path, 1), abs=1e-6)
    assert abs(left) < lost / 3
    for flags in ("--flex", "0"), ("--iterations", "0"), ("--flex", "root=0,0", "--flex", "elbow=0"):
        assert run(*flags)[0] == pytest.approx(plain, abs=1e-9)
    for flags in (
        ("--flex", "rise"),
        ("--bone-torque", "elbow=1"),
        ("--rest-angle", "zero"),
        ("--iterations", "2"),
    ):
        assert abs(run(*flags)[0] - sprung).max() > 0.01


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
def test_the_written_animation_plays_the_corrected_frames(suffix, tmp_path):
    file, out = intricate("CUBICSPLINE"), tmp_path / f"out{suffix}"
    file.document["nodes"].append(copy.deepcopy(file.document["nodes"][0]))
    file.document["scenes"][0]["nodes"].append(6)
    path = file.write(tmp_path / "a.glb")
    for animation in (0, 1):
        posed = creaselab.pose(path, animation=animation, frames=4, iterations=36)
        posed.save(out)
        assert abs(posed.frames[2] - by_the_formula(path, posed.times[2], animation)).max() > 0.01
        for time, frame in zip(posed.times, posed.frames, strict=True):
            assert by_the_formula(out, time, animation) == pytest.approx(frame, abs=1e-4)
        assert by_the_formula(out, 0.7, 1 - animation) == pytest.approx(
            by_the_formula(path, 0.7, 1 - animation), abs=1e-6
        )


def test_textures_are_kept_and_drawn(tmp_path):
    posed = creaselab.pose(textured(tmp_path, **SMALL), frames=5)
    view = creaselab.View(pixels=(120, 90), azimuth=0, elevation=0)
    posed.save(*(tmp_path / f"out.{suffix}" for suffix in ("glb", "png", "gif", "obj")), view=view)
    document, data = opened(tmp_path / "out.glb")
    image = document["bufferViews"][document["images"][0]["bufferView"]]
    assert data[image["byteOffset"] :][: image["byteLength"]] == (tmp_path / "two tones.png").read_bytes()
    assert document["materials"][0]["name"] == "Tones"
    assert trimesh.load(tmp_path / "out.glb").to_geometry().visual.uv is not None
    assert len(trimesh.load(tmp_path / "out.obj", process=False).visual.uv) == len(posed.positions)
    picture = np.asarray(Image.open(io.BytesIO((tmp_path / "out.png").read_bytes())))
    assert (picture[45, 55].argmax(), picture[45, 65].argmax()) == (0, 2)
    with Image.open(tmp_path / "out.gif") as gif:
        assert gif.n_frames == 5


def test_half_a_turn_is_baked_since_skinning_would_flatten_its_corrections(tmp_path):
    file, points = rigged_cylinder((0, np.pi, 0)), cylinder()[0]
    primitive_of(file)["attributes"]["NORMAL"] = file.add(np.tile((1, 0, 0), (len(points), 1)))
    posed = creaselab.pose(file.write(tmp_path / "a.glb"), 1, frames=3)
    assert np.hypot(*posed.positions[:-2, ::2].T).min() > 0.8
    posed.save(tmp_path / "b.glb")
    document, data = opened(tmp_path / "b.glb")
    (node,) = (number for number, each in enumerate(document["nodes"]) if "mesh" in each)
    assert document["nodes"][node] == {"mesh": 0}
    assert node in document["scenes"][0]["nodes"]
    assert document["animations"][0]["channels"][-1]["target"] == {"node": node, "path": "weights"}

    def last(key):
        primitive = document["meshes"][0]["primitives"][0]
        accessors = (
            document["accessors"][each[key]] for each in (primitive["attributes"], primitive["targets"][-1])
        )
        starts = (document["bufferViews"][each["bufferView"]]["byteOffset"] for each in accessors)
        return sum(np.frombuffer(data, "<f4", points.size, start).reshape(-1, 3) for start in starts)

    assert last("POSITION") == pytest.approx(posed.positions, abs=1e-5)
    assert last("NORMAL")[-2:, 0] == pytest.approx([1, -1])


def put(path, value):
    def change(file):
        *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
        owner = file.document
        for step in steps:
            owner = owner[step]
        owner[last] = value(file) if callable(value) else value

    return change


def column(*row, dtype="float32"):
    return lambda file: file.add([row] * 74, dtype)


ATTRIBUTES = "meshes.0.primitives.0.attributes"
FAULTS = {
    "has no skin": lambda file: (file.document.pop("skins"), file.document["nodes"][0].pop("skin")),
    "no mesh in the scene uses a skin": put("nodes.0.skin", None),
    "cycle: node 1 ('root') > node 2 ('elbow') > node 1": put("nodes.2.children", [1]),
    "cycle: node 2 ('elbow') > node 2": put("nodes.2.children", [2]),
    "two parents": put("nodes.0.children", [2]),
    "weights of every vertex are all zero": put(f"{ATTRIBUTES}.WEIGHTS_0", column(0, 0, 0, 0)),
    "negative weight": put(f"{ATTRIBUTES}.WEIGHTS_0", column(2, -1, 0, 0)),
    "follows joint 7": put(f"{ATTRIBUTES}.JOINTS_0", column(7, 0, 0, 0, dtype="uint8")),
    "no JOINTS_0": put(f"{ATTRIBUTES}.JOINTS_0", None),
    "not finite": put(f"{ATTRIBUTES}.POSITION", column(0, np.nan, 0)),
    "refer to vertex 99": put("meshes.0.primitives.0.indices", lambda file: file.add([0, 1, 99], "uint8")),
    "no joints": put("skins.0.joints", []),
    "skins[0].joints: it refers to number 9": put("skins.0.joints", [1, 9]),
    "2 for 3 joints": put("skins.0.joints", [1, 2, 0]),
    "run past the end": put("accessors.0.count", 9999),
    "backwards": put("animations.0.samplers.0.input", lambda file: file.add([1, 0])),
    "interpolation": put("animations.0.samplers.0.interpolation", "EASE"),
    "no rotation": put("nodes.1.rotation", [0, 0, 0, 0]),
    "expected 3 finite numbers": put("nodes.2.translation", ["0", 1, 2]),
    "draco": put("extensionsRequired", ["KHR_draco_mesh_compression"]),
    "glTF 2.0": put("asset.version", "1.0"),
}


def refused(capsys, folder, path, *flags):
    out = folder / "out.obj"
    assert main(["pose", str(path), "-o", str(out), *flags]) == 2
    assert not out.exists()
    (message,) = capsys.readouterr().err.splitlines()
    return message


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_file_gets_one_message_with_the_cause(cause, tmp_path, capsys):
    FAULTS[cause](file := rigged_cylinder(**SMALL))
    message = refused(capsys, tmp_path, file.write(tmp_path / "bad.gltf"))
    assert "bad.gltf" in message
    assert cause in message


def test_bad_containers_and_flags(tmp_path, capsys):
    file = rigged_cylinder(**SMALL)
    good, cut = file.write(tmp_path / "a.glb"), tmp_path / "cut.glb"
    cut.write_bytes(good.read_bytes()[:-40])
    assert "cut short" in refused(capsys, tmp_path, cut)
    assert "no such file" in refused(capsys, tmp_path, file.write(tmp_path / "b.gltf", "gone.bin"))
    assert "not a path from" in refused(capsys, tmp_path, file.write(tmp_path / "b.gltf", good.as_uri()))
    for cause, *flags in (
        ("flat, u, rise, fall", "--flex", "wavy"),
        ("from 0 to 1", "--flex", "0,2"),
        ("'root', 'elbow'", "--flex", "knee=u"),
        ("bone torque", "--bone-torque", "nan"),
        ("move0", "--animation", "run"),
        ("time", "--time", "-1"),
        ("iterations", "--iterations", "-1"),
        ("for designs", "--percent", "50"),
        (".stl", "-o", str(tmp_path / "a.stl")),
        ("being posed", "-o", str(good)),
    ):
        assert cause in refused(capsys, tmp_path, good, *flags)


def test_any_wrong_value_is_refused_or_harmless(tmp_path):
    def places(value, path):
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield f"{path}{key}"
            yield from places(value[key], f"{path}{key}.")

    whole, random, refusals = intricate(), np.random.default_rng(0), 0
    values = None, -1, 0, 3, 1.5, 10**30, "x", [], [[]], {}, True
    for place in random.choice(list(places(whole.document, "")), 100):
        put(place, values[random.integers(len(values))])(file := copy.deepcopy(whole))
        try:
            posed = creaselab.pose(file.write(tmp_path / "a.glb"), 1, animation=1, frames=2, iterations=2)
            posed.save(tmp_path / "b.glb")
            assert np.isfinite(posed.positions).all()
        except creaselab.InputError:
            refusals += 1
    assert refusals > 50
