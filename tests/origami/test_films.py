import io

import av
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageSequence

import creaselab
from creaselab.cli.main import main
from creaselab.formats.films import Film, encode_film
from creaselab.formats.films.gif import SLACK
from creaselab_kernels import _lzw

VIEW = creaselab.View(pixels=(65, 49), background="#f3f5f9")
RED = (226, 87, 76)
DURATIONS = [500, 100, 100, 100, 1000]


def moving_square():
    for left in (0, 10, 10, 30, 44):
        image = Image.new("RGB", VIEW.pixels, VIEW.background)
        ImageDraw.Draw(image).rectangle((left, 10, left + 19, 39), RED)
        yield image


def test_a_gif_of_changes_shows_each_picture_whole():
    gif = Image.open(io.BytesIO(encode_film(Film(moving_square(), DURATIONS, VIEW, ""), ".gif")))
    for frame, exact, duration in zip(ImageSequence.Iterator(gif), moving_square(), DURATIONS, strict=True):
        assert (frame.convert("RGB").tobytes(), frame.info["duration"]) == (exact.tobytes(), duration)


def test_a_slow_fade_in_a_gif_never_falls_behind():
    images = [Image.new("RGB", VIEW.pixels, (100 + level, 90, 80)) for level in range(30)]
    gif = Image.open(io.BytesIO(encode_film(Film(images, [30] * 30, VIEW, ""), ".gif")))
    reds = [frame.convert("RGB").getpixel((30, 30))[0] for frame in ImageSequence.Iterator(gif)]
    assert reds == pytest.approx(range(100, 130), abs=SLACK)


@pytest.mark.parametrize("size", [(16, 16), (255, 17), (400, 300)])
def test_noise_that_fills_the_dictionary_many_times_is_decoded_exactly(size):
    view, random = creaselab.View(pixels=size), np.random.default_rng(0)
    corners = 255 * random.integers(2, size=(3, *size[::-1], 3), dtype=np.uint8)
    gif = Image.open(io.BytesIO(encode_film(Film(map(Image.fromarray, corners), [50] * 3, view, ""), ".gif")))
    assert np.array_equal(
        [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)], corners
    )


def test_the_compressor_refuses_arrays_that_do_not_fit():
    pixels, distances = np.zeros(4, np.uint8), np.zeros((256, 256), np.uint8)
    with pytest.raises(ValueError, match="each pixel"):
        _lzw.encode(pixels, pixels[:3].copy(), pixels, distances)
    with pytest.raises(ValueError, match="reserved"):
        _lzw.encode(pixels + 255, pixels.copy(), pixels, distances)


def test_an_mp4_is_what_browsers_play_with_true_colours_and_times():
    data = encode_film(Film(moving_square(), DURATIONS, VIEW, "折り鶴 <b>"), ".mp4")
    assert data.index(b"moov") < data.index(b"mdat")
    with av.open(io.BytesIO(data)) as container:
        (stream,) = container.streams
        assert container.metadata["title"] == "折り鶴 <b>"
        codec = stream.codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 66, 50)
        frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(stream)]
    assert len(frames) == 54
    for number, left in ((0, 0), (14, 0), (15, 10), (21, 30), (53, 44)):
        assert frames[number][25, left + 10] == pytest.approx(np.array(RED), abs=6)
        assert frames[number][25, (left + 42) % 65] == pytest.approx(np.array([243, 245, 249]), abs=6)


@pytest.mark.parametrize("suffix", [".gif", ".mp4"])
def test_drawing_stops_when_progress_raises(tmp_path, suffix):
    design = creaselab.Design.blank().add_lines([(0, 0), (1, 1)], "valley", 90)
    shares = []

    def cancel(share):
        shares.append(share)
        if share >= 0.25:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        creaselab.fold(design, frames=8).save(tmp_path / f"a{suffix}", view=VIEW, progress=cancel)
    assert (shares, list(tmp_path.iterdir())) == ([0, 0.125, 0.25], [])


def test_fold_and_run_write_mp4(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    creaselab.save(creaselab.Design.blank().add_lines([(0, 0), (1, 1)], "valley", 90), "in.fold")
    assert main(["fold", "in.fold", "-o", "a.mp4", "--pixels", "32", "32"]) == 0
    assert main(["run", "in.fold", "-o", "out", "--mp4", "--pixels", "32", "32"]) == 0
    assert main(["run", "in.fold", "--mp4"]) == 2
    for name in ("a.mp4", "out/frames.mp4"):
        with av.open(name) as container:
            assert next(container.decode(video=0)).width == 32
