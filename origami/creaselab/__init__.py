"""Draw a crease pattern, fold it, measure it and cut it."""

from creaselab.design import Design
from creaselab.formats.patterns import load, save
from creaselab.generate import generate
from creaselab_mesh.drawing import Repair
from creaselab_mesh.errors import InputError
from creaselab_mesh.pattern import Pattern

__all__ = [
    "Design",
    "InputError",
    "Pattern",
    "Repair",
    "generate",
    "load",
    "save",
]
