"""Folds a paper dart from A4, and saves its steps: `python examples/plane_steps.py [FOLDER]`."""

import sys
from dataclasses import replace
from pathlib import Path

import creaselab
from creaselab import Design

LENGTH, WIDTH = 297, 210
NOSE, TAIL = (0, WIDTH / 2), (LENGTH, WIDTH / 2)
KEEL = [NOSE, TAIL]

sheet = Design.blank([(0, 0), (LENGTH, 0), (LENGTH, WIDTH), (0, WIDTH)])
plane = replace(sheet, title="Dart", sheet_size=LENGTH / 1000)
plane = plane.turn_over(0, caption="Turn the white side up.")
plane = plane.fold_along(KEEL, unfold=True, caption="Fold in half lengthwise, and unfold.")
plane = plane.fold_onto([NOSE, (0, WIDTH)], KEEL, caption="Fold a corner to the middle.")
plane = plane.fold_onto([NOSE, (0, 0)], KEEL, caption="Fold the other corner.")
plane = plane.fold_onto([NOSE, (WIDTH / 2, WIDTH)], KEEL, caption="Fold a slanting edge to the middle.")
plane = plane.fold_onto([NOSE, (WIDTH / 2, 0)], KEEL, caption="Fold the other slanting edge.")
plane = plane.fold_along(KEEL, flap=(LENGTH, 0), layers="all", caption="Fold in half.")

# The wings' creases run from the nose to a little under half the height of the tail.
root, tip = [NOSE, (LENGTH, WIDTH / 2 + 45)], (LENGTH, WIDTH)
plane = plane.fold_along(root, flap=tip, angle=90, caption="Fold the near wing out.")
plane = plane.fold_along(root, "mountain", layers=-1, flap=tip, angle=90, caption="Fold the far wing out.")

creaselab.save(plane, Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent) / "plane_steps.fold")
