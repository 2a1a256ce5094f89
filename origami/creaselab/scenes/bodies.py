"""The keys of a body: its shape, and what it is made of."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from creaselab.design import Design
from creaselab.scenes import units
from creaselab.scenes.cloth.keys import (
    Weave,
    Wrap,
)
from creaselab.scenes.keys import (
    KeyFault,
    Table,
    Vector,
    choice,
    expected,
    file,
    is_list,
    key,
    positive,
    quantity,
    several,
    text,
    under,
    vector,
)
from creaselab.scenes.places import Point, flat_point
from creaselab.scenes.units import advice
from creaselab_lattice.cloth.fabrics import FABRICS
from creaselab_lattice.material import MATERIALS, Material
from creaselab_mesh.errors import InputError

Parameters = tuple[tuple[str, Any], ...]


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


@dataclass(frozen=True, kw_only=True)
class Stock(Table):
    """A named material, and the constants that differ from it."""

    _SHORT = "name"
    name: str | None = key(choice(*MATERIALS))
    thickness: float | None = key(positive(units.LENGTH))
    grammage: float | None = key(positive(units.GRAMMAGE))
    youngs_modulus: float | None = key(positive(units.PRESSURE))
    poisson_ratio: float | None = key(quantity(None, -0.99, 0.5))
    crease_stiffness: float | None = key(positive(units.CREASE_STIFFNESS))

    @classmethod
    def _of(cls, given: Any) -> Stock:
        if isinstance(given, Material):
            given = {name: getattr(given, name) for name in cls._declared() if name != "name"}
        if isinstance(given, str) and given.lower() in FABRICS:
            raise InputError(f"this is a fabric; write fabric = {given!r}")
        return super()._of(given)

    def material(self, otherwise: Material) -> Material:
        constants = {name: getattr(self, name) for name in self._given() if name != "name"}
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
    material: Stock | None = key(Stock._of)
    fabric: Weave | None = key(Weave._of)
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
    wrap: Wrap | None = key(Wrap._of)

    @property
    def is_solid(self) -> bool:
        return bool(self.solid or self.extrude)

    def _check(self) -> None:
        self._one_of(*self.SHAPES, needed=False)
        self._one_of("solid", "extrude", needed=False)
        self._only_if(self.generate, "with generate", "parameters")
        self._only_if(self.face, "with face", "face_of")
        self._only_if(self.extrude, "with extrude", "face")
        sized = self.pattern or self.generate or self.mesh or self.solid
        self._only_if(sized, "with pattern, generate, mesh or solid", "size")
        self._one_of("fabric", "material", needed=False)
        self._one_of("fabric", "membrane", needed=False)
        self._one_of("mesh", "extrude", needed=False)
        self._one_of("mesh", "mesh_angle", needed=False)
        self._only_if(self.is_solid, "for a solid", "density")
        self._only_if(not self.is_solid, "for a sheet", "material", "membrane", "fabric", "bending", "wrap")
        self._only_if(not self.solid, "for a sheet, or what is extruded", "mesh_angle")
        bars = self.membrane == "bars"
        self._only_if(bars, "with membrane = 'bars'", "bar_stiffness", "panel_stiffness")
        self._only_if(not bars, "for a mesh; bars lie along the pattern's edges", "mesh_size", "mesh_angle")
        if bars and not self.bar_stiffness:
            raise KeyFault("bar_stiffness", "bars need this key: their E A, such as '200 N'")
        arap = self.is_solid or self.membrane == "arap"
        self._only_if(arap, "for a solid, or with membrane = 'arap'", "stiffness", "psd")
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
