"""Rewrites the examples that are computed: `./run python examples/rebuild.py [FOLDER]`."""

import runpy
import sys
from dataclasses import replace
from pathlib import Path

import creaselab
from creaselab import Bone, Rig

folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
creaselab.save(creaselab.generate("crane"), folder / "crane.fold")
creaselab.save(creaselab.generate("miura", fold=100), folder / "miura.fold")
creaselab.save(creaselab.generate("kresling"), folder / "kresling.fold")

# The beak is the sheet's corner (1, 1), and the wing tips are (1, 0) and (0, 1).
bones = (
    Bone("neck", (0.76, 0.76), (0.84, 0.84), bend=-12),
    Bone("nape", (0.84, 0.84), (0.91, 0.91), parent="neck", bend=-22),
    Bone("right wing", (0.73, 0.27), (0.85, 0.15), bend=-8),
    Bone("right tip", (0.85, 0.15), (1, 0), parent="right wing", bend=-25),
    Bone("left wing", (0.27, 0.73), (0.15, 0.85), bend=-8),
    Bone("left tip", (0.15, 0.85), (0, 1), parent="left wing", bend=-25),
)
crane = replace(creaselab.generate("crane"), title="Posed crane", rig=Rig(bones))
creaselab.pose(crane, backend="cpu").save(folder / "crane_posed.fold")

for script in sorted(Path(__file__).parent.glob("*_steps.py")):
    runpy.run_path(str(script))
