"""Cloth: the adaptive drape against a uniform mesh, and the examples checked from their OBJ files.

    python benchmarks/cloth.py [drape] [examples] [cantilever] [--frames N]

Times are CPU seconds on one thread. It exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import creaselab
from creaselab.scenes.frames import SceneFrame
from creaselab_lattice.obstacles import Obstacle
from creaselab_mesh.arrays import Floats, Ints

EXAMPLES = Path(__file__).parents[1] / "examples"
OPEN_SEAM, BLOWN_UP = 1e-4, 0.5
"""Metres, and a strain."""
LENGTH = 0.1
ELASTICA = {1: (0.12347, 0.99125), 8: (0.64063, 0.72442), 50: (0.90792, 0.24501)}
"""A cantilever's drop and reach under its own weight."""


class Row(NamedTuple):
    name: str
    value: float
    least: float = -np.inf
    most: float = np.inf

    @property
    def met(self) -> bool:
        return self.least <= self.value <= self.most


class ObjFrame(NamedTuple):
    positions: Floats
    flat: Floats
    groups: list[Ints]
    """The triangles of each body."""


def example(name: str, frames: int | None = None) -> creaselab.Scene:
    """With only its first `frames`."""
    scene = creaselab.Scene.load(EXAMPLES / f"{name}.toml")
    assert scene.motion
    duration = scene.motion.duration * (frames or scene.motion.frames) / scene.motion.frames
    return scene.changed({"motion.frames": frames or scene.motion.frames, "motion.duration": duration})


def read_frame(path: Path) -> ObjFrame:
    rows: dict[str, list[list[float]]] = {"v": [], "vt": []}
    groups: list[list[list[int]]] = []
    for word, *fields in map(str.split, path.read_text().splitlines()):
        if word in rows:
            rows[word].append(list(map(float, fields)))
        elif word == "g":
            groups.append([])
        elif word == "f":
            groups[-1].append([int(field.split("/")[0]) - 1 for field in fields])
    return ObjFrame(np.array(rows["v"]), np.array(rows["vt"]), [np.array(group) for group in groups])


def obstacle_gap(scene: creaselab.Scene, seconds: float, points: Floats) -> float:
    """From the scene's own numbers, by none of the solver's code. Negative inside."""
    gaps = [np.inf]
    for each in scene.obstacles:
        stops = np.array([[0.0] * 7, *([move.time, *move.shift, *move.turn] for move in each.moves)])
        move = np.array([np.interp(seconds, stops[:, 0], column) for column in stops.T[1:]])
        turn = Rotation.from_euler("xyz", move[3:], True) * Rotation.from_euler("xyz", each.rotation, True)
        x, y, z = turn.inv().apply(points - each.position - move[:3]).T
        if each.sphere:
            gaps.append((np.sqrt(x * x + y * y + z * z) - each.sphere).min())
        elif each.cylinder:
            gaps.append(np.maximum(np.hypot(x, y) - each.cylinder[0], abs(z) - each.cylinder[1] / 2).min())
        elif each.box:
            gaps.append(np.max(np.abs([x, y, z]) - np.array(each.box)[:, None] / 2, axis=0).min())
        else:
            gaps.append(z.min())
    return float(min(gaps))


def sleeve_gap(frame: ObjFrame) -> float:
    """The farthest that a vertex on a side of one panel is from any such vertex of the other."""
    sides = []
    for triangles in frame.groups:
        edges, counts = np.unique(
            np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0, return_counts=True
        )
        rising = np.ptp(frame.flat[edges, 1], axis=1) > OPEN_SEAM
        sides.append(frame.positions[np.unique(edges[(counts == 1) & rising])])
    return float(max(np.max(KDTree(one).query(other)[0]) for one, other in (sides, sides[::-1])))


def checked(name: str, scene: creaselab.Scene, folder: Path) -> Iterator[Row]:
    """What the OBJ files of a run show."""
    assert scene.motion
    gaps, strains, seams, areas = [], [], [], []
    for number in range(scene.motion.frames + 1):
        frame = read_frame(folder / "frames" / f"{number:04}.obj")
        triangles, seconds = (
            np.concatenate(frame.groups),
            scene.motion.duration * number / scene.motion.frames,
        )
        corners, flat = frame.positions[triangles], frame.flat[triangles]
        points = np.vstack([*corners, *((corners + np.roll(corners, 1, axis=1)) / 2), corners.mean(axis=1)])
        gaps.append(obstacle_gap(scene, seconds, points))
        spans, rests = (each[:, 1:] - each[:, :1] for each in (corners, flat))
        strains.append(abs(np.linalg.svd(np.linalg.solve(rests, spans), compute_uv=False) - 1).max())
        areas.append(np.linalg.det(rests).sum() / 2)
        if name == "sleeve" and seconds >= (scene.motion.sewing or 0.5):
            seams.append(sleeve_gap(frame))
    yield Row(f"{name}: least gap to an obstacle, mm", 1000 * min(gaps), least=0)
    yield Row(f"{name}: largest strain", np.max(strains), most=BLOWN_UP)
    yield Row(f"{name}: change of the flat area", np.ptp(areas) / areas[0], most=1e-9)
    if seams:
        yield Row(f"{name}: widest seam once sewn, mm", 1000 * max(seams), most=1000 * OPEN_SEAM)


def examples(frames: int | None) -> Iterator[Row]:
    for name in ("flag", "sleeve", "drape"):
        scene, began = example(name, frames), time.process_time()
        with tempfile.TemporaryDirectory() as folder:
            result = creaselab.run(scene, cache=folder)
            yield Row(f"{name}: CPU seconds", time.process_time() - began)
            yield Row(f"{name}: most vertices", result.report["cloth"]["vertices_max"])
            result.save(folder)
            yield from checked(name, scene, Path(folder))


def drape(frames: int | None) -> Iterator[Row]:
    """A frame's time is its remeshing, rebuilding and steps, without reading off or writing its results."""
    scene = example("drape", frames)
    assert scene.remeshing
    assert scene.bodies[0].rectangle
    size, finest = max(scene.bodies[0].rectangle), scene.remeshing.shortest or 0
    adaptive = creaselab.run(scene)
    uniform = creaselab.run(scene.changed({"remeshing": False, "bodies[0].mesh_size": finest}))
    own, other = (result.report["cloth"]["cpu_seconds"] for result in (adaptive, uniform))
    counts, count = adaptive.motion["vertices"], uniform.report["vertices"]
    last, reference = adaptive.frames[-1], uniform.frames[-1]
    lengths = np.linalg.norm(last.flat[last.triangles] - last.flat[np.roll(last.triangles, 1, 1)], axis=2)
    yield Row("uniform: edge, mm", 1000 * finest)
    yield Row("adaptive: shortest edge of the last frame, mm", 1000 * lengths.min())
    yield Row("uniform: vertices", count)
    yield Row("adaptive: most vertices, as a share of those", counts.max() / count, most=0.3)
    yield Row("adaptive: mean vertices, as a share of those", counts.mean() / count)
    yield Row("uniform: CPU seconds", other["frames"])
    yield Row("adaptive: CPU seconds", own["frames"])
    yield Row("times faster", other["frames"] / own["frames"], least=3)
    yield Row(
        "the same, if the uniform solver were never rebuilt",
        (other["frames"] - other["rebuilding"]) / own["frames"],
    )
    yield Row("remeshing, as a share of a frame", own["remeshing"] / own["frames"], most=0.2)
    yield Row("rebuilding the lattice and solver, the same", own["rebuilding"] / own["frames"])
    for number in sorted({len(counts) * quarter // 4 for quarter in (1, 2, 3)}):
        yield Row(
            f"apart in frame {number}, of the size",
            apart(adaptive.frames[number], uniform.frames[number]) / size,
        )
    yield Row("apart in the last frame, of the size", apart(last, reference) / size, most=0.02)
    same = LinearNDInterpolator(reference.flat, reference.positions)(last.flat)
    misses = np.linalg.norm(same - last.positions, axis=1) / size
    yield Row("the same piece of cloth there, at most", np.nanmax(misses))
    yield Row("the same piece of cloth there, on average", np.nanmean(misses))


def apart(one: SceneFrame, other: SceneFrame) -> float:
    """The farthest that a vertex of either is from the other's surface."""
    return max(
        float(abs(Obstacle.of(a.positions, a.triangles).nearest(b.positions).distances).max())
        for a, b in ((one, other), (other, one))
    )


def cantilever(weight: float, stuff: str) -> creaselab.Scene:
    """A strip whose weight per area x length^3 / B is as given, left to come to rest."""
    paper = replace(creaselab.MATERIALS["copy-paper"], poisson_ratio=0)
    fabric = {"grammage": paper.grammage, "bending": paper.bending_stiffness, "stretch": 1e4}
    gravity = weight * paper.bending_stiffness / (paper.grammage * LENGTH**3)
    return creaselab.Scene._of(
        {
            "gravity": gravity,
            "bodies": [
                {
                    "rectangle": [LENGTH, LENGTH / 8],
                    **({"material": paper} if stuff == "paper" else {"fabric": fabric}),
                }
            ],
            "supports": [{"edge": "left", "hold": "clamped"}],
            "motion": {"duration": 1, "frames": 12},
            "remeshing": {"shortest": LENGTH / 60, "longest": LENGTH / 10, "angle": 6},
        }
    )


def tip_of(result: creaselab.Result) -> tuple[float, float]:
    """Its drop and its reach, over the length."""
    frame = result.frames[-1]
    reach, _, height = frame.positions[np.isclose(frame.flat[:, 0], LENGTH)].mean(axis=0) / LENGTH
    return -height, reach


def cantilevers(_: int | None) -> Iterator[Row]:
    for stuff in ("fabric", "paper"):
        for weight, expected in ELASTICA.items():
            error = abs(np.divide(tip_of(creaselab.run(cantilever(weight, stuff))), expected) - 1).max()
            yield Row(f"cantilever of {stuff} at {weight}: error of drop or reach", error, most=0.03)


def main() -> int:
    parts = {"drape": drape, "examples": examples, "cantilever": cantilevers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help="drape, examples or cantilever (default: all)"
    )
    parser.add_argument("--frames", type=int, help="run only the first so many")
    arguments, missed = parser.parse_args(), False
    if set(arguments.parts) - set(parts):
        parser.error("a part is drape, examples or cantilever")
    os.environ["CREASELAB_THREADS"] = "1"
    for name in arguments.parts or parts:
        for row in parts[name](arguments.frames):
            print(f"{row.name:<56}{row.value:>10.4g}{'' if row.met else '  MISSED'}", flush=True)
            missed = missed or not row.met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
