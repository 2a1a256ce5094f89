"""How many artists' designs fold with contact: ./run python benchmarks/stacked.py CORPUS

It takes the fully assigned designs under 200 vertices. Every figure of a shape comes from a written .fold
file, through CORPUS/../tools/measure_fold.py. Times are CPU seconds. Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import csv
import runpy
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import creaselab
from creaselab.formats.models.stl import FACET, HEADER_BYTES
from creaselab_kernels._crossings import count_crossings
from creaselab_lattice.triangulate import sides_of
from verdicts import Verdict, conclude

MOST_VERTICES, LEAST_PASSING, MEDIAN_SECONDS = 200, 72 / 95, 10.0
GAP, REACHED, STRAIN = 1e-4, 0.93, 0.02
ROUNDING_MM = 1e-11


class Row(NamedTuple):
    name: str
    report: creaselab.Report
    figures: dict[str, Any]
    stl_crossings: int
    seconds: float

    @property
    def crosses(self) -> bool:
        return any(self.figures[key] for key in ("crossings", "touching", "overfolded"))

    @property
    def passes(self) -> bool:
        gap, reached, strain = (self.figures[key] for key in ("gap", "reached", "strain_max"))
        return bool(not self.crosses and gap >= GAP and reached >= REACHED and strain <= STRAIN)


def crossings_in(stl: Path) -> int:
    """At any depth, among the file's own float32 corners."""
    corners = np.frombuffer(stl.read_bytes(), FACET, offset=HEADER_BYTES + 4)["corners"]
    points, numbers = np.unique(corners.reshape(-1, 3).astype(float), axis=0, return_inverse=True)
    triangles = numbers.reshape(-1, 3)
    return count_crossings(points, triangles, np.unique(np.sort(sides_of(triangles)), axis=0), ROUNDING_MM)


def folded(path: Path, measure: Callable[[Path], dict[str, Any]], scratch: Path) -> Row:
    began = time.process_time()
    model = creaselab.fold(path, contact=True, backend="cpu")
    seconds = time.process_time() - began
    result, stl = scratch / "result.fold", scratch / "result.stl"
    model.save(result, stl)
    row = Row(path.stem, model.report, measure(result), crossings_in(stl), seconds)
    print(
        f"{row.name[:40]:<42}{'pass' if row.passes else 'FAIL':<6}{row.report.route:<12}"
        "{triangles:>10}{gap:>10.2e}{reached:>9.1%}{strain_max:>8.2%}".format(**row.figures)
        + f"{len(row.report.touches):>9}{row.stl_crossings:>5}{seconds:>9.1f}  {row.report.reason}",
        flush=True,
    )
    return row


def verdicts(rows: list[Row]) -> list[Verdict]:
    passing = [row for row in rows if row.passes]
    routes = ", ".join(f"{n} {route}" for route, n in Counter(row.report.route for row in passing).items())
    touching = sum(bool(row.report.touches) for row in passing)
    median, slowest = statistics.median(row.seconds for row in rows), max(row.seconds for row in rows)
    silent = [row.name for row in rows if not row.passes and not row.report.reason]
    crossing = [row.name for row in rows if row.crosses or row.stl_crossings]
    cranes = [row.passes for row in rows if row.name.endswith("traditional_Crane")]
    return [
        Verdict(
            len(passing) >= round(LEAST_PASSING * len(rows)),
            "72 in 95 pass",
            f"{len(passing)} of {len(rows)} ({routes}); {touching} of them have tips that touch",
        ),
        *(Verdict(passes, "the crane is one", str(passes)) for passes in cranes),
        Verdict(median < MEDIAN_SECONDS, "a median under 10 s", f"{median:.1f} s, at worst {slowest:.0f} s"),
        Verdict(not silent, "every other design says why it failed", f"all but {silent}"),
        Verdict(not crossing, "no result crosses itself, in STL either", f"all but {crossing}"),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every so many designs")
    arguments = parser.parse_args()
    measure = runpy.run_path(str(arguments.corpus.parent / "tools" / "measure_fold.py"))["measure"]
    with (arguments.corpus / "flat" / "expected.csv").open(encoding="utf-8") as table:
        paths = [
            arguments.corpus / "flat" / row["file"]
            for row in csv.DictReader(table)
            if row["file"].startswith("designs/") and row["unassigned"] == "0"
            if int(row["vertices"]) < MOST_VERTICES
        ]
    print(f"{'design':<48}{'route':<13}triangles       gap  reached  strain  touches  STL  seconds")
    with tempfile.TemporaryDirectory() as scratch:
        rows = [folded(path, measure, Path(scratch)) for path in paths[:: arguments.every]]
    return conclude(verdicts(rows))


if __name__ == "__main__":
    sys.exit(main())
