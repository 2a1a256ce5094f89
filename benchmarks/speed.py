"""The solvers against the baseline, in one run: ./run python benchmarks/speed.py CORPUS

Takes the patterns of over 100 vertices in CORPUS/simulator. Our times are wall-clock and the baseline's are
CPU time, so a busy machine counts against us. Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import math
import multiprocessing
import os
import statistics
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import baseline
import creaselab
from baseline.model import STEP_LIMIT
from creaselab.folding import DEFAULT_REFINE, sheet_of
from creaselab_kernels.cpu import THREADS_VARIABLE
from creaselab_lattice.solvers.dynamics import BURST
from stepping import TIMED_PERCENT, Stepper, miura
from verdicts import Verdict, conclude

LEAST_VERTICES = 100
PERCENTS = (60.0, 95.0)
SETTLING_TARGET, STEP_TARGET, TWO_CORES_TARGET = 30, 5, 1.6
PATIENCE = 50
"""The baseline is stopped once it has had this many times our time, which makes the ratio a lower bound."""
TRIAL_STEPS = 200
"""Steps of the baseline from which that limit is worked out."""
ROUNDS = 5
"""Of timing steps. The programs take turns, and each counts its median."""
FOLDS = 3
"""Of each case. Ours are short enough for one interruption to matter, so the median counts."""
LARGE_SHEETS = (10_000, 30_000, 100_000)


def read_designs(folder: Path, most_vertices: float) -> dict[str, creaselab.Design]:
    designs = {
        path.relative_to(folder).as_posix(): creaselab.load(path) for path in sorted(folder.glob("*/*"))
    }
    by_size = sorted(designs.items(), key=lambda item: len(item[1].pattern.vertices))
    return {
        name: each for name, each in by_size if LEAST_VERTICES < len(each.pattern.vertices) <= most_vertices
    }


def baseline_settling(pattern: creaselab.Pattern, percent: float, patience: float) -> tuple[float, bool]:
    """Seconds, and whether it was stopped early."""
    mesh = baseline.bare_lattice(pattern)
    limit = min(STEP_LIMIT, math.ceil(patience / baseline.step_seconds(mesh, TRIAL_STEPS)))
    run = baseline.simulate(mesh, percent, limit, stop_when_settled=True)
    return run.seconds, not run.settled and limit < STEP_LIMIT


def race(design: creaselab.Design, percent: float) -> tuple[creaselab.Report, float, bool]:
    """One after the other on the same core, so that both meet the machine in the same state."""
    creaselab.fold(creaselab.generate("miura"), backend="cpu")  # Loads the libraries.
    reports = [creaselab.fold(design, percent, backend="cpu").report for _ in range(FOLDS)]
    ours = sorted(reports, key=lambda report: report.solve_seconds)[FOLDS // 2]
    return ours, *baseline_settling(design.pattern, percent, PATIENCE * ours.solve_seconds)


def time_to_settle(designs: dict[str, creaselab.Design]) -> list[Verdict]:
    """Each program on its own lattice. Ours counts from the pattern, and the baseline only its steps."""
    print(f"{'time to settle':<50}{'vertices':>9}{'percent':>8}{'ours, s':>9}{'baseline, s':>13}{'ratio':>9}")
    cases = [(name, design, percent) for name, design in reversed(designs.items()) for percent in PERCENTS]
    ratios, bounds = [], 0
    # Two cores share the cases, the longest first.
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        runs = [pool.submit(race, design, percent) for _, design, percent in cases]
        for (name, design, percent), run in zip(cases, runs, strict=True):
            report, seconds, stopped = run.result()
            ratios.append(seconds / report.solve_seconds if report.converged else 0.0)
            bounds += stopped
            print(
                f"{name:<50}{len(design.pattern.vertices):>9,}{percent:>8g}{report.solve_seconds:>9.3f}"
                f"{seconds:>13.3f}{ratios[-1]:>9.1f}{'+' if stopped else ''}"
                f"{'' if report.converged else '  ours did not converge'}",
                flush=True,
            )
    return [
        Verdict(
            statistics.median(ratios) >= SETTLING_TARGET,
            f"equilibrium settles {SETTLING_TARGET} times sooner at the median, on one thread",
            f"{spread(ratios)}, in {len(ratios)} runs, of which {bounds} are lower bounds (+)",
        )
    ]


def step_costs(name: str, design: creaselab.Design, thread_counts: tuple[int, ...]) -> list[float]:
    """Nanoseconds a vertex on our lattice: the baseline's, and ours with each number of threads."""
    sheet = sheet_of(design, DEFAULT_REFINE, "triangle")
    steppers, count = [Stepper(sheet.lattice, threads) for threads in thread_counts], len(sheet.mesh.points)
    rounds = [
        [baseline.step_seconds(sheet.mesh, BURST, TIMED_PERCENT), *(each.seconds() for each in steppers)]
        for _ in range(ROUNDS)
    ]
    costs = [1e9 * statistics.median(each) / count for each in zip(*rounds, strict=True)]
    print(f"{name:<50}{count:>9,}{''.join(f'{each:>10.1f}' for each in costs)}", flush=True)
    return costs


def cost_of_a_step(designs: dict[str, creaselab.Design]) -> list[Verdict]:
    print(f"\n{'ns a vertex and step':<50}{'vertices':>9}{'baseline':>10}{'1 thread':>10}{'2 threads':>10}")
    costs = [step_costs(name, design, (1,)) for name, design in designs.items()]
    large = [step_costs("Miura", miura(size), (1, 2)) for size in LARGE_SHEETS]
    ratios = [theirs / ours for theirs, ours in costs]
    theirs, ours = map(statistics.median, zip(*costs, strict=True))
    return [
        Verdict(
            statistics.median(ratios) >= STEP_TARGET,
            f"a dynamic step is {STEP_TARGET} times cheaper at the median, on one thread",
            f"{spread(ratios)}; {ours:.0f} ns a vertex against {theirs:.0f}",
        ),
        Verdict(
            all(base >= STEP_TARGET * one for base, one, _ in large),
            f"and on each sheet from {LARGE_SHEETS[0]:,} vertices up",
            spread([base / one for base, one, _ in large]),
        ),
        Verdict(
            all(one >= TWO_CORES_TARGET * two for _, one, two in large),
            f"two threads are {TWO_CORES_TARGET} times as fast as one on each of those",
            ", ".join(f"{one / two:.2f}" for _, one, two in large),
        ),
    ]


def spread(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):.1f} times, from {min(ratios):.1f} to {max(ratios):.1f}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", choices=("settle", "step"), help="run one of the two parts")
    parser.add_argument(
        "--most-vertices",
        type=int,
        default=math.inf,
        metavar="N",
        help="skip larger patterns, for a quick run",
    )
    arguments = parser.parse_args()
    os.environ[THREADS_VARIABLE] = "1"
    designs = read_designs(arguments.corpus / "simulator", arguments.most_vertices)
    if not designs:
        parser.error("no pattern in CORPUS/simulator has the right number of vertices")
    parts = {"settle": time_to_settle, "step": cost_of_a_step}
    return conclude(
        [each for name, part in parts.items() if arguments.only in (None, name) for each in part(designs)]
    )


if __name__ == "__main__":
    sys.exit(main())
