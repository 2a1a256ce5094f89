"""Folds with contact and without, and compares their CPU time.

python benchmarks/contact.py [--frames N] [--repeats N] PATTERN...
"""

from __future__ import annotations

import argparse
import time
from pathlib import Path

import creaselab


def timed(design: creaselab.Design, frames: int, *, contact: bool) -> tuple[float, creaselab.Report]:
    began = time.process_time()
    model = creaselab.fold(design, frames=frames, contact=contact, backend="cpu")
    return time.process_time() - began, model.report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="+", type=Path)
    parser.add_argument("--frames", type=int, default=1)
    parser.add_argument("--repeats", type=int, default=5, help="the least time of so many counts")
    arguments = parser.parse_args()
    print("| Pattern | Vertices | Reached | Worst strain | Crossings off, on | Solves | Times the CPU |")
    print("|---|---|---|---|---|---|---|")
    for path in arguments.patterns:
        design = creaselab.load(path)
        runs = [timed(design, arguments.frames, contact=on) for on in (False, True) * arguments.repeats]
        (free_seconds, free), (seconds, kept) = (min(runs[n::2], key=lambda run: run[0]) for n in (0, 1))
        print(
            f"| {path.stem} | {kept.vertices} | {kept.reached:.1%}{'' if kept.converged else ', failed'} "
            f"| {max(kept.frame_strains):.2%} | {free.crossings}, {kept.crossings} | {kept.iterations} "
            f"| {seconds / free_seconds:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
