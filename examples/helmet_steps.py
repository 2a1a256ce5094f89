"""Folds a samurai helmet, and saves its steps: `python examples/helmet_steps.py [FOLDER]`."""

import sys
from dataclasses import replace
from pathlib import Path

import creaselab
from creaselab import Design

LEFT, BOTTOM, RIGHT, TOP, CENTRE = (-1, 0), (0, -1), (1, 0), (0, 1), (0, 0)
RIM = [(-1, -0.5), (1, -0.5)]

# A square that stands on a corner, 15 cm along its side.
helmet = replace(Design.blank([LEFT, BOTTOM, RIGHT, TOP]), title="Samurai helmet", sheet_size=0.212)
helmet = helmet.turn_over(caption="Turn the white side up.")
helmet = helmet.fold_onto(TOP, BOTTOM, caption="Fold the top corner to the bottom.")
helmet = helmet.fold_onto(LEFT, BOTTOM, caption="Fold the left corner to the bottom.")
helmet = helmet.fold_onto(RIGHT, BOTTOM, caption="Fold the right corner to the bottom.")
for x, name in ((-1, "left"), (1, "right")):
    helmet = helmet.fold_onto(BOTTOM, CENTRE, flap=(0.1 * x, -0.7), caption=f"Fold the {name} flap up.")
for x, name in ((-1, "left"), (1, "right")):
    horn = [(0, -0.5), (0.17 * x, -0.17)]
    helmet = helmet.fold_along(horn, flap=(0.03 * x, -0.1), caption=f"Fold the {name} horn out.")
helmet = helmet.fold_onto(BOTTOM, (0, -0.2), caption="Fold the top layer up, short of the peak.")
helmet = helmet.fold_along(RIM, flap=(0, -0.55), caption="Fold it up again, to make the brim.")
helmet = helmet.fold_along(RIM, "mountain", flap=BOTTOM, caption="Fold the last layer behind.")

folder = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent)
creaselab.save(helmet, folder / "helmet_steps.fold")
