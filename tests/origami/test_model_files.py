"""PNG, GIF, OBJ and STL of a folded sheet, and the flags that shape the pictures."""

import argparse
import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageSequence

from creaselab.cli.pictures import add_view_arguments, view_from
from creaselab.formats.films import encode_film
from creaselab.formats.models.obj import encode_obj
from creaselab.formats.models.pictures import encode_png, fold_film
from creaselab.formats.models.stl import encode_stl
from creaselab.render.camera import fit_camera, follow_states, orbit
from creaselab.render.picture import draw_pictures
from creaselab.render.view import View
from creaselab_mesh.errors import InputError
from sheets import fold_pleats, pleats

MESH = pleats([120, -60])
STATES = [fold_pleats(MESH, [120 * share, -60 * share]) for share in (0, 0.3, 0.6, 1)]
SMALL = View(pixels=(160, 120), background="#f3f5f9")
AWKWARD_TITLES = ["", "solid", "鶴 é " * 40, "a\nv 1 2 3\rf 1 2 3\u2028v 0 0 0", "ends in \\", "byte \udcff"]


def encode_gif(*arguments):
    return encode_film(fold_film(*arguments), ".gif")


def test_png_has_its_size_and_title_and_repeats_exactly():
    data = encode_png(MESH, STATES[-1], SMALL, "折り鶴")
    image = Image.open(io.BytesIO(data))
    assert (image.format, image.size, image.text["Title"]) == ("PNG", (160, 120), "折り鶴")
    assert data == encode_png(MESH, STATES[-1], SMALL, "折り鶴")


@pytest.mark.parametrize("colouring", ["paper", "strain"])
def test_gif_shows_every_state_and_pauses_at_the_ends(colouring):
    view = View(pixels=SMALL.pixels, background=SMALL.background, colouring=colouring)
    gif = Image.open(io.BytesIO(encode_gif(MESH, STATES, view, "pleats")))
    assert (gif.info["loop"], gif.info["comment"]) == (0, b"pleats")
    durations, colours = [], set()
    for frame, exact in zip(ImageSequence.Iterator(gif), draw_pictures(MESH, STATES, view), strict=True):
        pixels = np.asarray(frame.convert("RGB")).astype(int)
        assert abs(pixels - np.asarray(exact)).mean() < 1
        assert pixels[0, 0].tolist() == [0xF3, 0xF5, 0xF9]
        durations.append(frame.info["duration"])
        colours |= set(map(tuple, pixels.reshape(-1, 3).tolist()))
    assert len(colours) <= 256
    assert min(durations[0], durations[-1]) > max(durations[1:-1])


def test_the_camera_closes_in_smoothly_and_never_crops():
    sizes = [1.0, 0.98, 0.5, 0.8, 0.4, 0.45, 0.3, 0.2]
    states = [STATES[0] * size for size in sizes]
    cameras = follow_states(orbit(0, 90), states, 160, 120)
    for camera, state in zip(cameras, states, strict=True):
        pixels = camera.project(state)[:, :2]
        assert (pixels > 7).all()
        assert (pixels < (153, 113)).all()
    zooms = np.array([camera.zoom for camera in cameras])
    assert (np.diff(zooms) > 0).all()
    assert zooms[[0, -1]] == pytest.approx(
        [fit_camera(orbit(0, 90), [states[i]], 160, 120).zoom for i in (0, -1)]
    )


@pytest.mark.parametrize("count", [1, 3])
def test_gif_of_paper_that_does_not_move(count):
    gif = Image.open(io.BytesIO(encode_gif(MESH, STATES[:1] * count, SMALL, "")))
    assert (gif.format, gif.size) == ("GIF", (160, 120))


def obj_rows(data, word):
    lines = data.decode().replace("\\\n", " ").splitlines()
    return [line.split()[1:] for line in lines if line.split()[0] == word]


@pytest.mark.parametrize("title", AWKWARD_TITLES)
def test_obj_holds_the_shape_and_the_flat_sheet_exactly(title):
    data = encode_obj(MESH, STATES[-1], title)
    assert np.array_equal(np.array(obj_rows(data, "v"), float), STATES[-1])
    assert np.array_equal(np.array(obj_rows(data, "vt"), float), MESH.points)
    assert obj_rows(data, "f") == [[f"{i}/{i}" for i in corners] for corners in MESH.triangles + 1]


def test_obj_marks_creases_and_borders():
    marks = obj_rows(encode_obj(MESH, STATES[-1], "e 1 2 3 0"), "#e")
    assert [mark for mark in marks if mark[2] != "0"] == [
        ["3", "4", "2", "120", "0"],
        ["5", "6", "3", "-60", "0"],
    ]
    assert len(marks) == 2 + 8


@pytest.mark.parametrize("title", AWKWARD_TITLES)
def test_stl_is_binary_and_in_millimetres(title):
    data = encode_stl(MESH, STATES[-1], title)
    assert not data.lstrip().lower().startswith(b"solid")
    assert struct.unpack_from("<I", data, 80) == (len(MESH.triangles),)
    facets = np.array(list(struct.iter_unpack("<12fxx", data[84:]))).reshape(-1, 4, 3)
    assert facets[:, 1:] == pytest.approx(STATES[-1][MESH.triangles] * 1000, abs=1e-4)
    assert facets[0, 0] == pytest.approx([0, 0, 1])


@pytest.mark.parametrize("title", AWKWARD_TITLES)
def test_any_title_fits_in_a_picture(title):
    view, wanted = View(pixels=(16, 16), colouring="strain"), title.replace("\udcff", "?")
    assert Image.open(io.BytesIO(encode_png(MESH, STATES[0], view, title))).text.get("Title", "") == wanted
    gif = Image.open(io.BytesIO(encode_gif(MESH, STATES[:2], view, title)))
    assert gif.info.get("comment", b"").decode() == wanted


def view_of(words):
    parser = argparse.ArgumentParser()
    add_view_arguments(parser)
    return view_from(parser.parse_args(words.split()))


def test_flags_make_a_view():
    assert view_of("") == View()
    assert view_of("--view -30 20 --pixels 64 48 --strain --back teal --no-creases") == View(
        azimuth=-30, elevation=20, pixels=(64, 48), colouring="strain", back="teal", creases=False
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--view nan 0", "--view: the azimuth"),
        ("--view 0 91", "--view: the elevation"),
        ("--pixels 0 100", "--pixels: each side"),
        ("--pixels 100 100000", "--pixels: each side"),
        ("--front reddish", "--front: 'reddish' is not a colour"),
        ("--back rgb(300,0,0)", "--back: .* is not a colour"),
        ("--background #ffffff00", "--background: .* see-through"),
    ],
)
def test_bad_flags_are_named(words, message):
    with pytest.raises(InputError, match=message):
        view_of(words)


@pytest.mark.parametrize(
    "options",
    [{"azimuth": 10}, {"pixels": 500}, {"pixels": (50.5, 50)}, {"colouring": "x"}, {"front": (1, 2, 3)}],
)
def test_bad_views_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options)).replace("azimuth", "elevation is missing")):
        View(**options)
