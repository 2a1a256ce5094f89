"""The keys of a scene. The same tables are a TOML file, the Python API, and a part of a saved design.

Values are in SI units, but angles are in degrees, as everywhere in the API. docs/scenes.md describes each.
Further tables are in `bodies`, `places` and `cloth.keys`.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from creaselab.formats.readers.limits import MAX_BODIES, MAX_SCENE_ENTRIES, check_count
from creaselab.formats.versions import SCENE
from creaselab.scenes import units
from creaselab.scenes.bodies import Body
from creaselab.scenes.cloth.keys import (
    Move,
    Obstacle,
    Remeshing,
    Wind,
    check_moves,
    remeshing_or_switch,
)
from creaselab.scenes.keys import (
    AXES,
    KeyFault,
    Table,
    Vector,
    choice,
    described,
    direction,
    expected,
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
from creaselab.scenes.places import Place, Relative, coordinate
from creaselab_mesh.errors import InputError

MOST_STEPS = 100_000
CREASE_KINDS = {"mountain": "M", "valley": "V", "free-hinge": "U", "flat-crease": "F"}


def axes(value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(several(choice(*AXES), 1, 3)(value)))


def holding(value: Any) -> str | tuple[str, ...]:
    if is_list(value):
        return axes(value)
    word = choice("pinned", "clamped", *AXES, fixed="clamped")(value)
    return (word,) if word in AXES else word


def acceleration(value: Any) -> Vector | None:
    """True is the Earth's, and one number points along -z."""
    if is_list(value):
        return vector(units.ACCELERATION)(value)  # type: ignore[no-any-return]
    size = quantity(units.ACCELERATION, 0)(("1 g" if value else 0) if isinstance(value, bool) else value)
    return (0.0, 0.0, -size) if size else None


@dataclass(frozen=True, kw_only=True)
class Crease(Place):
    """Sets the creases of a kind, at a place, or both; by default, all mountains and valleys."""

    kind: str | None = key(choice(*CREASE_KINDS))
    draw: bool = key(switch, False)
    """Adds a crease of that kind along the line."""
    angle: float | None = key(quantity(units.ANGLE, -180, 180))
    stiffness: float | None = key(quantity(units.CREASE_STIFFNESS, 0))

    def _check(self) -> None:
        self._one_of(*self.FORMS, needed=False)
        self._only_if(False, "for a solid, which has no creases", "side")
        self._only_if(False, "for a border, which is no crease", "edge")
        self._only_if(self.along, "with along", "draw")
        if not self._given("angle", "stiffness", "draw"):
            raise InputError("one of these keys is needed: angle, stiffness")


@dataclass(frozen=True, kw_only=True)
class Stitch(Table):
    """Joins points to points, a line to a line, or an area to what lies against it."""

    between: tuple[Place, Place] = key(several(Place._of, 2, 2), MISSING)
    kappa: float | None = key(positive(units.FORCE_PER_LENGTH))
    """Of each pair. By default, as stiff as the softer of the two bodies."""
    rest_length: float = key(quantity(units.LENGTH, 0), 0.0)
    spacing: float | None = key(positive(units.LENGTH))
    reverse: bool = key(switch, False)

    def _check(self) -> None:
        one, other = self.between
        if one.dimensions != other.dimensions:
            raise KeyFault("between", "both must be points, both lines, or both areas")
        if len(one.at or ()) != len(other.at or ()):
            raise KeyFault("between", "both must have the same number of points")
        self._only_if(one.dimensions == 1, "between two lines", "spacing", "reverse")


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
    moves: tuple[Move, ...] = key(several(Move._of), ())
    until: float | None = key(positive(units.TIME))

    def _check(self) -> None:
        super()._check()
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

    def _check(self) -> None:
        super()._check()
        self._one_of("force", "force_per_length", "pressure", needed=False)
        self._only_if(self.dimensions == 1, "on a line", "force_per_length")
        self._only_if(self.dimensions == 2, "on an area", "pressure")


@dataclass(frozen=True, kw_only=True)
class Assembly(Table):
    """Creases fold to their rest angles while seams draw shut, before anything holds or loads the bodies."""

    fold: float = key(quantity(units.SHARE, -1, 1), 1.0)
    steps: int = key(whole(1, MOST_STEPS), 10)
    stand_on: Place | None = key(Place._of)
    """The model is then set down with this place level at z = 0, centred on the z axis."""


def length_or_share(value: Any) -> float | Relative:
    travel = coordinate(value)
    if isinstance(travel, Relative) and not (travel.unit == "%" and travel.value):
        raise expected("a length, or a share of the model's extent such as '90%'", str(travel))
    return travel


@dataclass(frozen=True, kw_only=True)
class LoadPath(Table):
    control: Literal["force", "displacement", "arc-length", "fold"] = key(
        choice("force", "displacement", "arc-length", "fold"), "force"
    )
    distance: float | Relative | None = key(described(length_or_share, dimension=units.LENGTH))
    """A share is of the assembled model's extent along the load, so that it follows the geometry."""
    fold: float | None = key(quantity(units.SHARE, -1, 1))
    """Of the rest angles. The path goes there from the assembly's."""
    steps: int = key(whole(1, MOST_STEPS), 20)
    unload: bool = key(switch, False)
    """Goes back to the start afterwards."""

    def _check(self) -> None:
        travels = self.control in ("displacement", "arc-length")
        self._only_if(self.control == "fold", "with control = 'fold'", "fold")
        self._only_if(travels, "with control = 'displacement' or 'arc-length'", "distance")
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
    return (SceneContact() if value else None) if isinstance(value, bool) else SceneContact._of(value)


def two_places_or_switch(value: Any) -> tuple[Place, ...] | bool:
    return several(Place._of, 2, 2)(value) if is_list(value) else switch(value)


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

    def _check(self) -> None:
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

    version: int = key(whole(1, SCENE.version), SCENE.version)
    title: str = key(text, "")
    gravity: Vector | None = key(acceleration)
    bodies: tuple[Body, ...] = key(several(Body._of), ())
    creases: tuple[Crease, ...] = key(several(Crease._of), ())
    stitches: tuple[Stitch, ...] = key(several(Stitch._of), ())
    supports: tuple[Support, ...] = key(several(Support._of), ())
    loads: tuple[Load, ...] = key(several(Load._of), ())
    pins: tuple[ScenePin, ...] = key(several(ScenePin._of), ())
    obstacles: tuple[Obstacle, ...] = key(several(Obstacle._of), ())
    wind: Wind | None = key(Wind._of)
    remeshing: Remeshing | None = key(remeshing_or_switch)
    assembly: Assembly = key(Assembly._of, Assembly())
    path: LoadPath | None = key(LoadPath._of)
    motion: Motion | None = key(Motion._of)
    contact: SceneContact | None = key(contact_or_switch)
    analysis: Analysis = key(Analysis._of, Analysis())
    source: Path | None = field(default=None, compare=False, repr=False)
    """The file that it was read from, for messages."""

    @classmethod
    def _of(cls, given: Any) -> Scene:
        return super()._of(SCENE.upgraded(given) if isinstance(given, Mapping) else given)

    def _check(self) -> None:
        for table in ("bodies", "creases", "stitches", "supports", "loads", "pins", "obstacles"):
            with under(table):
                most = MAX_BODIES if table == "bodies" else MAX_SCENE_ENTRIES
                check_count(len(getattr(self, table)), most, table)
        for table in ("bodies", "supports", "obstacles"):
            firsts: dict[str, int] = {}
            for number, each in enumerate(getattr(self, table)):
                if each.name and firsts.setdefault(each.name, number) != number:
                    raise KeyFault(f"{table}[{number}].name", f"{each.name!r} is used twice")
        for number, body in enumerate(self.bodies[1:], 1):
            with under(f"bodies[{number}]"):
                body._one_of(*Body.SHAPES)

    @property
    def is_cloth(self) -> bool:
        """Whether it has a key that only a run of cloth knows."""
        return bool(
            self._given("pins", "obstacles", "wind", "remeshing")
            or any(body._given("fabric", "mesh", "wrap", "bending") for body in self.bodies)
            or (self.motion and self.motion._given("sewing", "clearance"))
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
        found = self._mapped(lambda value: (folder / value).resolve() if isinstance(value, Path) else value)
        return replace(found, source=path)

    def _written_to(self, path: Path) -> Scene:
        folder = path.resolve().parent
        return self._mapped(lambda value: named_from(folder, value) if isinstance(value, Path) else value)


def named_from(folder: Path, path: Path) -> Path:
    path = path.resolve()
    return Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path


def scene_for_design(given: Any) -> Scene:
    scene = Scene._of(given)
    for body in scene.bodies[:1]:
        with under("bodies[0]"):
            body._only_if(
                body.mesh or body.solid, "for a further body; the first is the design itself", *Body.SHAPES
            )
    return scene
