"""Whether this computer can show the window, and the way to it.

The window's package is the top layer, so it is found through entry points and never imported by name.
"""

from __future__ import annotations

import os
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import EntryPoint, distribution
from importlib.util import find_spec

EXTRA = {"PySide6": "PySide6-Essentials", "pyqtgraph": "pyqtgraph"}
DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 "
    "libxcb-util1 libxcb-xkb1"
)
DISPLAY_CURE = "run it on a desktop, over `ssh -X`, or under `xvfb-run`"
PROBE_SECONDS = 60


@dataclass(frozen=True)
class Desktop:
    problem: str = ""
    """Why the window can't open, with the cure. Empty if it can."""
    opengl: str | None = None
    """The version and renderer that a window would get."""
    opengl_crashes: bool = False


def window_entry(name: str) -> EntryPoint:
    return distribution("creaselab").entry_points.select(group="creaselab.window")[name]


def examine_desktop() -> Desktop:
    if missing := [package for module, package in EXTRA.items() if find_spec(module) is None]:
        return Desktop(f"the `gui` extra is missing ({', '.join(missing)}); pip install 'creaselab[gui]'")
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        return Desktop(f"there is no display; {DISPLAY_CURE}")
    command = [sys.executable, "-P", "-m", window_entry("probe").module]
    try:
        probe = subprocess.run(
            command, capture_output=True, errors="replace", timeout=PROBE_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        return Desktop(f"the display did not answer within {PROBE_SECONDS} s; {DISPLAY_CURE}")
    except OSError as error:
        return Desktop(f"Python can't be started to try the display: {error}")
    lines = probe.stdout.splitlines()
    if "window" not in lines:
        return Desktop(_explained(probe.stderr))
    renderer = lines[lines.index("window") + 1 :]
    return Desktop(opengl=next(iter(renderer), None), opengl_crashes=probe.returncode != 0)


def _explained(complaints: str) -> str:
    if "could not connect to display" in complaints or "wl_display" in complaints:
        name = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY", "")
        return f"the display {name!r} can't be reached; {DISPLAY_CURE}"
    cause = next(iter(complaints.strip().splitlines()), "it stopped without a word").rstrip(".")
    if "Could not find the Qt platform plugin" in cause and os.environ.get("QT_QPA_PLATFORM"):
        return f"Qt did not start ({cause}); unset QT_QPA_PLATFORM"
    if sys.platform != "linux":
        return f"Qt did not start ({cause}); pip install --force-reinstall PySide6-Essentials"
    return f"Qt did not start ({cause}); on Debian or Ubuntu, apt-get install {DEBIAN_PACKAGES}"
