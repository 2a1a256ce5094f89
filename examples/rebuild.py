"""Rewrites the examples that come from generators: `./run python examples/rebuild.py [FOLDER]`."""

import sys
from pathlib import Path

import creaselab

folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
creaselab.save(creaselab.generate("crane"), folder / "crane.fold")
creaselab.save(creaselab.generate("miura", fold=100), folder / "miura.fold")
creaselab.save(creaselab.generate("kresling"), folder / "kresling.fold")
