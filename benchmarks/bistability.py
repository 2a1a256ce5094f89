"""Where a sweep of examples/kresling_truss.toml finds a Kresling tower bistable, against the closed form.

The truss is two hexagons, of circumradii 1 and r, at height h and twist p, joined by bars of squared lengths
h^2 + 1 + r^2 - 2 r cos p, and the same with p + 60 deg. Textbooks keep r = 1; in the scene that rim is bars.

    python benchmarks/bistability.py
"""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
from scipy.optimize import brentq, minimize

import creaselab
from creaselab_mesh.arrays import Floats

SCENE = Path(__file__).parents[1] / "examples" / "kresling_truss.toml"
SIDE_ANGLE = math.tau / 6
TWISTS = (10, 20, 30, 40, 50)
OFFSETS = np.linspace(-0.045, 0.045, 10)
"""Heights that are tried round the closed form's boundary."""


def free_boundary(twist: float) -> float:
    """The least height at which the second state is free of stress."""
    turn = math.radians(twist)
    return math.sqrt(2 * (math.cos(turn) + math.cos(turn + SIDE_ANGLE)))


def flat_boundary(twist: float, rigid_rim: bool = False) -> float:
    """The least height at which the tower stays flat, under stress: there dU / d(h^2) = 0 at h = 0."""

    def bars(height: float, turn: float, radius: float = 1.0) -> Floats:
        cosines = np.cos([turn, turn + SIDE_ANGLE])
        return np.asarray(np.sqrt(height**2 + 1 + radius**2 - 2 * radius * cosines))

    def slope(height: float) -> float:
        rest = bars(height, math.radians(twist))

        def energy(shape: Floats) -> float:
            return float(((bars(0, *shape) - rest) ** 2 / rest).sum() + (shape[1] - 1) ** 2)

        bounds = [(0.01, math.pi), (1.0, 1.0) if rigid_rim else (0.5, 2.0)]
        flat = minimize(energy, np.ones(2), bounds=bounds, tol=1e-14).x
        return float((1 / rest - 1 / bars(0, *flat)).sum())

    return float(brentq(slope, 0.05, 0.99 * free_boundary(twist)))


def travel(twist: float, height: float) -> float:
    """m, to the second state that is free of stress, on the scene's sheet of 200 mm."""
    radius = 0.2 / creaselab.generate("kresling", storeys=1, height=height, twist=twist).pattern.size
    return radius * (height - math.sqrt(height**2 - free_boundary(twist) ** 2))


def main() -> None:
    print("| Twist | Bistable from | Closed form | With a rigid rim | Stress-free from | Travel off by |")
    print("|---|---|---|---|---|---|")
    for twist in TWISTS:
        near, tall = flat_boundary(twist) + OFFSETS, free_boundary(twist) + np.array([0.02, 0.2, 0.5])
        rows = creaselab.batch(SCENE, sweep={"height": [*near, *tall]}, twist=twist).rows
        last = max((row["height"] for row in rows if not row["bistable"]), default=math.nan)
        first = min(row["height"] for row in rows if row["bistable"])
        error = max(abs(row["stable_displacement"] / travel(twist, row["height"]) - 1) for row in rows[-3:])
        cells = " | ".join(
            f"{each:.3f}" for each in (flat_boundary(twist), flat_boundary(twist, True), free_boundary(twist))
        )
        print(f"| {twist} | {last:.3f} to {first:.3f} | {cells} | {error:.3%} |", flush=True)


if __name__ == "__main__":
    main()
