"""How time and memory grow with a Miura sheet's vertices: ./run python benchmarks/scaling.py

Each size is folded in a process of its own, with the default threads, and timed on the clock. Memory is the
process's peak, less what it held before it made the sheet. Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import multiprocessing
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import creaselab
from creaselab.folding import DEFAULT_REFINE, sheet_of
from stepping import Stepper, miura
from verdicts import Verdict, conclude

Result = TypeVar("Result")

SMALL, LARGE, HUGE = 10_000, 100_000, 1_000_000
STEP_TARGET, FOLD_TARGET, MEMORY_TARGET = 12, 25, 15
HUGE_BYTES = 4e9
PERCENTS = (100.0, 60.0)
ROUNDS, FOLDS = 7, 3
"""Of timing steps, and whole folds. The sizes take turns, and each counts its median."""
HUGE_STEPS = 20


class Fold(NamedTuple):
    seconds: float
    bytes: int
    iterations: int
    converged: bool


def apart(work: Callable[..., Result], *arguments: Any) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def peak_bytes() -> int:
    """Linux's. `getrusage` would count the parent's peak too."""
    return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])


def growth_of_a_step() -> list[Verdict]:
    lattices = [sheet_of(miura(size), DEFAULT_REFINE, "triangle").lattice for size in (SMALL, LARGE)]
    verdicts = []
    for threads in (1, 2):
        steppers = [Stepper(lattice, threads) for lattice in lattices]
        rounds = [[stepper.seconds() for stepper in steppers] for _ in range(ROUNDS)]
        small, large = map(statistics.median, zip(*rounds, strict=True))
        verdicts.append(
            Verdict(
                large <= STEP_TARGET * small,
                f"a step on {threads} thread{'s' * (threads > 1)} costs at most {STEP_TARGET} times as much",
                f"{large / small:.1f} times, from {1e3 * small:.2f} to {1e3 * large:.2f} ms",
            )
        )
    return verdicts


def folded(vertices: int, percent: float) -> Fold:
    creaselab.fold(creaselab.generate("miura"), backend="cpu")  # Loads the libraries.
    before, design = peak_bytes(), miura(vertices)
    began = time.perf_counter()
    report = creaselab.fold(design, percent, backend="cpu").report
    return Fold(time.perf_counter() - began, peak_bytes() - before, report.iterations, report.converged)


def growth_of_a_fold() -> list[Verdict]:
    verdicts = []
    for percent in PERCENTS:
        rounds = [[apart(folded, size, percent) for size in (SMALL, LARGE)] for _ in range(FOLDS)]
        small, large = (sorted(each)[FOLDS // 2] for each in zip(*rounds, strict=True))
        verdicts += [
            Verdict(
                small.converged and large.converged and large.seconds <= FOLD_TARGET * small.seconds,
                f"a whole fold to {percent:g}% converges, and takes at most {FOLD_TARGET} times as long",
                f"{large.seconds / small.seconds:.1f} times, "
                f"from {small.seconds:.2f} to {large.seconds:.1f} s, "
                f"in {small.iterations} and {large.iterations} iterations",
            ),
            Verdict(
                large.bytes <= MEMORY_TARGET * small.bytes,
                f"it needs at most {MEMORY_TARGET} times the memory",
                f"{large.bytes / small.bytes:.1f} times, "
                f"from {small.bytes / 1e6:,.0f} to {large.bytes / 1e6:,.0f} MB",
            ),
        ]
    return verdicts


def write_huge(path: Path) -> None:
    creaselab.save(miura(HUGE), path)


def load_and_step(path: Path) -> tuple[int, int, float, float]:
    """Vertices, peak bytes, and seconds for getting ready and for a step."""
    began = time.perf_counter()
    design = creaselab.load(path)
    sheet = sheet_of(design, DEFAULT_REFINE, "triangle")
    stepper = Stepper(sheet.lattice)
    ready = time.perf_counter() - began
    step = stepper.seconds(HUGE_STEPS)
    return len(sheet.mesh.points), peak_bytes(), ready, step


def a_million() -> list[Verdict]:
    with tempfile.TemporaryDirectory() as folder:
        apart(write_huge, Path(folder, "miura.fold"))
        vertices, peak, ready, step = apart(load_and_step, Path(folder, "miura.fold"))
    return [
        Verdict(
            peak < HUGE_BYTES,
            f"{vertices:,} vertices load from FOLD and step in under {HUGE_BYTES / 1e9:g} GB",
            f"{peak / 1e9:.2f} GB in all; ready in {ready:.0f} s, and {1e3 * step:.0f} ms a step",
        )
    ]


def main() -> int:
    parts = {"step": growth_of_a_step, "fold": growth_of_a_fold, "million": a_million}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, help="run one part")
    only = parser.parse_args().only
    print(f"From {SMALL:,} to {LARGE:,} vertices, and then {HUGE:,}")
    return conclude([verdict for name, part in parts.items() if only in (None, name) for verdict in part()])


if __name__ == "__main__":
    sys.exit(main())
