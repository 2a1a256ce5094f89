"""The table of generators, from which flags, help and controls are built."""

from __future__ import annotations

from types import MappingProxyType

from creaselab_mesh.errors import InputError
from creaselab_mesh.generators import bases
from creaselab_mesh.generators.crane import crane
from creaselab_mesh.generators.flat_grids import miura, square_twist
from creaselab_mesh.generators.hypar import hypar
from creaselab_mesh.generators.parameters import Kind, Parameter
from creaselab_mesh.generators.tubes import kresling, waterbomb, yoshimura

MOST_CELLS = 10_000


def _cells(summary: str, default: tuple[int, int]) -> Parameter:
    return Parameter("cells", summary, default, 1, MOST_CELLS, ("X", "Y"))


def _degrees(name: str, summary: str, default: float, low: float, high: float) -> Parameter:
    return Parameter(name, summary, float(default), low, high, ("DEGREES",))


_KINDS = (
    Kind(
        "miura",
        "Miura-ori",
        "parallelograms that fold flat in one motion",
        miura,
        (
            _cells("parallelograms along the straight creases and along the zigzags", (8, 8)),
            Parameter("sides", "lengths of a straight and a zigzag side", (1.0, 1.0), 0.01, 1000, ("A", "B")),
            _degrees("angle", "a parallelogram's acute angle", 60, 1, 89),
            _degrees("fold", "fold angle of the zigzags; the straight creases follow", 180, 1, 180),
        ),
        aliases=("miura-ori",),
    ),
    Kind(
        "yoshimura",
        "Yoshimura",
        "diamonds that curl into a vault or a tube",
        yoshimura,
        (
            _cells("diamonds round the arc, and rows of triangles along the axis", (4, 12)),
            _degrees("angle", "between the diagonals and the straight creases", 22.5, 1, 80),
            _degrees("arc", "how far the sheet curls; 360 closes a tube", 180, 1, 360),
        ),
    ),
    Kind(
        "waterbomb",
        "Waterbomb tessellation",
        "staggered rows of waterbomb bases, which curl and then fold flat",
        waterbomb,
        (
            _cells("bases in a row, and rows", (4, 4)),
            _degrees("fold", "fold angle of each base's middle crease; the others follow", 180, 1, 180),
        ),
    ),
    Kind(
        "kresling",
        "Kresling tower",
        "a strip of triangles that closes into a twisted tower",
        kresling,
        (
            Parameter("sides", "sides of the tower", 6, 3, 1000),
            Parameter("storeys", "rows of triangles", 3, 1, 1000),
            Parameter("height", "of a storey, in radii of the tower", 1.0, 0.01, 100),
            _degrees("twist", "of each storey; under 180 - 360 / sides", 30, 0, 179),
            Parameter("alternate", "twist every other storey the opposite way", True),
        ),
    ),
    Kind(
        "hypar",
        "Hyperbolic paraboloid",
        "concentric pleats that twist into a saddle",
        hypar,
        (
            Parameter("rings", "concentric squares", 10, 2, 100),
            _degrees("fold", "fold angle of the central square's diagonal; the others follow", 30, 1, 178),
        ),
    ),
    Kind(
        "square-twist",
        "Square twist",
        "squares that turn as the pleats around them fold flat",
        square_twist,
        (
            _cells("twists across and up", (1, 1)),
            _degrees(
                "angle", "between a square's side and its pleat; the square turns twice this", 45, 10, 45
            ),
            Parameter("margin", "paper round each square, in its sides", 1.0, 0.75, 10),
        ),
    ),
    Kind(
        "crane",
        "Crane",
        "the traditional crane, with its wings spread",
        crane,
        (
            _degrees("wings", "how far the wings are folded down from upright", 75, 0, 120),
            _degrees("neck", "the neck's lean from upright", 38, 20, 70),
            _degrees("tail", "the tail's lean from upright", 45, 20, 70),
            Parameter("head", "the head's share of the neck's length", 0.24, 0.1, 0.4),
        ),
    ),
    Kind("kite-base", "Kite base", "two edges folded to a diagonal", bases.kite, aliases=("kite",)),
    Kind("fish-base", "Fish base", "two rabbit ears", bases.fish, aliases=("fish",)),
    Kind("bird-base", "Bird base", "two petal folds, with their flaps lifted", bases.bird, aliases=("bird",)),
    Kind("frog-base", "Frog base", "four squash folds and four petal folds", bases.frog, aliases=("frog",)),
    Kind(
        "square-base",
        "Square base",
        "the four corners brought together",
        bases.square,
        aliases=("square", "preliminary", "preliminary-base"),
    ),
    Kind("waterbomb-base", "Waterbomb base", "the four edges' middles brought together", bases.waterbomb),
    Kind(
        "blintz-base", "Blintz base", "four corners folded to the centre", bases.blintz, aliases=("blintz",)
    ),
    Kind(
        "windmill-base",
        "Windmill base",
        "four edges folded to the centre, with the corners as sails",
        bases.windmill,
        aliases=("windmill", "pinwheel", "pinwheel-base"),
    ),
)

KINDS = MappingProxyType({kind.name: kind for kind in _KINDS})


def kind_named(name: str) -> Kind:
    """Spaces, underscores and letter case don't matter."""
    key = "-".join(str(name).lower().replace("_", " ").split())
    for kind in KINDS.values():
        if key in (kind.name, *kind.aliases):
            return kind
    raise InputError(f"there is no kind of pattern {name!r}; choose from {', '.join(KINDS)}")
