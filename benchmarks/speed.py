"""The solvers against the baseline, in one run: ./run python benchmarks/speed.py CORPUS

Takes the patterns of over 100 vertices in CORPUS/simulator. Our times are wall-clock and the baseline's are
CPU time, so a busy machine counts against us. Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import math
import os
import statistics
import sys
import time
from pathlib import Path

import baseline
import creaselab
from baseline.model import STEP_LIMIT
from creaselab.folding import DEFAULT_REFINE, sheet_of
from creaselab_kernels.cpu import THREADS_VARIABLE, Cpu
from creaselab_lattice.folding.by_dynamics import FOLDING_TIME, MOVING_FIRMNESS
from creaselab_lattice.lattice import Drive, Lattice, State
from creaselab_lattice.solvers.dynamics import BURST, Dynamics
from verdicts import Verdict, conclude

LEAST_VERTICES = 100
PERCENTS = (60.0, 95.0)
SETTLING_TARGET, STEP_TARGET = 10, 3
PATIENCE = 60
"""The baseline is stopped once it has had this many times our time, which makes the ratio a lower bound."""
TRIAL_STEPS = 200
"""Steps of the baseline from which that limit is worked out."""
TIMED_BURSTS, TIMED_PERCENT = 5, 60.0


def read_designs(folder: Path, most_vertices: float) -> dict[str, creaselab.Design]:
    designs = {
        path.relative_to(folder).as_posix(): creaselab.load(path) for path in sorted(folder.glob("*/*"))
    }
    by_size = sorted(designs.items(), key=lambda item: len(item[1].pattern.vertices))
    return {
        name: each for name, each in by_size if LEAST_VERTICES < len(each.pattern.vertices) <= most_vertices
    }


def time_to_settle(designs: dict[str, creaselab.Design]) -> Verdict:
    """Each program on its own lattice. Ours counts from the pattern, and the baseline only its steps."""
    print(f"{'time to settle':<50}{'vertices':>9}{'percent':>8}{'ours, s':>9}{'baseline, s':>13}{'ratio':>9}")
    creaselab.fold(creaselab.generate("miura"), backend="cpu")  # Loads the libraries.
    ratios, bounds = [], 0
    for name, design in designs.items():
        mesh = baseline.bare_lattice(design.pattern)
        step = baseline.step_seconds(mesh, TRIAL_STEPS)
        for percent in PERCENTS:
            report = creaselab.fold(design, percent, backend="cpu").report
            limit = min(STEP_LIMIT, math.ceil(PATIENCE * report.solve_seconds / step))
            run = baseline.simulate(mesh, percent, limit, stop_when_settled=True)
            stopped = not run.settled and limit < STEP_LIMIT
            ratios.append(run.seconds / report.solve_seconds if report.converged else 0.0)
            bounds += stopped
            print(
                f"{name:<50}{len(design.pattern.vertices):>9,}{percent:>8g}{report.solve_seconds:>9.3f}"
                f"{run.seconds:>13.3f}{ratios[-1]:>9.1f}{'+' if stopped else ''}"
                f"{'' if report.converged else '  ours did not converge'}",
                flush=True,
            )
    return Verdict(
        statistics.median(ratios) >= SETTLING_TARGET,
        f"equilibrium settles {SETTLING_TARGET} times sooner at the median, on one thread",
        f"{spread(ratios)}, in {len(ratios)} runs, of which {bounds} are lower bounds (+)",
    )


def cost_of_a_step(designs: dict[str, creaselab.Design]) -> Verdict:
    """Both programs on our lattice."""
    print(f"\n{'ns a vertex and step':<50}{'vertices':>9}{'baseline':>10}{'1 thread':>10}{'2 threads':>10}")
    on_one, on_two = [], []
    for name, design in designs.items():
        sheet = sheet_of(design, DEFAULT_REFINE, "triangle")
        theirs = baseline.step_seconds(sheet.mesh, TIMED_BURSTS * BURST, TIMED_PERCENT)
        one, two = (step_seconds(sheet.lattice, threads) for threads in (1, 2))
        on_one.append(theirs / one)
        on_two.append(theirs / two)
        count = len(sheet.mesh.points)
        costs = "".join(f"{1e9 * each / count:>10.1f}" for each in (theirs, one, two))
        print(f"{name:<50}{count:>9,}{costs}", flush=True)
    return Verdict(
        statistics.median(on_one) >= STEP_TARGET,
        f"a dynamic step is {STEP_TARGET} times cheaper at the median, on one thread",
        f"{spread(on_one)}; on two, {spread(on_two)}",
    )


def step_seconds(lattice: Lattice, threads: int) -> float:
    """The mean over the start of a fold, with the work of choosing the time step."""
    start = Drive(0.0, MOVING_FIRMNESS["triangle"])
    dynamics = Dynamics(Cpu(threads), [lattice], [State.at_rest(lattice)], start)
    fraction = TIMED_PERCENT / 100
    began = time.perf_counter()
    for _ in range(TIMED_BURSTS):
        dynamics.advance(FOLDING_TIME * fraction / dynamics.slow_rates, fraction)
    return (time.perf_counter() - began) / (TIMED_BURSTS * BURST)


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
    return conclude([part(designs) for name, part in parts.items() if arguments.only in (None, name)])


if __name__ == "__main__":
    sys.exit(main())
