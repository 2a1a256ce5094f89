"""Checks the readers against a corpus, and how the time to read each format grows with the creases.

./run python benchmarks/reading.py CORPUS
"""

from __future__ import annotations

import argparse
import csv
import json
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from creaselab import Design, InputError, load, save
from creaselab.formats.patterns import FORMATS
from creaselab.formats.readers.svg import read_svg
from creaselab_mesh.arrays import Floats
from creaselab_mesh.audit import audit
from creaselab_mesh.drawing import Drawing
from creaselab_mesh.planarize import planarize

COUNTS = (10_000, 100_000)
FILE_COUNTS = (3_000, 30_000)
LARGEST_GROWTH = 15
LENGTH_ERROR = 0.02
REPEATS = 3
SVG_CREASES: dict[str, Callable[[int, int], str]] = {
    "own styles": lambda x, y: f'<path d="m{x},{y} 1,1" style="stroke:#00f;stroke-opacity:0.{x:03}{y:03}"/>',
    "curves": lambda x, y: f'<path d="M{x} {y}q1 0 1 1" stroke="red"/>',
}


def on_unit_square(segments: Floats, letter: str = "M") -> Drawing:
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
    border = np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)
    letters = np.array(["B"] * 4 + [letter] * len(segments))
    return Drawing(np.concatenate([border, segments]), letters, np.where(letters == "M", -np.pi, 0.0))


def whole_lines(count: int) -> Drawing:
    """A grid of lines from border to border, which cross to make `count` edges."""
    places = np.linspace(0, 1, round((count / 2) ** 0.5) + 1)[1:-1]
    upright = np.stack([np.column_stack([places, np.full(len(places), y)]) for y in (0, 1)], axis=1)
    return on_unit_square(np.concatenate([upright, upright[..., ::-1]]))


def split_grid(count: int) -> Drawing:
    pattern = planarize(whole_lines(count)).pattern
    return Drawing(pattern.vertices[pattern.edges], pattern.assignments, pattern.angles)


def noisy_grid(count: int) -> Drawing:
    """Every end is off by up to a hundredth of a cell."""
    grid, noise = split_grid(count), 0.01 / (count / 2) ** 0.5
    shaken = grid.segments + np.random.default_rng(0).uniform(-noise, noise, grid.segments.shape)
    return Drawing(shaken, grid.assignments, grid.angles)


def slanting_pleats(count: int) -> Drawing:
    places = np.linspace(0, 1, count // 3 + 2)[1:-1]
    starts = np.column_stack([places, np.zeros(len(places))])
    return on_unit_square(np.stack([starts, starts[:, ::-1]], axis=1))


def slits(count: int) -> Drawing:
    """Cuts that touch nothing, so that each needs a tie."""
    side = round((count / 2) ** 0.5)
    starts = (np.mgrid[:side, :side].reshape(2, -1).T + 0.25) / side
    return on_unit_square(np.stack([starts, starts + np.array([0.5, 0.2]) / side], axis=1), "C")


def cpu_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def grows_gently(name: str, works: Sequence[Callable[[], object]]) -> bool:
    small, large = map(cpu_seconds, works)
    print(f"{name}: {large:.2f} CPU s, {large / small:.1f} times as long as a tenth of it")
    return large / small <= LARGEST_GROWTH


def check_faces() -> bool:
    kinds: list[Callable[[int], Drawing]] = [split_grid, whole_lines, noisy_grid, slanting_pleats, slits]
    passed = True
    for kind in kinds:
        passed &= grows_gently(kind.__name__, [partial(planarize, kind(count)) for count in COUNTS])
    return passed


def check_formats() -> bool:
    designs, passed = [Design(planarize(whole_lines(count)).pattern) for count in FILE_COUNTS], True
    with tempfile.TemporaryDirectory() as folder:
        for row in FORMATS:
            paths = [Path(folder, f"{count}{row.suffixes[0]}") for count in FILE_COUNTS]
            for design, path in zip(designs, paths, strict=True):
                save(design, path)
            passed &= grows_gently(row.name, [partial(load, path) for path in paths])
    for name, crease in SVG_CREASES.items():
        sides = [range(round(count**0.5)) for count in FILE_COUNTS]
        bodies = ["\n".join(crease(x, y) for x in side for y in side) for side in sides]
        works = [partial(read_svg, f"<svg>{body}</svg>".encode()) for body in bodies]
        passed &= grows_gently(f"SVG with {name}", works)
    return passed


def check_designs(folder: Path) -> bool:
    """The counts must be the expected ones, and no vertex may move."""
    rows = list(csv.DictReader((folder / "expected.csv").read_text(encoding="utf-8").splitlines()))
    good = 0
    for row in rows:
        pattern = load(folder / row["file"]).pattern
        written = json.loads((folder / row["file"]).read_bytes())["vertices_coords"]
        if (
            audit(pattern) is None
            and (len(pattern.vertices), pattern.face_count) == (int(row["vertices"]), int(row["faces"]))
            and np.array_equal(np.abs(pattern.vertices), np.abs(written))
        ):
            good += 1
        else:
            print(f"differs: {row['file']}")
    print(f"{good} of {len(rows)} designs have the expected counts and their own coordinates")
    return good == len(rows)


def check_crease_lengths(folder: Path) -> bool:
    table = csv.DictReader((folder / "peer.csv").read_text(encoding="utf-8").splitlines())
    errors = {}
    for model, expected in {row["model"]: float(row["crease_length"]) for row in table}.items():
        pattern = load(folder / model).pattern
        length = pattern.edge_lengths[np.isin(pattern.assignments, ["M", "V"])].sum()
        errors[model] = abs(length / np.hypot(*np.ptp(pattern.vertices, axis=0)) / expected - 1)
    worst = max(errors, key=errors.__getitem__)
    print(f"{len(errors)} models: crease length off by at most {errors[worst]:.2%} ({worst})")
    return bool(errors[worst] <= LENGTH_ERROR)


def check_other_files(corpus: Path) -> bool:
    """Each file gives a valid pattern or a message."""
    paths = [path for part in ("simulator", "formats") for path in sorted((corpus / part).rglob("*.*"))]
    paths = [path for path in paths if path.suffix != ".csv"]
    faults = []
    for path in paths:
        try:
            faults.append(audit(load(path).pattern))
        except InputError as error:
            print(f"refused: {str(error).removeprefix(f'{corpus}/')}")
    print(f"{len(faults)} of {len(paths)} other files open, {sum(map(bool, faults))} of them invalid")
    return not any(faults)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    checks = [
        check_other_files(corpus),
        check_designs(corpus / "flat"),
        check_crease_lengths(corpus / "simulator"),
        check_faces(),
        check_formats(),
    ]
    return 0 if all(checks) else 1


if __name__ == "__main__":
    sys.exit(main())
