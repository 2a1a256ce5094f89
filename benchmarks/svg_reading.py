"""How the time to read an SVG grows with its creases, and whether a corpus reads as its peer reads it.

./run python benchmarks/svg_reading.py [CORPUS]
"""

from __future__ import annotations

import argparse
import csv
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from creaselab.formats.patterns import load
from creaselab.formats.readers.svg import read_svg
from creaselab_mesh.errors import InputError

SMALL, LARGE = 55, 174  # Cells along a side: about 3,000 and 30,000 creases.
CREASES: dict[str, Callable[[int, int], str]] = {
    "lines": lambda x, y: f'<line x1="{x}" y1="{y}" x2="{x + 1}" y2="{y + 1}" stroke="red"/>',
    "own styles": lambda x, y: f'<path d="m{x},{y} 1,1" style="stroke:#00f;stroke-opacity:0.{x:03}{y:03}"/>',
    "curves": lambda x, y: f'<path d="M{x} {y}q1 0 1 1" stroke="red"/>',
}


def seconds_to_read(crease: Callable[[int, int], str], cells: int) -> float:
    body = "\n".join(crease(x, y) for x in range(cells) for y in range(cells))
    data = f"<svg>{body}</svg>".encode()
    start = time.process_time()
    read_svg(data)
    return time.process_time() - start


def compare_corpus(corpus: Path) -> None:
    with (corpus / "simulator" / "peer.csv").open(newline="") as file:
        peer = {corpus / "simulator" / row["model"]: row["crease_length"] for row in csv.DictReader(file)}
    paths, opened = sorted(corpus.rglob("*.svg")), 0
    for path in paths:
        try:
            pattern = load(path).pattern
        except InputError as error:
            print(error)
            continue
        opened += 1
        if path in peer:
            length = pattern.edge_lengths[np.isin(pattern.assignments, ["M", "V"])].sum()
            ratio = length / np.hypot(*np.ptp(pattern.vertices, axis=0)) / float(peer[path])
            print(f"{path.name:<28}crease length {ratio:.3f} of the peer's")
    print(f"{opened} of {len(paths)} files open")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path)
    corpus = parser.parse_args().corpus
    for name, crease in CREASES.items():
        small = min(seconds_to_read(crease, SMALL) for _ in range(2))
        print(
            f"{name:<28}ten times the creases take {seconds_to_read(crease, LARGE) / small:.1f} times as long"
        )
    if corpus:
        compare_corpus(corpus)


if __name__ == "__main__":
    main()
