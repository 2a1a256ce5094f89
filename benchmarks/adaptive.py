"""What `fold --adaptive` gains and costs: ./run python benchmarks/adaptive.py CORPUS

Strain and angles come from a written .fold file, through CORPUS/../tools/measure_fold.py. Each pattern is
folded plainly, adaptively, and on an even lattice with at least as many vertices. Exits with 1 on a miss.
"""

from __future__ import annotations

import argparse
import runpy
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import creaselab
from creaselab.folding import DEFAULT_REFINE
from creaselab_lattice.triangulate import triangulate
from verdicts import Verdict, conclude

PATTERNS = {
    "straight": (
        "Bases/birdBase",
        "Bases/openSinkBase",
        "Origami/hypar",
        "Origami/singlesquaretwist",
        "Origami/traditionalCrane",
        "Origami/randlettflappingbird",
        "Tessellations/huffmanWaterbomb",
    ),
    "curved": ("Curved/huffmanTower", "Curved/Rotating_Star", "Curved/curvedcrease2", "Curved/Treble_Clef"),
}
MOST_EVEN_REFINE = 60
STRAIN = 0.01


class Result(NamedTuple):
    vertices: int
    strain: float
    angle: float
    seconds: float
    converged: bool

    def __str__(self) -> str:
        return f"{self.vertices:>9}{self.strain:>7.2%}{self.angle:>6.1f}{' ' if self.converged else '!'}"


def compare(
    measure: Callable[[Path, float], dict[str, Any]], path: Path, percent: float, first: int
) -> list[Result]:
    design = creaselab.load(path)

    def folded(**options: Any) -> Result:
        began = time.process_time()
        model = creaselab.fold(design, percent, backend="cpu", **options)
        seconds = time.process_time() - began
        with tempfile.TemporaryDirectory() as folder:
            model.save(result := Path(folder, "result.fold"))
            found = measure(result, percent)
        return Result(
            len(model.flat), found["strain_max"], found["angle_mean"], seconds, model.report.converged
        )

    plain, adaptive = folded(refine=first), folded(refine=first, adaptive=True)
    enough = (
        refine
        for refine in range(first, MOST_EVEN_REFINE)
        if len(triangulate(design.pattern, design.sheet_size, 1 / refine).points) >= adaptive.vertices
    )
    return [plain, adaptive, folded(refine=next(enough, MOST_EVEN_REFINE))]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--percent", type=float, default=60.0)
    parser.add_argument("--refine", type=int, default=DEFAULT_REFINE)
    arguments = parser.parse_args()
    measure = runpy.run_path(str(arguments.corpus.parent / "tools" / "measure_fold.py"))["measure"]
    heads = "".join(f"{head:>22} " for head in ("plain", "adaptive", "even"))
    print(f"{'vertices, strain_max, angle_mean':<34}{heads} CPU time over plain")
    verdicts = []
    for kind, names in PATTERNS.items():
        rows = []
        for name in names:
            path = arguments.corpus / "simulator" / f"{name}.svg"
            plain, adaptive, even = compare(measure, path, arguments.percent, arguments.refine)
            cost = adaptive.seconds / plain.seconds
            print(
                f"{name:<34}{plain}{adaptive}{even}{cost:>6.1f}{even.seconds / plain.seconds:>6.1f}",
                flush=True,
            )
            rows.append((adaptive.angle / plain.angle, cost, adaptive.strain))
        ratios, costs, strains = zip(*rows, strict=True)
        ratio = statistics.median(ratios)
        found = f"{ratio:.2f} of it at the median, in {statistics.median(costs):.1f} times the CPU time"
        verdicts += [
            Verdict(ratio < 1, f"{kind} creases miss their angles by less than in a plain fold", found),
            Verdict(max(strains) < STRAIN, f"{kind}: strain_max < {STRAIN:.0%}", f"{max(strains):.2%}"),
        ]
    return conclude(verdicts)


if __name__ == "__main__":
    sys.exit(main())
