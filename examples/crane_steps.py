"""Folds the traditional crane, and saves its steps: `python examples/crane_steps.py [FOLDER]`."""

import math
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import creaselab
from creaselab import Design, Move

# Points of the sheet. `locate` says where they are on the model.
CENTRE, FRONT_WING, BACK_WING = (0.5, 0.5), (1, 1), (0, 0)
KITE = math.tan(math.radians(22.5))


def heading(degrees: float) -> np.ndarray:
    return np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])


crane = replace(Design.blank(), title="Crane")
crane = crane.fold_onto((1, 0), (0, 1), unfold=True, caption="Fold corner to corner, and unfold.")
crane = crane.fold_onto((0, 0), (1, 1), unfold=True, caption="Crease the other diagonal.")
crane = crane.turn_over()
crane = crane.fold_onto((0, 0), (0, 1), unfold=True, caption="Fold edge to edge, and unfold.")
crane = crane.fold_onto((0, 0), (1, 0), unfold=True, caption="Crease the other way too.")
crane = crane.rotate(-45, caption="Rotate the square, so that a corner points at you.")
crane = crane.move_creases(
    [Move([[(0.5, 0.0), (0.5, 1.0)], [(0.0, 0.5), (1.0, 0.5)]], -180), Move([(1, 0), (0, 1)], 180)],
    hold=(0.2, 0.3),
    caption="Bring all the corners to the bottom one. This is the preliminary base.",
)

# The base is symmetric about the line from its open corner up to the sheet's centre.
bottom, top = np.array(crane.locate(BACK_WING)), np.array(crane.locate(CENTRE))
middle = bottom + np.array([0, 0.5])
hinge = [middle + KITE / 2 * heading(180), middle + KITE / 2 * heading(0)]
for side, name in ((135, "left"), (45, "right")):
    crane = crane.fold_onto(
        [bottom, bottom + heading(side) / 2],
        [bottom, top],
        unfold=True,
        caption=f"Fold the {name} edge of the top flap to the middle, and unfold.",
    )
crane = crane.fold_along(hinge, "petal", flap=bottom, caption="Petal fold: lift the top layer's corner.")
crane = crane.turn_over()
crane = crane.fold_along(hinge, "petal", flap=bottom, caption="Petal fold this side. This is the bird base.")

for caption in ("Narrow the {} leg.", "Narrow the {} leg on this side too."):
    for corner, name in zip(hinge, ("left", "right"), strict=True):
        crane = crane.fold_onto([bottom, corner], [bottom, top], caption=caption.format(name))
    if "too" not in caption:
        crane = crane.turn_over()

NECK, TAIL, HEAD = 130, 50, 215  # The ways they point, in degrees.
for way, leg, name in ((NECK, (-0.01, 0.2), "neck"), (TAIL, (0.01, 0.2), "tail")):
    line = [middle, middle + heading((way + 270) / 2)]
    crane = crane.fold_along(
        line, "inside reverse", flap=bottom + leg, caption=f"Inside reverse fold the {name}."
    )
nape, beak = middle + 0.39 * heading(NECK), middle + 0.5 * heading(NECK)
crane = crane.fold_onto(beak, nape + 0.11 * heading(HEAD), "inside reverse", caption="Reverse fold the head.")

# The wings fold down as far as the body lets them: to where the narrowing creases cross its edges.
NARROW = math.tan(math.radians(11.25))
shoulder = middle + np.array([0, (KITE - NARROW) / 2 / (1 + NARROW)])
line, tip = [shoulder, shoulder + heading(0)], crane.locate(FRONT_WING)
crane = crane.fold_along(line, flap=tip, angle=75, caption="Spread the near wing.")
crane = crane.fold_along(line, "mountain", layers=-1, flap=tip, angle=75, caption="Spread the far wing.")

creaselab.save(crane, Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent) / "crane_steps.fold")
