"""How well the corpus folds: ./run python benchmarks/accuracy.py CORPUS

Every figure comes from a written .fold file, through CORPUS/../tools/measure_fold.py, which shares no code
with the product. Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import csv
import math
import runpy
import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, get_args

import creaselab
from creaselab.backends import Solver
from verdicts import Verdict, conclude

Figures = dict[str, Any]
Folder = Callable[[Path, float], Figures]

FLAT_RMS, FLAT_STRAIN = 0.005, 0.01
NEARLY_FLAT, WRONG_WAY = 90.0, 0.02
STRAIGHT_STRAIN, CURVED_STRAIN = 0.015, 0.02
ANGLE_FACTOR, ANGLE_ALLOWANCE, REACHED_FACTOR = 1.5, 5.0, 0.8
STRAIGHT_ROWS_EXCUSED = 4
CREASE_LENGTH = 0.02


class Row(NamedTuple):
    """One model at one percent, as we and the peer fold it."""

    name: str
    ours: Figures
    peer: dict[str, float]

    @property
    def keeps_up(self) -> bool:
        return bool(
            self.ours["angle_mean"] <= ANGLE_FACTOR * self.peer["angle_mean"] + ANGLE_ALLOWANCE
            and self.ours["reached"] >= REACHED_FACTOR * self.peer["reached"]
        )

    @property
    def length_error(self) -> float:
        return abs(float(self.ours["crease_length"]) / self.peer["crease_length"] - 1)


def fold_and_measure(measure: Folder, solver: Solver, result: Path, pattern: Path, percent: float) -> Figures:
    model = creaselab.fold(pattern, percent, solver=solver)
    model.save(result)
    return {**measure(result, percent), "converged": model.report.converged}


def flat_designs(folder: Path, fold: Folder, every: int) -> list[Verdict]:
    names = [
        row["file"]
        for row in read_table(folder / "expected.csv")
        if row["file"].startswith("designs/") and row["unassigned"] == "0"
    ][::every]
    print(f"{'design':<60}{'flat_rms':>10}{'strain':>9}{'wrong way at 90%':>18}")
    distances, strains, wrong_ways, unsettled = [], [], [], 0
    for name in names:
        flat, nearly = fold(folder / name, 100.0), fold(folder / name, NEARLY_FLAT)
        distances.append(math.inf if flat["flat_rms"] is None else flat["flat_rms"])
        strains.append(flat["strain_max"])
        wrong_ways.append(nearly["wrong_way"])
        unsettled += (not flat["converged"]) + (not nearly["converged"])
        print(
            f"{Path(name).stem[:58]:<60}{distances[-1]:>10.1e}{strains[-1]:>9.2%}{wrong_ways[-1]:>18.2%}",
            flush=True,
        )
    print(f"{unsettled} of {2 * len(names)} folds did not converge\n")
    exact = sum(d < FLAT_RMS and s < FLAT_STRAIN for d, s in zip(distances, strains, strict=True))
    return [
        Verdict(
            exact == len(names),
            f"every design folds flat, to flat_rms < {FLAT_RMS} and strain_max < {FLAT_STRAIN:.0%}",
            f"{exact} of {len(names)}; worst {max(distances):.1e} and {max(strains):.3%}",
        ),
        Verdict(
            statistics.median(wrong_ways) < WRONG_WAY,
            f"median wrong_way at {NEARLY_FLAT:g}% < {WRONG_WAY:.0%}",
            f"{statistics.median(wrong_ways):.2%}; mean {statistics.mean(wrong_ways):.2%}, "
            f"worst {max(wrong_ways):.2%}",
        ),
    ]


def peer_rows(folder: Path, fold: Folder) -> list[Verdict]:
    print(f"{'model; ours, then the peer':<46}{'strain_max':>18}{'angle_mean':>14}{'reached':>14}")
    rows = []
    for line in read_table(folder / "peer.csv"):
        model = line.pop("model")
        peer = {key: float(value) for key, value in line.items()}
        ours = fold(folder / model, peer["percent"])
        rows.append(Row(f"{model} at {peer['percent']:g}%", ours, peer))
        print(
            f"{rows[-1].name:<46}{ours['strain_max']:>9.2%}{peer['strain_max']:>9.2%}"
            f"{ours['angle_mean']:>7.1f}{peer['angle_mean']:>7.1f}{ours['reached']:>7.2f}{peer['reached']:>7.2f}"
            f"{'' if rows[-1].keeps_up else '  behind'}{'' if ours['converged'] else '  not converged'}",
            flush=True,
        )
    curved = [row for row in rows if row.name.startswith("Curved/")]
    straight = [row for row in rows if not row.name.startswith("Curved/")]
    worst = max(rows, key=lambda row: row.length_error)
    return [
        *judge("straight", straight, STRAIGHT_STRAIN, STRAIGHT_ROWS_EXCUSED),
        *judge("curved", curved, CURVED_STRAIN, 0),
        Verdict(
            worst.length_error <= CREASE_LENGTH,
            f"crease_length within {CREASE_LENGTH:.0%} of the peer's in every row",
            f"worst {worst.length_error:.2%}, {worst.name}",
        ),
    ]


def judge(kind: str, rows: list[Row], most_strain: float, excused: int) -> list[Verdict]:
    strain = max(row.ours["strain_max"] for row in rows)
    keeping_up = sum(row.keeps_up for row in rows)
    return [
        Verdict(
            strain <= most_strain,
            f"strain_max <= {most_strain:.1%} in all {len(rows)} {kind} rows",
            f"worst {strain:.2%}; the peer's is {max(row.peer['strain_max'] for row in rows):.2%}",
        ),
        Verdict(
            keeping_up >= len(rows) - excused,
            f"angle_mean <= {ANGLE_FACTOR} x the peer's + {ANGLE_ALLOWANCE:g} and reached >= "
            f"{REACHED_FACTOR} x the peer's in {len(rows) - excused} {kind} rows",
            f"{keeping_up} of {len(rows)}",
        ),
    ]


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", choices=("flat", "peer"), help="run one of the two parts")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth flat design")
    parser.add_argument("--solver", choices=get_args(Solver), default="equilibrium")
    arguments = parser.parse_args()
    corpus = arguments.corpus.resolve()
    measure = runpy.run_path(str(corpus.parent / "tools" / "measure_fold.py"))["measure"]
    verdicts = []
    with tempfile.TemporaryDirectory() as scratch:
        fold = partial(fold_and_measure, measure, arguments.solver, Path(scratch) / "result.fold")
        if arguments.only != "peer":
            verdicts += flat_designs(corpus / "flat", fold, arguments.every)
        if arguments.only != "flat":
            verdicts += peer_rows(corpus / "simulator", fold)
    return conclude(verdicts)


if __name__ == "__main__":
    sys.exit(main())
