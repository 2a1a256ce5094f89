import json
import struct
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pypdfium2
import pytest
import trimesh
from PIL import Image, ImageSequence

import creaselab
from creaselab import Design, Move, Step, View
from creaselab.cli.main import main
from creaselab.formats.models.step_pictures import first_creasings, surface_at
from creaselab.render.camera import fit_camera, orbit
from creaselab.render.captions import band_height, caption_band
from creaselab.render.picture import Painter
from creaselab.render.storyboard import STANDING_VIEW, STEP_PAUSE, storyboard

CAPTIONS = ["Fold in <half>.", "Переверните.", "Stand it up."]
CARD = (
    replace(Design.blank(), title="Card")
    .fold_onto((0, 1), (0, 0), caption=CAPTIONS[0])
    .turn_over(caption=CAPTIONS[1])
    .fold_along([(0.5, 0), (0.5, 0.5)], layers="all", angle=90, caption=CAPTIONS[2])
)
VIEW = View(pixels=(120, 90))
SMALL = ["--pixels", "64", "48"]


@pytest.fixture(scope="module")
def played():
    return creaselab.steps(CARD)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    creaselab.save(CARD, "card.fold")


def pdf_text(path):
    return "".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))


def test_every_format_is_written_and_the_report_lists_the_steps(capsys):
    names = [f"out.{end}" for end in ("fold", "obj", "stl", "glb", "gltf", "png", "gif", "mp4", "svg", "pdf")]
    assert main(["steps", "card.fold", *(f"-o{name}" for name in names), *SMALL, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert {"backend", "vertices", "strain_max", "angle_mean", "reached", "solve_seconds"} < set(report)
    assert (report["converged"], report["crossings"], report["failed_step"], report["outputs"]) == (
        True,
        0,
        None,
        names,
    )
    assert [(step["number"], step["caption"], step["folded"]) for step in report["steps"]] == [
        (number, caption, True) for number, caption in enumerate(CAPTIONS, 1)
    ]
    assert report["steps"][-1]["frame"] == report["frames"] - 1
    assert all(Path(name).stat().st_size for name in names)
    assert all(caption in pdf_text("out.pdf") for caption in CAPTIONS)
    with av.open("out.mp4") as film, Image.open("out.gif") as gif:
        milliseconds = sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif))
        assert film.duration / 1000 == pytest.approx(milliseconds, rel=0.1)


def test_fold_frames_name_their_steps(played):
    played.save("out.fold")
    document = json.loads(Path("out.fold").read_bytes())
    frames = document["file_frames"]
    assert document["frame_classes"] == ["creasePattern"]
    assert [frame["frame_classes"] for frame in frames] == [["foldedForm"]] * len(played.frames)
    assert [frame["creaselab:step"] for frame in frames] == np.repeat(
        range(4), np.diff([-1, 0, *played.ends])
    ).tolist()
    assert [number for number, frame in enumerate(frames) if frame["creaselab:stepEnd"]] == list(played.ends)
    assert [frames[end]["frame_description"] for end in played.ends] == CAPTIONS
    assert creaselab.load("out.fold").steps == CARD.steps


def test_gltf_goes_through_every_frame_and_rests_at_each_steps_end(played):
    played.save("out.glb")
    data = Path("out.glb").read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document, binary = json.loads(data[20 : 20 + length]), data[28 + length :]

    def array(index):
        view = document["bufferViews"][document["accessors"][index]["bufferView"]]
        return np.frombuffer(binary, "<f4", view["byteLength"] // 4, view["byteOffset"])

    (animation,), primitive = document["animations"], document["meshes"][0]["primitives"][0]
    times, weights = (array(animation["samplers"][0][key]) for key in ("input", "output"))
    targets = np.array([array(target["POSITION"]) for target in primitive["targets"]])
    shapes = array(primitive["attributes"]["POSITION"]) + weights.reshape(len(times), -1) @ targets
    frames = (np.array(played.frames)[..., [0, 2, 1]] * (1, 1, -1)).reshape(len(played.frames), -1)
    assert (np.diff(times) > 0).all()
    assert all(abs(shapes - frame).max(axis=1).min() < 1e-7 for frame in frames)
    assert [step["caption"] for step in animation["extras"]["steps"]] == CAPTIONS
    for step, end in zip(animation["extras"]["steps"], played.ends, strict=True):
        key = abs(times - step["end"]).argmin()
        assert abs(shapes[key : key + 2] - frames[end]).max() < 1e-7
        assert times[key + 1] - times[key] > 0.3
    assert len(trimesh.load("out.glb", force="mesh", process=False).faces) == 2 * len(played.triangles)


def test_the_camera_never_crops_and_ends_on_a_three_quarter_view(played):
    beats = storyboard(played.frames, played.ends, VIEW, (400, 300), 80)
    for beat in beats:
        pixels = beat.camera.project(played.frames[beat.frame])[:, :2]
        assert ((pixels > 0) & (pixels < (400, 300))).all()
    assert [beat.frame for beat in beats] == sorted(beat.frame for beat in beats)
    assert [beat.frame for beat in beats if beat.milliseconds == STEP_PAUSE] == list(played.ends)
    assert beats[-1].camera.orientation == pytest.approx(STANDING_VIEW)
    assert (np.ptp(pixels, axis=0) / (400, 300)).max() > 0.85
    fixed = storyboard(played.frames, played.ends, View(azimuth=10, elevation=20), (400, 300), 80)
    assert all(np.allclose(beat.camera.orientation, orbit(10, 20)) for beat in fixed)


def test_a_film_pauses_on_each_step_under_its_caption_and_ends_on_the_title(played):
    played.save("out.gif", view=VIEW)
    bands = [
        *(caption_band(n, text, VIEW) for n, text in enumerate(CAPTIONS, 1)),
        caption_band(None, "Card", VIEW),
    ]
    shown = []
    for frame in ImageSequence.Iterator(Image.open("out.gif")):
        if frame.info["duration"] >= STEP_PAUSE:
            top = np.asarray(frame.convert("RGB"))[: band_height(VIEW)].astype(int)
            shown.append(np.argmin([abs(top - np.asarray(band)).mean() for band in bands]))
    assert shown == [0, 0, 1, 2, 3]


@pytest.mark.parametrize("gap", [1e-5, 1e-8])
def test_nothing_shows_of_a_layer_that_lies_a_hair_below_another(gap):
    """The lower half has a crease, and its other colour, under the plain upper half."""
    design = Design.blank().fold_along([(0, 0.3), (0.3, 0)], unfold=True).fold_onto((1, 1), (0, 0))
    folded = creaselab.steps(design)._folded
    x, y = folded.mesh.points.T
    over = np.maximum(x + y, 0)
    lying = np.column_stack([x - over, y - over, gap * over])
    last = replace(folded, states=(*folded.states[:-1], lying))
    surface = surface_at(last, len(last.states) - 1, first_creasings(last))
    camera = fit_camera(orbit(20, 50), [lying], 300, 300)
    picture = np.asarray(
        Painter(last.mesh, [lying], View(pixels=(300, 300)), camera.zoom).paint(surface, camera)
    )
    under = np.linspace((-0.4, -0.3, 0), (-0.3, -0.4, 0), 30) * design.sheet_size
    columns, rows, _ = camera.project(under).astype(int).T
    assert picture[rows, columns].min() > 170


def test_lines_appear_as_they_are_folded(played):
    creasings = first_creasings(played._folded)
    counts = [
        np.count_nonzero(surface_at(played._folded, frame, creasings).lines) for frame in (0, *played.ends)
    ]
    assert counts[0] < counts[1] == counts[2] < counts[3]


@pytest.mark.parametrize("before", [0, 1])
def test_a_step_that_cannot_be_folded_is_named_and_the_earlier_ones_are_written(capsys, before):
    torn = Step("fold", "Only half", (Move([(0.5, 0.5), (0.5, 0)], 180),))
    steps = [*[Step("turn", "First")] * before, torn, Step("turn", "Never")]
    creaselab.save(replace(CARD, steps=tuple(steps)), "bad.fold")
    assert (
        main(["steps", "bad.fold", "-oout.fold", "-oout.pdf", "-oout.gif", "-oout.glb", *SMALL, "--json"])
        == 1
    )
    report = json.loads(capsys.readouterr().out)
    assert report["reason"].startswith(f"step {before + 1} (Only half): ")
    assert (report["failed_step"], [step["folded"] for step in report["steps"]]) == (
        before + 1,
        [True] * before + [False] * 2,
    )
    assert ("First" in pdf_text("out.pdf"), "Never" in pdf_text("out.pdf")) == (bool(before), False)
    assert creaselab.load("out.fold").steps == tuple(steps)
    assert main(["steps", "bad.fold", "--no-play"]) == 1
    assert f"step {before + 1} (Only half): " in capsys.readouterr().out


def test_diagrams_are_the_same_however_they_are_asked_for(played, capsys):
    assert main(["steps", "card.fold", "--no-play", "-oa.pdf", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["played"] is False
    played.save("b.pdf")
    creaselab.save_diagrams(CARD, "c.pdf")
    assert Path("a.pdf").read_bytes() == Path("b.pdf").read_bytes() == Path("c.pdf").read_bytes()
    assert main(["steps", "card.fold", "--no-play", "-oa.pdf", "--page", "Letter"]) == 0
    assert pypdfium2.PdfDocument("a.pdf")[0].get_size() == pytest.approx((612, 792))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["plain.fold", "-oa.gif"], "plain.fold: the design has no steps"),
        (["card.fold", "-oa.pdf", "-oa.dxf"], "a.dxf: "),
        (["card.fold", "-ocard.fold"], "the design being folded"),
        (["card.fold", "-oa.pdf", "-oa.gif", "--no-play"], "a.gif: this needs the steps to be played"),
        (["card.fold", "-oa.pdf", "--solid", "1mm"], "solid"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(capsys, words, message):
    creaselab.save(Design.blank(), "plain.fold")
    assert main(["steps", *words]) == 2
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["card.fold", "plain.fold"]


def test_letters_that_a_film_cannot_show_are_warned_of(capsys):
    for caption, count in (("Переверните.", 0), ("No font has \U0003fffd.", 1)):
        creaselab.save(Design.blank().turn_over(caption=caption), "odd.fold")
        assert main(["steps", "odd.fold", "-o", "odd.gif", "--json", *SMALL]) == 0
        assert len(json.loads(capsys.readouterr().out)["warnings"]) == count
