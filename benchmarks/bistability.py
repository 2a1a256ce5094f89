"""Where a sweep of examples/kresling_truss.toml finds a Kresling tower bistable, against the closed form.

The truss is two rigid hexagons of circumradius 1, at height h and twist p, joined by bars of lengths
b^2 = h^2 + 4 sin^2(p / 2) and c^2 = h^2 + 4 sin^2((p + 60 deg) / 2).

    python benchmarks/bistability.py
"""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
from scipy.optimize import brentq, minimize_scalar

import creaselab

SCENE = Path(__file__).parents[1] / "examples" / "kresling_truss.toml"
SIDE_ANGLE = math.tau / 6
TWISTS = (10, 20, 30, 40, 50)
OFFSETS = np.linspace(-0.1, 0.1, 11)
"""Heights that are tried round the closed form's boundary."""


def free_boundary(twist: float) -> float:
    """The least height at which the second state is free of stress."""
    turn = math.radians(twist)
    return math.sqrt(2 * (math.cos(turn) + math.cos(turn + SIDE_ANGLE)))


def flat_boundary(twist: float) -> float:
    """The least height at which the tower stays flat, under stress: there dU / d(h^2) = 0 at h = 0."""

    def bars(height: float, turn: float) -> np.ndarray:
        return np.asarray(np.hypot(height, 2 * np.sin(np.array([turn, turn + SIDE_ANGLE]) / 2)))

    def slope(height: float) -> float:
        rest = bars(height, math.radians(twist))
        turn = minimize_scalar(lambda p: ((bars(0, p) - rest) ** 2 / rest).sum(), bounds=(0, math.pi)).x
        return float((1 / rest - 1 / bars(0, turn)).sum())

    return float(brentq(slope, 0.05, 0.99 * free_boundary(twist)))


def travel(twist: float, height: float) -> float:
    """m, to the second state that is free of stress, on the scene's sheet of 200 mm."""
    radius = 0.2 / creaselab.generate("kresling", storeys=1, height=height, twist=twist).pattern.size
    return radius * (height - math.sqrt(height**2 - free_boundary(twist) ** 2))


def main() -> None:
    print("| Twist | Bistable from: closed form | Sweep | Free of stress from | Travel off by, at most |")
    print("|---|---|---|---|---|")
    for twist in TWISTS:
        near, tall = flat_boundary(twist) + OFFSETS, free_boundary(twist) + np.array([0.02, 0.2, 0.5])
        rows = creaselab.batch(SCENE, sweep={"height": [*near, *tall]}, twist=twist).rows
        last = max((row["height"] for row in rows if not row["bistable"]), default=math.nan)
        first = min(row["height"] for row in rows if row["bistable"])
        error = max(abs(row["stable_displacement"] / travel(twist, row["height"]) - 1) for row in rows[-3:])
        cells = f"{flat_boundary(twist):.3f} | {last:.3f} to {first:.3f} | {free_boundary(twist):.3f}"
        print(f"| {twist} | {cells} | {error:.3%} |", flush=True)


if __name__ == "__main__":
    main()
