"""`creaselab doctor`: what is in use, and how to get the rest."""

from __future__ import annotations

import argparse
import json
from typing import Any

from creaselab.diagnosis import diagnose
from creaselab_kernels.cpu import THREADS_VARIABLE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none of its own."""


def run(arguments: argparse.Namespace) -> int:
    facts = diagnose()
    if arguments.json:
        print(json.dumps(facts))
        return 0
    rows = {
        "creaselab": f"{facts['version']}, on Python {facts['python']}, {facts['platform']}",
        "Back ends": ", ".join(facts["backends"]),
        "GPU": gpu_row(facts["cuda"]),
        "CUDA compiler": facts["cuda"]["compiler"] or "none found; the `cuda` extra brings one",
        "Threads": f"{facts['threads']} (set {THREADS_VARIABLE} to change it)",
        "Vectors": facts["vector_instructions"],
        "Sparse solver": facts["sparse_solver"],
        "Triangulator": facts["triangulator"],
        "Window": "can be used" if facts["window"]["usable"] else f"not usable: {facts['window']['problem']}",
        "OpenGL": opengl_row(facts),
    }
    for label, value in rows.items():
        print(f"{label:<15}{value}")
    return 0


def opengl_row(facts: dict[str, Any]) -> str:
    if not facts["window"]["usable"]:
        return f"{facts['opengl'] or 'not found'}; pictures are drawn without it"
    return str(facts["window"]["opengl"] or "not usable, so the window draws the fold in software")


def gpu_row(cuda: dict[str, Any]) -> str:
    if not cuda["usable"]:
        return f"not in use: {cuda['problem']}"
    return f"{cuda['device']} ({cuda['architecture']}, {cuda['memory_bytes'] / 2**30:.0f} GiB)"
