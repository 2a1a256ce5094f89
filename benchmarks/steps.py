"""How well recorded steps play: ./run python benchmarks/steps.py CORPUS

It plays the examples, and then random models. Every figure of a shape comes from a written .fold file, by
CORPUS/../tools/measure_fold.py. Times are CPU seconds. Exits with 1 if an example misses a target.
"""

from __future__ import annotations

import argparse
import contextlib
import runpy
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import creaselab
from creaselab import Design
from verdicts import Verdict, conclude

EXAMPLES = Path(__file__).parent.parent / "examples"
STRAIN_AT_ENDS, STRAIN_BETWEEN, LONGEST_MOVE = 0.02, 0.05, 0.1
SIMPLE, REVERSE = ("valley", "mountain"), ("inside reverse", "outside reverse")
RANDOM_STEPS, MOST_DRAWS = 5, 400


class Row(NamedTuple):
    name: str
    folded: int
    frames: int
    crossings: int
    touching: int
    strain_at_ends: float
    strain_between: float
    move: float
    """Of a vertex from one frame to the next, as a share of the sheet's longer side."""
    seconds: float
    reason: str

    @property
    def passes(self) -> bool:
        is_whole = self.strain_at_ends < STRAIN_AT_ENDS and self.strain_between < STRAIN_BETWEEN
        return is_whole and self.move <= LONGEST_MOVE and not (self.reason or self.crossings or self.touching)


def played(name: str, design: Design, tool: dict[str, Any]) -> Row:
    began = time.process_time()
    playback = creaselab.steps(design, backend="cpu")
    seconds = time.process_time() - began
    with tempfile.TemporaryDirectory() as scratch:
        playback.save(path := Path(scratch, "played.fold"))
        pattern, states = tool["read"](path)
    figures = [tool["measure_state"](pattern, state) for state in states]
    strains = np.array([each["strain_max"] for each in figures])
    moves = np.linalg.norm(np.diff([tool["points"](state) for state in states], axis=0), axis=2)
    row = Row(
        name,
        len(playback.ends),
        len(states),
        sum(each["crossings"] for each in figures),
        sum(each["touching"] for each in figures),
        strains[list(playback.ends)].max(initial=0),
        strains.max(),
        moves.max(initial=0) / np.ptp(tool["points"](pattern), axis=0).max(),
        seconds,
        playback.report.reason,
    )
    print("{:<12}{:>6}{:>7}{:>10}{:>9}{:>8.2%}{:>9.2%}{:>7.3f}{:>8.1f}  {:.110}".format(*row), flush=True)
    return row


def random_model(seed: int, techniques: Sequence[str]) -> Design:
    """Half a square, folded by bringing random points of the model together. A refused fold is skipped."""
    random, design = np.random.default_rng(seed), Design.blank().fold_onto((0, 0), (1, 1))
    for _ in range(MOST_DRAWS):
        if len(design.steps) > RANDOM_STEPS:
            break
        start, end = (design.locate(point) for point in random.random((2, 2)))
        technique = techniques[int(random.integers(len(techniques)))]
        with contextlib.suppress(creaselab.InputError):
            design = design.fold_onto(start, end, technique, layers=-1 if technique == "mountain" else 1)
    return design


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--random", type=int, default=12, help="models of each kind")
    arguments = parser.parse_args()
    tool = runpy.run_path(str(arguments.corpus.parent / "tools" / "measure_fold.py"))
    print("model        steps frames crossings touching  strain  between   move seconds")
    examples = [
        played(path.stem.removesuffix("_steps"), creaselab.load(path), tool)
        for path in sorted(EXAMPLES.glob("*_steps.fold"))
    ]
    for kind, techniques in (("simple", SIMPLE), ("reverse", SIMPLE + REVERSE)):
        seeds = range(arguments.random)
        rows = [played(f"{kind} {seed}", random_model(seed, techniques), tool) for seed in seeds]
        ended, passing = sum(not row.reason for row in rows), sum(row.passes for row in rows)
        print(f"Of {len(rows)}, {ended} play to the end, and {passing} meet the examples' targets.")
    return conclude(
        [Verdict(row.passes, f"the {row.name} folds", row.reason or "in full") for row in examples]
    )


if __name__ == "__main__":
    sys.exit(main())
