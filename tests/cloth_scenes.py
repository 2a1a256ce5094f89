"""Small scenes of cloth, and OBJ files for them."""

import numpy as np

from creaselab import Scene

G = 9.80665


def swatch(frames=10, seconds=0.2, body=(), motion=(), **keys):
    """100 mm of cotton about the z axis, with a few dozen vertices."""
    own = {"rectangle": [0.1, 0.1], "fabric": "cotton", "mesh_size": 0.03, "position": [-0.05, -0.05, 0]}
    motion = {"duration": seconds, "frames": frames, **dict(motion)}
    return Scene._of({"gravity": True, "bodies": [own | dict(body)], "motion": motion, **keys})


def small_drape(frames=8, **keys):
    ball = {"sphere": 0.03, "position": [0, 0, -0.032], "moves": {"time": 1, "shift": [0.02, 0, 0]}}
    keys = {"obstacles": [ball], "remeshing": {"shortest": 0.012, "longest": 0.04}, "wind": {}, **keys}
    return swatch(frames, frames / 100, **keys)


def grid(columns, rows):
    """Points in the unit square, and quads."""
    points = np.stack(np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1)), 2).reshape(
        -1, 2
    )
    numbers = np.arange(len(points)).reshape(rows + 1, -1)
    quads = np.stack([numbers[:-1, :-1], numbers[:-1, 1:], numbers[1:, 1:], numbers[1:, :-1]], 2)
    return points, quads.reshape(-1, 4)


def write_obj(path, positions, faces, places=None, place_faces=None):
    lines = ["v {} {} {}".format(*point) for point in np.asarray(positions, float).tolist()]
    lines += ["vt {} {}".format(*place) for place in ([] if places is None else places.tolist())]
    for number, face in enumerate(faces):
        marks = [""] * len(face) if places is None else [f"/{each + 1}" for each in place_faces[number]]
        lines.append("f " + " ".join(f"{vertex + 1}{mark}" for vertex, mark in zip(face, marks, strict=True)))
    path.write_text("\n".join(lines) + "\n")
    return path
