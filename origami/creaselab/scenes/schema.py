"""Every key of a scene. The same tables are a TOML file, the Python API, and a part of a saved design.

Values are in SI units, but angles are in degrees, as everywhere in the API. docs/scenes.md describes each.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from creaselab.design import Design
from creaselab.scenes import units
from creaselab.scenes.cloth.keys import (
    Move,
    Obstacle,
    Remeshing,
    Weave,
    Wind,
    Wrap,
    check_moves,
    remeshing_or_switch,
)
from creaselab.scenes.keys import (
    AXES,
    KeyFault,
    Table,
    Vector,
    choice,
    direction,
    expected,
    file,
    is_list,
    key,
    positive,
    quantity,
    several,
    switch,
    text,
    under,
    vector,
    whole,
)
from creaselab.scenes.units import advice, split_quantity
from creaselab_lattice.material import MATERIALS, Material
from creaselab_mesh.errors import InputError

VERSION = 1
MOST_STEPS = 100_000
EDGES = ("left", "right", "bottom", "top", "all")
CREASE_KINDS = {"mountain": "M", "valley": "V", "free-hinge": "U", "flat-crease": "F"}


@dataclass(frozen=True)
class Relative:
    """A coordinate that follows the sheet when that is resized."""

    value: float
    unit: Literal["%", "unit"]
    """Per cent of the body's bounding box, or the pattern's own coordinate, as the editor shows it."""

    def __str__(self) -> str:
        return f"{self.value!r} {self.unit}"


Point = tuple[float | Relative, ...]
"""Sheet coordinates: metres from the lower left of the flat body's bounding box. A solid's may have a z."""
Parameters = tuple[tuple[str, Any], ...]


def coordinate(value: Any) -> float | Relative:
    if isinstance(value, Relative):
        value = str(value)
    if isinstance(value, str):
        number, unit = split_quantity(value, "a coordinate, such as '20 mm' or '50%'")
        if unit in ("%", "unit", "units"):
            return Relative(quantity()(number), "%" if unit == "%" else "unit")
    return quantity(units.LENGTH)(value)


point, flat_point = several(coordinate, 2, 3), several(coordinate, 2, 2)


def points(value: Any) -> tuple[Point, ...]:
    """One point, or a list of them."""
    return several(point, 1)(value) if is_list(value) and any(map(is_list, value)) else (point(value),)


def point_or_all(value: Any) -> Point | str:
    return choice("all")(value) if isinstance(value, str) else flat_point(value)


def axes(value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(several(choice(*AXES), 1, 3)(value)))


def holding(value: Any) -> str | tuple[str, ...]:
    if is_list(value):
        return axes(value)
    word = choice("pinned", "clamped", *AXES, fixed="clamped")(value)
    return (word,) if word in AXES else word


def pattern_source(value: Any) -> Path | Design:
    """A file, a design, or a whole FOLD document in its place."""
    if isinstance(value, Mapping):
        from creaselab.scenes.files import embedded_design

        return embedded_design(value)
    return value if isinstance(value, Design) else file(value)


def generator(value: Any) -> str:
    from creaselab_mesh.generators.kinds import KINDS

    return choice(*KINDS, **{alias: name for name, kind in KINDS.items() for alias in kind.aliases})(value)


def parameters(value: Any) -> Parameters:
    if not isinstance(value, Mapping | tuple):
        raise expected("a table", value)
    return tuple((str(name), tuple(each) if is_list(each) else each) for name, each in dict(value).items())


def acceleration(value: Any) -> Vector | None:
    """True is the Earth's, and one number points along -z."""
    if is_list(value):
        return vector(units.ACCELERATION)(value)  # type: ignore[no-any-return]
    size = quantity(units.ACCELERATION, 0)(("1 g" if value else 0) if isinstance(value, bool) else value)
    return (0.0, 0.0, -size) if size else None


@dataclass(frozen=True, kw_only=True)
class Stock(Table):
    """A named material, and the constants that differ from it."""

    SHORT = "name"
    name: str | None = key(choice(*MATERIALS))
    thickness: float | None = key(positive(units.LENGTH))
    grammage: float | None = key(positive(units.GRAMMAGE))
    youngs_modulus: float | None = key(positive(units.PRESSURE))
    poisson_ratio: float | None = key(quantity(None, -0.99, 0.5))
    crease_stiffness: float | None = key(positive(units.CREASE_STIFFNESS))

    @classmethod
    def of(cls, given: Any) -> Stock:
        if isinstance(given, Material):
            given = {name: getattr(given, name) for name in cls.declared() if name != "name"}
        return super().of(given)

    def material(self, otherwise: Material) -> Material:
        constants = {name: getattr(self, name) for name in self.given() if name != "name"}
        return replace(MATERIALS[self.name] if self.name else otherwise, **constants)


@dataclass(frozen=True, kw_only=True)
class Body(Table):
    """A sheet or a solid. In a design's scene, the first has no shape of its own: it is the design."""

    SHAPES = ("pattern", "generate", "rectangle", "outline", "mesh", "solid", "face")

    name: str = key(text, "")
    pattern: Path | Design | None = key(pattern_source)
    generate: str | None = key(generator)
    parameters: Parameters = key(parameters, ())
    rectangle: tuple[float, float] | None = key(several(positive(units.LENGTH), 2, 2))
    outline: tuple[tuple[float, float], ...] | None = key(several(several(quantity(units.LENGTH), 2, 2), 3))
    mesh: Path | None = key(file)
    solid: Path | None = key(file)
    face: Point | None = key(flat_point)
    face_of: str | None = key(text)
    extrude: float | None = key(positive(units.LENGTH))
    size: float | None = key(positive(units.LENGTH))
    material: Stock | None = key(Stock.of)
    fabric: Weave | None = key(Weave.of)
    bending: Literal["accurate", "quick"] = key(choice("accurate", "quick"), "accurate")
    membrane: Literal["elastic", "arap", "bars"] = key(choice("elastic", "arap", "bars"), "elastic")
    bar_stiffness: float | None = key(positive(units.FORCE))
    """E A."""
    panel_stiffness: float | None = key(positive(units.CREASE_STIFFNESS))
    stiffness: float = key(positive(units.PRESSURE), 1000.0)
    psd: Literal["none", "projection", "abs"] = key(
        choice("none", "projection", "abs", default="projection"), "projection"
    )
    density: float = key(positive(units.DENSITY), 30.0)
    mesh_size: float | None = key(positive(units.LENGTH))
    mesh_angle: float = key(quantity(units.ANGLE), 0.0)
    position: Vector = key(vector(units.LENGTH), (0.0, 0.0, 0.0))
    rotation: Vector = key(vector(units.ANGLE), (0.0, 0.0, 0.0))
    wrap: Wrap | None = key(Wrap.of)

    @property
    def is_solid(self) -> bool:
        return bool(self.solid or self.extrude)

    def check(self) -> None:
        self.one_of(*self.SHAPES, needed=False)
        self.one_of("solid", "extrude", needed=False)
        self.only_if(self.generate, "with generate", "parameters")
        self.only_if(self.face, "with face", "face_of")
        self.only_if(self.extrude, "with extrude", "face")
        sized = self.pattern or self.generate or self.mesh or self.solid
        self.only_if(sized, "with pattern, generate, mesh or solid", "size")
        self.one_of("fabric", "material", needed=False)
        self.one_of("fabric", "membrane", needed=False)
        self.one_of("mesh", "extrude", needed=False)
        self.one_of("mesh", "mesh_angle", needed=False)
        self.only_if(self.is_solid, "for a solid", "density")
        self.only_if(not self.is_solid, "for a sheet", "material", "membrane", "fabric", "bending", "wrap")
        self.only_if(not self.solid, "for a sheet, or what is extruded", "mesh_angle")
        bars = self.membrane == "bars"
        self.only_if(bars, "with membrane = 'bars'", "bar_stiffness", "panel_stiffness")
        self.only_if(not bars, "for a mesh; bars lie along the pattern's edges", "mesh_size", "mesh_angle")
        if bars and not self.bar_stiffness:
            raise KeyFault("bar_stiffness", "bars need this key: their E A, such as '200 N'")
        arap = self.is_solid or self.membrane == "arap"
        self.only_if(arap, "for a solid, or with membrane = 'arap'", "stiffness", "psd")
        if self.generate:
            with under("parameters"):
                object.__setattr__(self, "parameters", checked_parameters(self.generate, self.parameters))


def checked_parameters(kind: str, given: Parameters) -> Parameters:
    from creaselab_mesh.generators.kinds import KINDS

    known, checked = {each.name: each for each in KINDS[kind].parameters}, []
    for name, value in given:
        with under(name or "''"):
            if name not in known:
                raise InputError(
                    f"{kind} has no such parameter" + (f"; {advice(name, known)}" if known else "")
                )
            if isinstance(value, str) and known[name].labels == ("DEGREES",):
                value = units.ANGLE.parse(value)
            checked.append((name, known[name].checked(value)))
    return tuple(checked)


@dataclass(frozen=True, kw_only=True)
class Place(Table):
    """Points, a line or an area of one body, by its sheet coordinates."""

    SHORT = "edge"
    FORMS = ("at", "along", "edge", "within", "face")

    body: str | None = key(text)
    """By default, the first."""
    at: tuple[Point, ...] | None = key(points)
    along: tuple[Point, ...] | None = key(several(flat_point, 2))
    edge: str | None = key(choice(*EDGES))
    within: tuple[Point, ...] | None = key(several(point, 2))
    """A polygon, or two opposite corners of a box."""
    face: Point | str | None = key(point_or_all)
    side: Literal["back", "front", "through"] | None = key(choice("back", "front", "through"))
    """Of a solid."""

    @property
    def form(self) -> str:
        """The key that gives the place, or empty."""
        return next(iter(self.given(*self.FORMS)), "")

    @property
    def dimensions(self) -> int:
        return 0 if self.at else 1 if self.along or self.edge else 2

    def check(self) -> None:
        self.one_of(*self.FORMS)


@dataclass(frozen=True, kw_only=True)
class Crease(Place):
    """Sets the creases of a kind, at a place, or both; by default, all mountains and valleys."""

    kind: str | None = key(choice(*CREASE_KINDS))
    draw: bool = key(switch, False)
    """Adds a crease of that kind along the line."""
    angle: float | None = key(quantity(units.ANGLE, -180, 180))
    stiffness: float | None = key(quantity(units.CREASE_STIFFNESS, 0))

    def check(self) -> None:
        self.one_of(*self.FORMS, needed=False)
        self.only_if(False, "for a solid, which has no creases", "side")
        self.only_if(False, "for a border, which is no crease", "edge")
        self.only_if(self.along, "with along", "draw")
        if not self.given("angle", "stiffness", "draw"):
            raise InputError("one of these keys is needed: angle, stiffness")


@dataclass(frozen=True, kw_only=True)
class Stitch(Table):
    """Joins points to points, a line to a line, or an area to what lies against it."""

    between: tuple[Place, Place] = key(several(Place.of, 2, 2), MISSING)
    kappa: float | None = key(positive(units.FORCE_PER_LENGTH))
    """Of each pair. By default, as stiff as the softer of the two bodies."""
    rest_length: float = key(quantity(units.LENGTH, 0), 0.0)
    spacing: float | None = key(positive(units.LENGTH))
    reverse: bool = key(switch, False)

    def check(self) -> None:
        one, other = self.between
        if one.dimensions != other.dimensions:
            raise KeyFault("between", "both must be points, both lines, or both areas")
        if len(one.at or ()) != len(other.at or ()):
            raise KeyFault("between", "both must have the same number of points")
        self.only_if(one.dimensions == 1, "between two lines", "spacing", "reverse")


@dataclass(frozen=True, kw_only=True)
class Support(Place):
    """Keeps a place where assembly left it."""

    name: str = key(text, "")
    hold: str | tuple[str, ...] = key(holding, "pinned")
    """Pinned, clamped, or the axes along which it can't move."""


@dataclass(frozen=True, kw_only=True)
class ScenePin(Place):
    """Ties the vertices that a place has at the start to where they are then."""

    weight: float = key(quantity(units.SHARE, 0, 1), 1.0)
    moves: tuple[Move, ...] = key(several(Move.of), ())
    until: float | None = key(positive(units.TIME))

    def check(self) -> None:
        super().check()
        check_moves(self.moves)


@dataclass(frozen=True, kw_only=True)
class Load(Place):
    """A force that keeps its direction."""

    force: float | None = key(quantity(units.FORCE))
    """In all, spread evenly."""
    force_per_length: float | None = key(quantity(units.FORCE_PER_LENGTH))
    pressure: float | None = key(quantity(units.PRESSURE))
    direction: Vector | None = key(direction)
    """By default -z, except that a pressure pushes on the surface."""
    plate: Literal["sliding", "glued"] | None = key(choice("sliding", "glued"))

    def check(self) -> None:
        super().check()
        self.one_of("force", "force_per_length", "pressure", needed=False)
        self.only_if(self.dimensions == 1, "on a line", "force_per_length")
        self.only_if(self.dimensions == 2, "on an area", "pressure")


@dataclass(frozen=True, kw_only=True)
class Assembly(Table):
    """Creases fold to their rest angles while seams draw shut, before anything holds or loads the bodies."""

    fold: float = key(quantity(units.SHARE, -1, 1), 1.0)
    steps: int = key(whole(1, MOST_STEPS), 10)
    stand_on: Place | None = key(Place.of)
    """The model is then set down with this place level at z = 0, centred on the z axis."""


@dataclass(frozen=True, kw_only=True)
class LoadPath(Table):
    control: Literal["force", "displacement", "arc-length", "fold"] = key(
        choice("force", "displacement", "arc-length", "fold"), "force"
    )
    distance: float | None = key(quantity(units.LENGTH))
    fold: float | None = key(quantity(units.SHARE, -1, 1))
    """Of the rest angles. The path goes there from the assembly's."""
    steps: int = key(whole(1, MOST_STEPS), 20)
    unload: bool = key(switch, False)
    """Goes back to the start afterwards."""

    def check(self) -> None:
        travels = self.control in ("displacement", "arc-length")
        self.only_if(self.control == "fold", "with control = 'fold'", "fold")
        self.only_if(travels, "with control = 'displacement' or 'arc-length'", "distance")
        if travels and not self.distance:
            raise KeyFault("distance", f"{self.control} control needs a distance to travel")


@dataclass(frozen=True, kw_only=True)
class Motion(Table):
    """Implicit steps in time. Loads act in full from the start, or are let go at the end of a path."""

    duration: float = key(positive(units.TIME), MISSING)
    frames: int = key(whole(1, MOST_STEPS), 50)
    substeps: int = key(whole(1, MOST_STEPS), 1)
    method: Literal["second-order", "backward-euler"] | None = key(choice("second-order", "backward-euler"))
    """By default the first, but for cloth the second."""
    damping: float = key(quantity(units.RATE, 0), 0.0)
    sewing: float | None = key(quantity(units.TIME, 0))
    """For cloth: the time in which seams draw shut and creases fold."""
    clearance: float | None = key(positive(units.LENGTH))
    """That cloth keeps from obstacles."""


@dataclass(frozen=True, kw_only=True)
class SceneContact(Table):
    """Keeps every body from passing through itself and the others. `true` stands for the defaults."""

    thickness: float | None = key(positive(units.LENGTH))
    """By default, that of each sheet's material."""
    friction: float = key(quantity(None, 0, 10), 0.3)


def contact_or_switch(value: Any) -> SceneContact | None:
    return (SceneContact() if value else None) if isinstance(value, bool) else SceneContact.of(value)


def two_places_or_switch(value: Any) -> tuple[Place, ...] | bool:
    return several(Place.of, 2, 2)(value) if is_list(value) else switch(value)


@dataclass(frozen=True, kw_only=True)
class Analysis(Table):
    modes: int = key(whole(0, 200), 0)
    freedoms: bool = key(switch, False)
    poisson_ratio: tuple[Place, Place] | bool = key(two_places_or_switch, False)
    """Minus the strain between the ends of one line over that of another. True takes the unit cell."""
    state: Literal["assembled", "last"] = key(choice("assembled", "last"), "assembled")

    @property
    def lines(self) -> tuple[Place, ...]:
        return () if isinstance(self.poisson_ratio, bool) else self.poisson_ratio

    def check(self) -> None:
        for number, place in enumerate(self.lines):
            if place.dimensions != 1 or place.edge == "all":
                raise KeyFault(
                    f"poisson_ratio[{number}]", "a line with two ends is needed: along, or an edge"
                )


@dataclass(frozen=True, kw_only=True)
class Scene(Table):
    """Bodies, what joins, holds and loads them, and what to find out.

    The arguments are the keys of a scene file. A table is a dict, and a quantity may have a unit:
    `Scene(bodies=[{"rectangle": ["100 mm", "20 mm"]}], supports=[{"edge": "left"}], gravity=True)`.
    """

    version: int = key(whole(1, VERSION), VERSION)
    title: str = key(text, "")
    gravity: Vector | None = key(acceleration)
    bodies: tuple[Body, ...] = key(several(Body.of), ())
    creases: tuple[Crease, ...] = key(several(Crease.of), ())
    stitches: tuple[Stitch, ...] = key(several(Stitch.of), ())
    supports: tuple[Support, ...] = key(several(Support.of), ())
    loads: tuple[Load, ...] = key(several(Load.of), ())
    pins: tuple[ScenePin, ...] = key(several(ScenePin.of), ())
    obstacles: tuple[Obstacle, ...] = key(several(Obstacle.of), ())
    wind: Wind | None = key(Wind.of)
    remeshing: Remeshing | None = key(remeshing_or_switch)
    assembly: Assembly = key(Assembly.of, Assembly())
    path: LoadPath | None = key(LoadPath.of)
    motion: Motion | None = key(Motion.of)
    contact: SceneContact | None = key(contact_or_switch)
    analysis: Analysis = key(Analysis.of, Analysis())
    source: Path | None = field(default=None, compare=False, repr=False)
    """The file that it was read from, for messages."""

    @classmethod
    def of(cls, given: Any) -> Scene:
        version = given.get("version") if isinstance(given, Mapping) else None
        if isinstance(version, int) and version > VERSION:
            raise KeyFault("version", f"this creaselab reads scenes up to version {VERSION}; update it")
        return super().of(given)

    def check(self) -> None:
        for table in ("bodies", "supports", "obstacles"):
            names = [each.name for each in getattr(self, table)]
            for number, name in enumerate(names):
                if name and name in names[:number]:
                    raise KeyFault(f"{table}[{number}].name", f"{name!r} is used twice")
        for number, body in enumerate(self.bodies[1:], 1):
            with under(f"bodies[{number}]"):
                body.one_of(*Body.SHAPES)

    @property
    def is_cloth(self) -> bool:
        """Whether it has a key that only a run of cloth knows."""
        return bool(
            self.given("pins", "obstacles", "wind", "remeshing")
            or any(body.given("fabric", "mesh", "wrap", "bending") for body in self.bodies)
            or (self.motion and self.motion.given("sewing", "clearance"))
        )

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Scene:
        """Reads a TOML scene, or the scene of a design or crease pattern."""
        from creaselab.scenes.files import load_scene

        return load_scene(Path(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes TOML. The files that it refers to are named from the new file's folder."""
        from creaselab.scenes.files import save_scene

        save_scene(self, Path(path))

    def changed(self, values: Mapping[str, Any]) -> Scene:
        """A scene with other values, such as `{"bodies[0].material.thickness": "0.2 mm"}`."""
        from creaselab.scenes.files import with_values

        return with_values(self, values)

    def _read_from(self, path: Path) -> Scene:
        folder = path.resolve().parent
        found = self.mapped(lambda value: (folder / value).resolve() if isinstance(value, Path) else value)
        return replace(found, source=path)

    def _written_to(self, path: Path) -> Scene:
        folder = path.resolve().parent
        return self.mapped(lambda value: named_from(folder, value) if isinstance(value, Path) else value)


def named_from(folder: Path, path: Path) -> Path:
    path = path.resolve()
    return Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path


def scene_for_design(given: Any) -> Scene:
    scene = Scene.of(given)
    for body in scene.bodies[:1]:
        with under("bodies[0]"):
            body.only_if(
                body.mesh or body.solid, "for a further body; the first is the design itself", *Body.SHAPES
            )
    return scene
