"""H.264 in MP4, as browsers and phones play it: 4:2:0, BT.709, a steady frame rate, and the index first."""

from __future__ import annotations

import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image

from creaselab.formats.atomic import writing
from creaselab.formats.films import Film
from creaselab.formats.output_text import one_line
from creaselab.render.view import parse_colour
from creaselab_mesh.errors import InputError

FRAME_RATE = 30
LONGEST_FRAME = 10_000
"""Milliseconds. A picture is encoded again for each frame that it lasts."""
ENCODER = "libx264"
SETTINGS = {
    "crf": "19",
    "preset": "veryfast",
    "tune": "animation",
    "colorspace": "bt709",
    "color_primaries": "bt709",
    "color_trc": "iec61966-2-1",
    "color_range": "tv",
}


def encode_mp4(film: Film) -> bytes:
    """An odd side gains a row or column of background, since colours are kept for pairs of pixels."""
    import av
    from av.video.reformatter import Colorspace, VideoReformatter

    if ENCODER not in av.codecs_available:
        raise InputError(
            f"MP4 needs {ENCODER}, which this build of PyAV lacks; install its wheel, or use GIF"
        )
    width, height = (side + side % 2 for side in film.view.pixels)
    ends = np.round(np.cumsum(np.minimum(film.milliseconds, LONGEST_FRAME)) * FRAME_RATE / 1000).astype(int)
    ends[-1] = max(ends[-1], ends[:-1].max(initial=0) + 1)
    # The index is moved to the front by opening the file again, so it needs a name.
    with (
        writing(Path("the video's temporary file")),
        tempfile.TemporaryDirectory(prefix="creaselab-") as folder,
    ):
        path = Path(folder, "film.mp4")
        with av.open(str(path), "w", options={"movflags": "+faststart"}) as container:
            container.metadata["title"] = one_line(film.title)
            stream = container.add_stream(ENCODER, FRAME_RATE, SETTINGS)
            assert isinstance(stream, av.VideoStream)
            codec = stream.codec_context
            codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p"
            # PyAV's shared converter keeps its threads for good, and hangs any process that is forked later.
            tick, converter = 0, VideoReformatter()
            for image, end in zip(film.images, ends.tolist(), strict=True):
                padded = Image.new("RGB", (width, height), parse_colour(film.view.background))
                padded.paste(image)
                rgb = av.VideoFrame.from_ndarray(np.asarray(padded), "rgb24")
                frame = converter.reformat(
                    rgb, format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range="MPEG"
                )
                while tick < end:
                    frame.pts, frame.time_base, tick = tick, Fraction(1, FRAME_RATE), tick + 1
                    container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
        return path.read_bytes()
