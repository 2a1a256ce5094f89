"""A plain fold starts quickly because it loads little. Import what is heavy where it is used."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

CRANE = Path(__file__).parents[2] / "examples" / "crane.fold"
LIBRARIES = {"numpy", "shapely", "triangle", "pythoncdt", "tinycss2", "cssselect2", "webencodings"}
"""All that it may load from outside the standard library."""
UNUSED = (
    *("asyncio", "concurrent", "email", "http", "multiprocessing", "unittest", "creaselab_gui"),
    *(
        f"creaselab.{part}"
        for part in ("batches", "diagrams", "editing", "exact", "posing", "scenes", "stacked")
    ),
    *(f"creaselab_lattice.{part}" for part in ("analysis", "cloth", "paths")),
)
SCRIPT = """
import json, sys
before = set(sys.modules)
from creaselab.cli.main import main
assert main(["fold", *sys.argv[1:]]) == 0
new = set(sys.modules) - before
print(json.dumps([name for name in new if getattr(sys.modules[name], "__file__", None)]))
"""


def drawing_in(folder):
    """With a few loose ends, as most drawings have, so that it is searched for dashes."""
    path = folder / "crane.svg"
    path.write_text(
        '<svg xmlns="http://www.w3.org/2000/svg"><rect width="100" height="100" stroke="black" fill="none"/>'
        '<path d="M10 20h10 M50 40v10 M70 80l10 5" stroke="red" fill="none"/></svg>'
    )
    return path


@pytest.mark.parametrize("kind", ["fold", "svg"])
def test_a_plain_fold_loads_nothing_heavy(kind, tmp_path):
    pattern = CRANE if kind == "fold" else drawing_in(tmp_path)
    command = [sys.executable, "-c", SCRIPT, pattern, "-o", tmp_path / "folded.fold"]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    loaded = json.loads(output.splitlines()[-1])
    packages = {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names
    assert {name for name in packages if not name.startswith(("creaselab", "_sysconfig"))} <= LIBRARIES
    assert "creaselab.folding" in loaded
    assert [name for name in UNUSED if name in loaded] == []
