"""Checks layer orders against a corpus, also turned, scaled and rounded, and times the first order.

./run python benchmarks/layers.py CORPUS [--peer CHECKOUT]

CHECKOUT is a copy of Flat-Folder (github.com/origamimagiro/flat-folder), which needs node.
"""

from __future__ import annotations

import argparse
import csv
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import creaselab
from verdicts import Verdict, conclude

Row = dict[str, str]

LEAST_MEDIAN_RATIO, SLOW_SECONDS, MOST_GIGABYTES = 5, 1, 2
# The peer is stopped after the longer of so many seconds and so many times our own.
CAP_SECONDS, CAP_RATIO = 3, 6
WARM_UP_DESIGNS = 40
DIGITS = 6


@dataclass(frozen=True)
class Race:
    """CPU seconds from the file to the first order."""

    name: str
    ours: float
    peer: float
    finished: bool
    """If not, `peer` is a lower bound."""


def check_memory(folder: Path, rows: Sequence[Row]) -> Verdict:
    """Runs first, since a child's peak starts from its parent's."""
    largest = max(rows, key=lambda row: int(row["overlaps"] or 0))["file"]
    script = "import sys, creaselab; assert len(creaselab.layers(sys.argv[1]).orders)"
    subprocess.run([sys.executable, "-c", script, folder / largest], check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    target = f"the largest design needs under {MOST_GIGABYTES} GB"
    return Verdict(peak < MOST_GIGABYTES * 1e9, target, f"{peak / 1e6:.0f} MB for {largest}")


def check_table(folder: Path, rows: Sequence[Row], count_all: bool) -> list[Verdict]:
    agreed = dict.fromkeys(("foldable", "overlaps", "states"), 0)
    for row in rows:
        model = creaselab.layers(folder / row["file"], count=count_all or bool(row["states"]))
        verdict = None if model.foldable is None else int(model.foldable)
        for column, found in zip(agreed, (verdict, model.overlaps, model.states), strict=True):
            agreed[column] += row[column] == str(found)
            if row[column] not in ("", str(found)):
                print(f"{row['file']}: {column} is {found}, and the table has {row[column]}")
        if count_all and model.foldable and not row["states"]:
            print(f"{row['file']}: {model.states or 'uncounted'} states, in {model.solve_seconds:.1f} s")
    known = {column: sum(bool(row[column]) for row in rows) for column in agreed}
    return [
        Verdict(count == known[column], f"`{column}` as in the table", f"{count} of {known[column]}")
        for column, count in agreed.items()
    ]


def check_rounding(folder: Path, rows: Sequence[Row]) -> Verdict:
    random, verdicts, overlaps = np.random.default_rng(0), 0, 0
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "rounded.fold")
        for row in rows:
            document = json.loads((folder / row["file"]).read_bytes())
            change = 10 ** random.uniform(-3, 3) * np.exp(1j * random.uniform(0, 2 * np.pi))
            points = np.array(document["vertices_coords"])[:, :2] @ (1, 1j) * change
            rounded = [[float(f"{part:.{DIGITS}g}") for part in (z.real, z.imag)] for z in points]
            path.write_text(json.dumps({**document, "vertices_coords": rounded}))
            model = creaselab.layers(path)
            same = model.foldable is bool(int(row["foldable"]))
            verdicts += same
            overlaps += row["overlaps"] == str(model.overlaps)
            if not same:
                print(f"{row['file']}, rounded: foldable is {model.foldable}; {model.conflict}")
    known = sum(bool(row["overlaps"]) for row in rows)
    return Verdict(
        verdicts == len(rows),
        f"the same verdict once turned, scaled and rounded to {DIGITS} digits",
        f"{verdicts} of {len(rows)}, and the same overlaps on {overlaps} of {known}",
    )


def race(paths: Sequence[Path], checkout: Path) -> list[Race]:
    """Each program runs in one process, which has solved a few designs before it is timed."""
    command = ["node", "--expose-gc", str(Path(__file__).with_name("layers_peer.mjs")), str(checkout)]
    races = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:
        assert peer.stdin is not None
        assert peer.stdout is not None
        for path in [*paths[:WARM_UP_DESIGNS], *paths]:
            cpu, wall = time.process_time(), time.perf_counter()
            found = len(creaselab.layers(path).orders)
            cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
            print(json.dumps([str(path), max(CAP_SECONDS, CAP_RATIO * wall)]), file=peer.stdin, flush=True)
            if not (answer := peer.stdout.readline()):
                sys.exit(f"Flat-Folder stopped on {path}")
            races.append(last := Race(path.stem, cpu, *json.loads(answer)))
            bound = " " if last.finished else ">"
            print(f"{last.name[:44]:<44}{found:>10,} pairs{cpu:8.3f} s {bound}{last.peer:7.3f} s", flush=True)
    return races[min(WARM_UP_DESIGNS, len(paths)) :]


def judge(races: Sequence[Race]) -> list[Verdict]:
    median = statistics.median(each.peer / each.ours for each in races)
    slow = [each for each in races if each.peer > SLOW_SECONDS or not each.finished]
    least = min((each.peer / each.ours for each in slow), default=np.inf)
    ours = [each.ours for each in races]
    return [
        Verdict(
            median >= LEAST_MEDIAN_RATIO,
            f"the first order comes {LEAST_MEDIAN_RATIO} times sooner at the median",
            f"at least {median:.1f} times; "
            f"ours take {statistics.median(ours):.3f} s, and {max(ours):.2f} s at most",
        ),
        Verdict(
            least >= 1,
            f"and later on none that take the peer over {SLOW_SECONDS} s",
            f"at least {least:.1f} times sooner on all {len(slow)}, "
            f"of which the peer was stopped on {sum(not each.finished for each in slow)}",
        ),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--peer", metavar="CHECKOUT", type=Path, help="time Flat-Folder beside creaselab")
    parser.add_argument("--count-all", action="store_true", help="also count where the table has no count")
    arguments = parser.parse_args()
    folder = arguments.corpus / "flat"
    with (folder / "expected.csv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table))
    verdicts = [
        check_memory(folder, rows),
        *check_table(folder, rows, arguments.count_all),
        check_rounding(folder, rows),
    ]
    if arguments.peer:
        rows.sort(key=lambda row: int(row["faces"]))
        designs = [folder / row["file"] for row in rows if row["file"].startswith("designs/")]
        verdicts += judge(race(designs, arguments.peer))
    return conclude(verdicts)


if __name__ == "__main__":
    sys.exit(main())
