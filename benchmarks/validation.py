"""Scenes against closed forms. Prints the figures behind docs/physics.md, and exits 1 if a figure is off.

./run python benchmarks/validation.py
"""

from __future__ import annotations

import itertools
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import creaselab
from creaselab_mesh.arrays import Floats

EXACT, ELASTICA = 0.01, 0.02
"""How far a mechanism, and a bent strip, may be off."""
UNREFINED = 10.0
"""A mesh size in metres that adds no vertex."""

MIURA = {
    15: (0.22414, 0.85836, 0.97456, -2.79904, 15.261, 30),
    45: (0.61237, 0.77460, 0.79057, -1.50000, 53.130, 90),
    75: (0.83652, 0.40906, 0.54794, -0.20096, 123.626, 150),
}
"""By tilt: H, S, L, Poisson ratio, and the straight and zigzag fold angles."""
TIP_LOADS = {1: (0.30172, 0.05643), 2: (0.49346, 0.16064), 4: (0.66996, 0.32894), 10: (0.81061, 0.55500)}
"""By P L^2 / EI: drop and shortening."""
OWN_WEIGHTS = {1: (0.12347, 0.99125), 8: (0.64063, 0.72442), 50: (0.90792, 0.24501)}
"""By w L^3 / B: drop and reach."""
MESH_ANGLES = (0, 90, 15)
TUBE_MESHES = (200, 10, 6, 4, 3, 2)
STRIP_LENGTH, STRIP_WIDTH, STRIP_THICKNESS, STRIP_MODULUS = 0.1, 0.01, 2e-4, 4e9
STRIP_BENDING = STRIP_MODULUS * STRIP_THICKNESS**3 / 12


class Check(NamedTuple):
    case: str
    quantity: str
    expected: float
    measured: float

    @property
    def error(self) -> float:
        return abs(self.measured / self.expected - 1)


def solved(**keys: Any) -> creaselab.Result:
    result = creaselab.run(creaselab.Scene(**keys), backend="cpu")
    if not result.converged:
        raise RuntimeError(result.report["reason"])
    return result


def position_of(result: creaselab.Result, point: tuple[float, float], shape: Floats | None = None) -> Floats:
    frame = result.frames[-1]
    positions = frame.positions if shape is None else shape
    return np.asarray(positions[np.linalg.norm(frame.flat - point, axis=1).argmin()])


def miura(tilt: int) -> Iterator[Check]:
    """Sides of 20 mm at 60 degrees. Only the straight creases have springs."""
    side = 0.02

    def vertex(column: int, row: int) -> tuple[float, float]:
        return side * (column + row % 2 / 2), side * row * math.sin(math.pi / 3)

    body = {
        "generate": "miura",
        "parameters": {"cells": [4, 4], "angle": 60, "fold": 2 * tilt},
        "size": 4.5 * side,
        "material": "rigid-panels",
        "mesh_size": UNREFINED,
    }
    straight = [{"along": [vertex(0, row), vertex(4, row)], "stiffness": 0.02} for row in (1, 2, 3)]
    result = solved(
        bodies=[body],
        creases=[{"stiffness": 0}, *straight],
        analysis={"poisson_ratio": True, "freedoms": True},
    )
    origin, middle, along, across = (
        position_of(result, vertex(*at)) / side for at in ((1, 1), (2, 1), (3, 1), (1, 3))
    )
    normal = np.cross(along - origin, across - origin)
    creases = result.report["creases"]
    level = np.array([abs(each["along"][0][1] - each["along"][1][1]) < side / 10 for each in creases])
    angles = np.array([each["angle"] * np.sign(each["rest_angle"]) for each in creases])
    measured = {
        "H": abs((middle - origin) @ normal) / np.linalg.norm(normal),
        "S": np.linalg.norm(across - origin) / 2,
        "L": np.linalg.norm(along - origin) / 2,
        "Poisson ratio": result.report["poisson_ratio"],
        "Straight fold angle": angles[level].mean(),
        "Zigzag fold angle": angles[~level].mean(),
        "Freedoms": result.report["freedoms"],
    }
    for (name, value), expected in zip(measured.items(), (*MIURA[tilt], 1), strict=True):
        yield Check(f"Tilt {tilt}", name, expected, float(value))


def waterbomb() -> Iterator[Check]:
    """Eight equal creases in an octagon. It rests on its valleys' tips, and its centre is pushed through."""
    radius, stiffness = 0.05, 1e-5  # So weak that the panels are as good as rigid.
    headings = np.arange(8) * math.pi / 4
    tips = (radius * np.column_stack([np.cos(headings), np.sin(headings)])).tolist()
    families = itertools.cycle([("valley", 60), ("mountain", 25.333)])
    result = solved(
        bodies=[{"outline": tips, "material": "rigid-panels", "mesh_size": UNREFINED}],
        creases=[
            {"draw": True, "along": [(0, 0), tip], "kind": kind, "angle": angle, "stiffness": stiffness}
            for tip, (kind, angle) in zip(tips, families, strict=False)
        ],
        supports=[{"at": tips[::2], "hold": "z"}],
        loads=[{"at": (0, 0), "direction": "z"}],
        path={"control": "displacement", "distance": 0.6 * radius, "steps": 40},
    )
    spring, curve = stiffness * radius, result.curve
    (_, second), (barrier,) = result.report["stable_states"], result.report["barriers"]
    yield Check("Flat", "Energy / k", 2.58423, barrier["energy"] / spring)
    yield Check("Second minimum", "Energy / k", 1.26552, second["energy"] / spring)
    for name, expected in (("valleys", 18.079), ("mountains", -43.218)):
        angle = np.interp(second["displacement"], curve["displacement"], curve[f"angle_{name}"])
        yield Check("Second minimum", f"Angle of the {name}", expected, float(angle))


def kresling_truss(height: float) -> creaselab.Result:
    """R = 1 m and EA = 1 kN. A limp sheet is rolled and sewn, and stitches with rest lengths are the bars."""
    parameters = {"sides": 6, "storeys": 1, "height": height, "twist": 30}
    design = creaselab.generate("kresling", **parameters)
    low, high = (row[np.argsort(row[:, 0])] for row in rows_of(design.pattern.vertices))

    def bar(one: Floats, other: Floats, length: float, stiffness: float) -> dict[str, Any]:
        return {"between": [{"at": one}, {"at": other}], "rest_length": length, "kappa": stiffness / length}

    bars = [
        bar(low[n], high[n + step], float(np.linalg.norm(high[step] - low[0])), 1e3)
        for n in range(6)
        for step in (0, 1)
    ]
    lid = [
        bar(high[n], high[(n + step) % 6], length, 1e7)
        for n in range(6)
        for step, length in ((1, 1), (2, 3**0.5))
    ]
    body = {
        "pattern": design,
        "size": design.pattern.size,
        "membrane": "arap",
        "stiffness": 100,
        "material": {"crease_stiffness": 1e-4},
        "mesh_size": UNREFINED,
    }
    return solved(
        bodies=[body],
        stitches=[{"between": ["left", "right"], "kappa": 1e7}, *bars, *lid],
        assembly={"stand_on": "bottom"},
        supports=[{"edge": "bottom"}],
        loads=[{"edge": "top", "plate": "sliding"}],
        path={"control": "displacement", "distance": 1.05, "steps": 40},
    )


def rows_of(vertices: Floats) -> tuple[Floats, Floats]:
    flat = vertices - vertices.min(axis=0)
    return flat[flat[:, 1] == 0], flat[flat[:, 1] > 0]


def kresling(height: float) -> Iterator[Check]:
    result = kresling_truss(height)
    (_, second), (barrier,) = result.report["stable_states"], result.report["barriers"]
    shape, frame = result.stable_states[1], result.frames[-1]
    low, high = (
        position_of(result, tuple(row[row[:, 0].argmin()]), shape) for row in rows_of(frame.flat.round(9))
    )
    twist = abs(np.angle(complex(*high[:2]) / complex(*low[:2]), deg=True))
    case = f"h0 = {height:g}"
    if height == 1:
        yield Check(case, "Travel to the minimum, at h = 0", 1, second["displacement"])
        yield Check(case, "Twist there", 67.1, float(twist))
        yield Check(case, "Energy there / EA R", 0.00709, second["energy"] / 1e3)
        yield Check(case, "Barrier / EA R", 0.00795, barrier["energy"] / 1e3)
    else:
        yield Check(case, "Height of the second state", 0.719687, height - second["displacement"])
        yield Check(case, "Twist there", 90, float(twist))
        yield Check(case, "Barrier / EA R", 0.00417947, barrier["energy"] / 1e3)
        yield Check(case, "Height at the barrier", 1.19886, height - barrier["displacement"])


def strip(mesh_angle: float, **keys: Any) -> creaselab.Result:
    material = {
        "thickness": STRIP_THICKNESS,
        "youngs_modulus": STRIP_MODULUS,
        "poisson_ratio": 0,
        "grammage": 1,
    }
    body = {
        "rectangle": [STRIP_LENGTH, STRIP_WIDTH],
        "material": material,
        "mesh_size": STRIP_LENGTH / 40,
        "mesh_angle": mesh_angle,
    }
    return solved(bodies=[body], supports=[{"edge": "left", "hold": "clamped"}], **keys)


def tip_at(result: creaselab.Result, share: float) -> tuple[float, float]:
    """Drop and reach over the length, at that share of the last force."""
    frame = result.frames[np.abs(result.curve["force"] / result.curve["force"][-1] - share).argmin()]
    x, _, z = frame.positions[np.isclose(frame.flat[:, 0], STRIP_LENGTH)].mean(axis=0) / STRIP_LENGTH
    return -z, x


def tip_loaded(mesh_angle: float) -> Iterator[Check]:
    most = max(TIP_LOADS)
    force = most * STRIP_BENDING * STRIP_WIDTH / STRIP_LENGTH**2
    result = strip(mesh_angle, loads=[{"edge": "right", "force": force}], path={"steps": most})
    for load, (drop, shortening) in TIP_LOADS.items():
        measured = tip_at(result, load / most)
        yield Check(f"Tip load {load}", "Drop / L", drop, measured[0])
        yield Check(f"Tip load {load}", "Shortening / L", shortening, 1 - measured[1])


def own_weight(mesh_angle: float) -> Iterator[Check]:
    for load, (drop, reach) in OWN_WEIGHTS.items():
        measured = tip_at(
            strip(mesh_angle, gravity=load * STRIP_BENDING / STRIP_LENGTH**3, path={"steps": 1}), 1
        )
        yield Check(f"Own weight {load}", "Drop / L", drop, measured[0])
        yield Check(f"Own weight {load}", "Reach / L", reach, measured[1])


def print_table(title: str, columns: dict[str, list[Check]], allowed: float) -> bool:
    print(f"## {title}\n\n| Case | Quantity | Closed form | {' | '.join(columns)} | Off by, at most |")
    print("|---" * (4 + len(columns)) + "|")
    for checks in zip(*columns.values(), strict=True):
        cells = " | ".join(f"{check.measured:.6g}" for check in checks)
        case, quantity, expected, _ = checks[0]
        print(
            f"| {case} | {quantity} | {expected:.6g} | {cells} | {max(check.error for check in checks):.3%} |"
        )
    print()
    return all(check.error <= allowed for checks in columns.values() for check in checks)


def print_refinement() -> None:
    scene = creaselab.Scene.load(Path(__file__).parents[1] / "examples" / "kresling.toml")
    print("## Refining the mesh\n")
    print("| Mesh size | Vertices | Peak force | Barrier | Last stable state | Its energy | Noted |")
    print("|---" * 7 + "|")
    for millimetres in TUBE_MESHES:
        report = creaselab.run(scene.changed({"bodies[0].mesh_size": millimetres / 1000})).report
        barrier, last = max(each["energy"] for each in report["barriers"]), report["stable_states"][-1]
        print(
            f"| {millimetres:g} mm | {report['vertices']:,} | {report['path']['force_max']:.2f} N | "
            f"{1000 * barrier:.1f} mJ | "
            f"{1000 * last['displacement']:.2f} mm | {1000 * last['energy']:.2f} mJ | "
            f"{'yes' if report['notes'] else 'no'} |"
        )


def main() -> int:
    strips = {f"Rows at {angle} degrees": [*tip_loaded(angle), *own_weight(angle)] for angle in MESH_ANGLES}
    passed = [
        print_table("Miura-ori", {"Measured": [check for tilt in MIURA for check in miura(tilt)]}, EXACT),
        print_table("Waterbomb base", {"Measured": list(waterbomb())}, EXACT),
        print_table("Kresling truss", {"Measured": [*kresling(1.5), *kresling(1)]}, EXACT),
        print_table("Cantilever", strips, ELASTICA),
    ]
    print_refinement()
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
