"""Rounds and jitters the corpus's flat designs, snaps them, and compares their layers with the originals'.

./run python benchmarks/snap.py CORPUS [--every N]
"""

from __future__ import annotations

import argparse
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

import creaselab
from creaselab_mesh.arrays import Floats
from verdicts import Verdict, conclude

COUNTING_SECONDS = 2
LEAST_SHARE = 0.9
"""Of the designs, at the finer drifts."""
CELLS = 32, 100
MOST_GROWTH = 4
"""Of the time for each vertex, from the first tessellation to the second."""


def jitter(share: float) -> Callable[[Floats], Floats]:
    return lambda points: points + np.random.default_rng(0).normal(0, share, points.shape)


FINE = {"rounded to 4 decimals": lambda points: points.round(4), "jittered by 0.01%": jitter(1e-4)}
DRIFTS = {**FINE, "rounded to 3 decimals": lambda points: points.round(3), "jittered by 0.05%": jitter(5e-4)}


def drifted(design: creaselab.Design, drift: Callable[[Floats], Floats]) -> creaselab.Design:
    pattern = design.pattern
    points = drift((pattern.vertices - pattern.vertices.min(axis=0)) / pattern.size)
    return replace(design, pattern=replace(pattern, vertices=points))


def outcome(design: creaselab.Design, original: creaselab.FlatModel) -> str:
    if not design.pattern.edge_lengths.all():
        return "an edge has vanished"
    try:
        snapped = creaselab.snap(design).design
    except creaselab.InputError:
        return "refused"
    model = creaselab.layers(snapped, count=bool(original.states), time_limit=5 * COUNTING_SECONDS)
    if model.foldable != original.foldable:
        return "other verdict"
    return (
        "same" if (model.overlaps, model.states) == (original.overlaps, original.states) else "other counts"
    )


def seconds_for(cells: int) -> tuple[float, int]:
    design = drifted(creaselab.generate("miura", cells=(cells, cells)), jitter(1e-4))
    started = time.process_time()
    snapped = creaselab.snap(design)
    seconds, count = time.process_time() - started, len(snapped.moves)
    print(f"Miura of {count:,} vertices: {seconds:.1f} s of CPU. {snapped.message}")
    return seconds, count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth design")
    arguments = parser.parse_args()
    tallies: dict[str, Counter[str]] = {name: Counter() for name in DRIFTS}
    for path in sorted((arguments.corpus / "flat/designs").glob("*.fold"))[:: arguments.every]:
        original = creaselab.layers(path, count=True, time_limit=COUNTING_SECONDS)
        for name, drift in DRIFTS.items():
            tallies[name][found := outcome(drifted(original.design, drift), original)] += 1
            if found != "same":
                print(f"{path.name}, {name}: {found}", flush=True)
    for name, tally in tallies.items():
        print(f"{name}: {dict(tally)}")
    small, large = (seconds / count for seconds, count in map(seconds_for, CELLS))
    verdicts = [
        Verdict(
            tallies[name]["same"] >= LEAST_SHARE * tallies[name].total(),
            f"the original's verdict, overlaps and states, {name}",
            f"{tallies[name]['same']} of {tallies[name].total()}",
        )
        for name in FINE
    ]
    growth = Verdict(
        large <= MOST_GROWTH * small, "time for each vertex, at ten times the size", f"x{large / small:.1f}"
    )
    return conclude([*verdicts, growth])


if __name__ == "__main__":
    sys.exit(main())
