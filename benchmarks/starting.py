"""A whole command against importing its libraries: ./run python benchmarks/starting.py [PATTERN...]

Folds the example crane, and any other patterns given, to a .fold file. The commands take turns, and each
counts its median on the clock. Exits with 1 if the target is missed.
"""

from __future__ import annotations

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from verdicts import Verdict, conclude

ROOT = Path(__file__).resolve().parent.parent
IMPORTS = "import numpy, scipy.sparse, shapely"
TARGET = 1.5
ROUNDS = 9


def seconds_for(command: list[str | Path]) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", type=Path, metavar="PATTERN")
    patterns = [ROOT / "examples" / "crane.fold", *parser.parse_args().patterns]
    launchers = Path(sys.executable).with_name("creaselab"), ROOT / "run"
    with tempfile.TemporaryDirectory() as folder:
        folds: dict[str, list[str | Path]] = {
            f"`{launcher.name} fold {pattern.name}`": [
                launcher,
                "fold",
                pattern,
                "-o",
                Path(folder, "x.fold"),
            ]
            for pattern in patterns
            for launcher in launchers
        }
        commands: list[list[str | Path]] = [[sys.executable, "-c", IMPORTS], *folds.values()]
        rounds = [list(map(seconds_for, commands)) for _ in range(ROUNDS)]
    imports, *times = map(statistics.median, zip(*rounds, strict=True))
    return conclude(
        [
            Verdict(
                seconds <= TARGET * imports,
                f"{name} takes at most {TARGET} times as long as `{IMPORTS}`",
                f"{seconds / imports:.2f} times; {seconds:.2f} s against {imports:.2f}",
            )
            for name, seconds in zip(folds, times, strict=True)
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
