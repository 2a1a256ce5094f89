"""glTF, loaded with trimesh, and images on the paper."""

import base64
import json
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image

from creaselab import Design, InputError, View, fold, save
from creaselab.cli.main import main
from creaselab_mesh.planarize import planarize
from drawings import box, draw

TITLE = '=</b> "折り鶴"\n\\'
DRAWING = draw(box(0, 0, 4, 2), ("V", (1, 0), (0, 1)))
DESIGN = Design(planarize(replace(DRAWING, angles=DRAWING.angles / 2)).pattern, title=TITLE, author="A & B")
RED, GREEN, BLUE, BLACK = (200, 0, 0), (0, 200, 0), (0, 0, 200), (0, 0, 0)


@pytest.fixture(scope="module")
def model():
    return fold(DESIGN, frames=4, refine=4)


@pytest.fixture
def textures(tmp_path):
    """The upper left quarter is red on the front and green on the back."""
    for side, colour in (("front", RED), ("back", GREEN)):
        image = Image.new("RGB", (40, 40), BLUE)
        image.paste(colour, (0, 0, 20, 20))
        image.save(tmp_path / f"{side}.png")
    return {f"{side}_texture": tmp_path / f"{side}.png" for side in ("front", "back")}


def sides_of(path):
    meshes = trimesh.load(path, process=False).geometry.values()
    return sorted(meshes, key=lambda mesh: mesh.visual.material.name != "Front")


def y_up(positions):
    x, y, z = np.moveaxis(positions, -1, 0)
    return np.stack([x, z, -y], axis=-1)


def colour_at(mesh, u, v):
    """trimesh's v points up."""
    image = mesh.visual.material.baseColorTexture.convert("RGB")
    return image.getpixel((int(u * (image.width - 1)), int((1 - v) * (image.height - 1))))


@pytest.mark.parametrize("suffix", [".glb", ".gltf"])
def test_at_rest_it_is_the_folded_model_in_metres_with_y_up_and_sharp_creases(model, tmp_path, suffix):
    model.save(tmp_path / f"a{suffix}")
    front, back = sides_of(tmp_path / f"a{suffix}")
    assert front.triangles == pytest.approx(y_up(model.positions[model.triangles]), abs=1e-8)
    assert back.triangles == pytest.approx(front.triangles[:, ::-1])
    assert front.area == pytest.approx(0.15 * 0.075, rel=1e-3)
    for side in (front, back):
        assert (side.vertex_normals[side.faces] * side.face_normals[:, None]).sum(axis=2).min() > 0.99
    assert len(front.vertices) < 2 * len(model.positions)


def test_the_animation_passes_through_every_frame(model, tmp_path):
    model.save(tmp_path / "a.gltf")
    document = json.loads((tmp_path / "a.gltf").read_text())
    data = base64.b64decode(document["buffers"][0]["uri"].split(",")[1])

    def read(index, kind="<f4"):
        accessor = document["accessors"][index]
        view = document["bufferViews"][accessor["bufferView"]]
        return np.frombuffer(data, kind, view["byteLength"] // 4, view["byteOffset"]).reshape(
            accessor["count"], -1
        )

    (sampler,) = document["animations"][0]["samplers"]
    times = read(sampler["input"]).ravel()
    assert (np.diff(times) > 0).all()
    frames = [model.frames[0], *model.frames, model.frames[-1]]
    for side, primitive in zip((1, -1), document["meshes"][0]["primitives"], strict=True):
        faces = read(primitive["indices"], "<u4").reshape(-1, 3)
        for weights, frame in zip(read(sampler["output"]).reshape(len(times), -1), frames, strict=True):
            positions, normals = (
                read(primitive["attributes"][key])
                + np.tensordot(weights, [read(t[key]) for t in primitive["targets"]], 1)
                for key in ("POSITION", "NORMAL")
            )
            assert positions[faces[:, ::side]] == pytest.approx(y_up(frame[model.triangles]), abs=1e-7)
            true = trimesh.triangles.normals(positions[faces])[0]
            assert (normals[faces] * true[:, None]).sum(axis=2).min() > 0.99
    assert (document["nodes"][0]["name"], document["asset"]["copyright"]) == (TITLE, "A & B")


def test_each_side_shows_its_colour_with_the_crease_in_place(model, tmp_path):
    model.save(tmp_path / "a.glb", view=View(front="#c80000", back="#00c800"))
    front, back = sides_of(tmp_path / "a.glb")
    assert (colour_at(front, 0.875, 0.25), colour_at(back, 0.125, 0.25)) == (RED, GREEN)
    across = np.linspace(-0.002, 0.002, 20)
    assert max(colour_at(front, 0.125 + step, 0.25)[1] for step in across) > 80  # Light, on dark paper.
    assert min(colour_at(back, 0.875 + step, 0.25)[1] for step in across) < 150


def test_both_images_read_rightly_in_gltf(tmp_path, textures):
    fold(DESIGN, 0, refine=8).save(tmp_path / "a.glb", view=View(**textures))
    # From above with -z up, +x is on the right; from below it is on the left.
    for mesh, colour, right in zip(sides_of(tmp_path / "a.glb"), (RED, GREEN), (1, -1), strict=True):
        assert mesh.face_normals[:, 1] == pytest.approx(right)
        for (x, _, z), place in zip(
            mesh.triangles_center, mesh.visual.uv[mesh.faces].mean(axis=1), strict=True
        ):
            if min(abs(x), abs(z)) > 0.004:
                assert colour_at(mesh, *place) == (colour if right * x < 0 and z < 0 else BLUE)


@pytest.mark.parametrize("suffix", [".png", ".gif"])
@pytest.mark.parametrize(("azimuth", "elevation", "channel"), [(0, 90, 0), (180, -90, 1)])
def test_both_images_read_rightly_in_pictures(tmp_path, textures, suffix, azimuth, elevation, channel):
    view = View(azimuth=azimuth, elevation=elevation, pixels=(80, 40), **textures)
    fold(DESIGN, 0).save(tmp_path / f"a{suffix}", view=view)
    quarters = np.asarray(Image.open(tmp_path / f"a{suffix}").convert("RGB"))[10::20, 25::30]
    assert quarters.argmax(axis=2).tolist() == [[channel, 2], [2, 2]]


def test_images_come_upright_and_opaque_in_any_mode(model, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # Shown turned a quarter clockwise.
    photo = Image.new("RGBA", (4, 2))
    photo.putpixel((0, 0), BLACK)
    photo.save(tmp_path / "turned.png", exif=exif)
    Image.fromarray(np.full((2, 2), 0x8000, np.uint16)).save(tmp_path / "deep.png")
    view = View(front="#c80000", front_texture=tmp_path / "turned.png", back_texture=tmp_path / "deep.png")
    model.save(tmp_path / "a.glb", view=view)
    front, back = sides_of(tmp_path / "a.glb")
    assert (colour_at(front, 1, 1), colour_at(front, 0, 1), colour_at(back, 0, 0)) == (BLACK, RED, (128,) * 3)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("none.png", "no such file"),
        ("text.png", "no image"),
        ("short.png", "truncated"),
        (".", "can't be read"),
    ],
)
def test_a_bad_image_is_refused_with_its_name(tmp_path, textures, name, cause):
    (tmp_path / "text.png").write_text("words")
    (tmp_path / "short.png").write_bytes(textures["front_texture"].read_bytes()[:80])
    with pytest.raises(InputError, match=cause) as refusal:
        View(back_texture=tmp_path / name)
    assert str(refusal.value).startswith(f"back-texture: {tmp_path / name}")


def test_the_command_animates_by_default_and_repeats_its_bytes(tmp_path, monkeypatch, textures):
    monkeypatch.chdir(tmp_path)
    save(DESIGN, "in.fold")
    words = ["fold", "in.fold", "--refine", "0", "--front-texture", "front.png", "-o"]
    assert (
        main([*words, "a.gltf"]) == main([*words, "b.gltf"]) == main([*words, "c.gltf", "--frames", "1"]) == 0
    )
    a, b, c = ((tmp_path / f"{name}.gltf").read_text() for name in "abc")
    assert a == b
    assert ("animations" in json.loads(a), "animations" in json.loads(c)) == (True, False)
