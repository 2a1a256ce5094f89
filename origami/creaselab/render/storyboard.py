"""When each frame of a model that is folded step by step is shown, and from where.

The camera keeps still while paper moves, and glides between steps when the model has shrunk or stood up.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from creaselab.render.camera import Camera, fit_camera, orbit
from creaselab.render.view import View
from creaselab_mesh.arrays import Floats

# Times are in milliseconds.
TICK, SHORTEST_FRAME, GLIDE_FRAME = 10, 25, 50
MOTION = 800
"""For a step in which a point goes as far as the model is wide."""
MOTION_RANGE = (500, 1700)
FIRST_PAUSE, STEP_PAUSE, LAST_PAUSE = 700, 450, 2600
GLIDE_FRAMES, TURNING_FRAMES = 6, 12
LOOSEST_FRAMING = 1.3
"""Steps share a camera until one of them could be shown this much larger."""
DEEPEST_FLAT = 0.12
"""A model is flat if its depth is under this share of its width."""
TABLE_VIEW = (0.0, 62.0)
"""As a folder sees paper on a table."""
DEEPEST_LYING, LYING_VIEW = 0.55, (24.0, 48.0)
STANDING_VIEW = orbit(36.0, 33.0) @ np.array([(1, 0, 0), (0, 0, -1), (0, 1, 0)])
"""From the right of and above a finished model, which stands with y up."""


@dataclass(frozen=True, eq=False)
class Beat:
    frame: int
    step: int
    """The index of the step that is under way. The finished model has the one after the last."""
    milliseconds: int
    camera: Camera


def spans_of(ends: Sequence[int], frames: int) -> list[tuple[int, int]]:
    """Each step's first and last frame. Frames past the last end are of a step that was given up."""
    return list(itertools.pairwise([0, *ends, *([frames - 1] if frames - 1 > max(ends, default=0) else [])]))


def times_within(states: Sequence[Floats]) -> Floats:
    """(S,) ms from a step's start, so that its paper moves evenly, and eases in and out a little."""
    moves = np.linalg.norm(np.diff(states, axis=0), axis=2).max(axis=1, initial=0)
    if not moves.any():
        return np.linspace(0, MOTION_RANGE[0], len(states))
    duration = np.clip(MOTION * np.sqrt(moves.sum() / np.ptp(states[0], axis=0).max()), *MOTION_RANGE)
    shares = np.append(0, np.cumsum(moves) / moves.sum()).clip(0, 1)
    return np.asarray(duration * (shares + np.arccos(1 - 2 * shares) / np.pi) / 2)


def is_flat(positions: Floats) -> bool:
    *across, depth = np.ptp(positions, axis=0)
    return bool(depth < DEEPEST_FLAT * max(across))


def three_quarter_view(positions: Floats) -> Floats:
    """(3, 3) for a model that is not flat. A shallow one, such as a tray, is left lying on the table."""
    *across, depth = np.ptp(positions, axis=0)
    return orbit(*LYING_VIEW) if depth < DEEPEST_LYING * min(across) else STANDING_VIEW


def given_orientation(view: View) -> Floats | None:
    if view.azimuth is None or view.elevation is None:
        return None
    return orbit(view.azimuth, view.elevation)


def orientation_for(positions: Floats, view: View) -> Floats:
    orientation = given_orientation(view)
    if orientation is None:
        orientation = orbit(*TABLE_VIEW) if is_flat(positions) else three_quarter_view(positions)
    return orbit(0, 90, view.roll) @ orientation


def storyboard(
    states: Sequence[Floats], ends: Sequence[int], view: View, room: tuple[float, float], interval: float
) -> list[Beat]:
    """`room` is the width and height in pixels that the model may fill. Frames are about `interval` apart."""
    spans = spans_of(ends, len(states))
    cameras = _cameras(states, spans, view, room)
    beats = [Beat(0, 0, FIRST_PAUSE, cameras[0])]
    for step, ((first, last), camera) in enumerate(zip(spans, cameras, strict=True)):
        beats += _glide(replace(beats[-1], step=step), camera)
        times = times_within(states[first : last + 1])
        kept = _spaced(times, interval)
        waits = np.diff(np.round(times[kept] / TICK).astype(int) * TICK).tolist()
        beats += (
            Beat(first + frame, step, wait, camera)
            for frame, wait in zip(kept[1:], [*waits[1:], STEP_PAUSE], strict=False)
        )
    closing = fit_camera(cameras[-1].orientation, states[-1:], *room)
    return [*beats, *_glide(beats[-1], closing), Beat(len(states) - 1, len(ends), LAST_PAUSE, closing)]


def _spaced(times: Floats, interval: float) -> list[int]:
    """The first and last frames, and between them those nearest to an even beat."""
    beats = np.linspace(0, times[-1], max(round(times[-1] / interval), 1) + 1)
    kept = [0]
    for frame in abs(times[:, None] - beats).argmin(axis=0).tolist():
        if min(times[frame] - times[kept[-1]], times[-1] - times[frame]) >= SHORTEST_FRAME:
            kept.append(frame)
    return [*kept, len(times) - 1]


def _cameras(
    states: Sequence[Floats], spans: list[tuple[int, int]], view: View, room: tuple[float, float]
) -> list[Camera]:
    """One for each step. The steps after which the model is never flat again are seen as it will be."""
    lying = max((step for step, (_, last) in enumerate(spans, 1) if is_flat(states[last])), default=0)
    cameras: list[Camera] = []
    for part, shape in ((spans[:lying], states[0]), (spans[lying:], states[-1])):
        orientation = orientation_for(shape, view)
        zooms = [fit_camera(orientation, states[first : last + 1], *room).zoom for first, last in part]
        while part:
            for count in range(1, len(part) + 1):
                wider = fit_camera(orientation, states[part[0][0] : part[count - 1][1] + 1], *room)
                if max(zooms[:count]) > LOOSEST_FRAMING * wider.zoom:
                    break
                shared = [wider] * count
            cameras += shared
            part, zooms = part[len(shared) :], zooms[len(shared) :]
    return cameras


def _glide(beat: Beat, goal: Camera) -> Iterator[Beat]:
    from scipy.spatial.transform import Rotation

    start = beat.camera
    if start is goal:
        return
    turn = Rotation.from_matrix(goal.orientation @ start.orientation.T).as_rotvec()
    count = GLIDE_FRAMES if np.array_equal(start.orientation, goal.orientation) else TURNING_FRAMES
    for share in (1 - np.cos(np.pi * np.arange(1, count + 1) / count)) / 2:
        camera = Camera(
            Rotation.from_rotvec(share * turn).as_matrix() @ start.orientation,
            start.target + share * (goal.target - start.target),
            goal.centre,
            1 / ((1 - share) / start.zoom + share / goal.zoom),
        )
        yield replace(beat, milliseconds=GLIDE_FRAME, camera=camera)
