"""The keys of a scene's table as rows of a form, and their values as text with units."""

from __future__ import annotations

import copy
import itertools
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import MISSING, dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, get_args, get_type_hints

from creaselab.design import Design
from creaselab.scenes import bodies, keys, places, schema, units
from creaselab.scenes.bodies import Body, Stock
from creaselab.scenes.cloth.keys import Move, Obstacle, Weave
from creaselab.scenes.files import with_value
from creaselab.scenes.keys import AXES, CLASHING, MEANINGLESS, KeyFault, Kind, Table
from creaselab.scenes.loading import DOWN
from creaselab.scenes.places import Place, Relative
from creaselab.scenes.units import Dimension
from creaselab_lattice.material import Material
from creaselab_mesh.errors import InputError

Key = tuple[str, ...]

DIMENSIONS: Mapping[Kind, Dimension] = {
    places.coordinate: units.LENGTH,
    places.points: units.LENGTH,
    places.point_or_all: units.LENGTH,
    schema.acceleration: units.ACCELERATION,
}
OFFERED: Mapping[Kind, tuple[str, ...]] = {
    schema.holding: ("pinned", "clamped", *AXES, "x, y", "x, z", "y, z"),
    schema.acceleration: ("no", "1 g"),
    schema.two_places_or_switch: ("no", "yes"),
    keys.direction: ("-z", "z", "-x", "x", "-y", "y"),
}
"""For the kinds that take more than can be listed."""
SHOWN_UNITS = {
    units.LENGTH.noun: ("mm", "m"),
    units.FORCE.noun: ("N", "mN", "kN"),
    units.PRESSURE.noun: ("kPa", "Pa", "MPa", "GPa"),
    units.CREASE_STIFFNESS.noun: ("mN m/m/rad", "N m/m/rad"),
    units.TIME.noun: ("s", "ms"),
}
"""The first is for an empty box. Other dimensions are shown in their first unit."""
PLACED_BY_TOOLS = (*Place.FORMS, *Body.SHAPES, *Obstacle.SHAPES, "side", "draw", "parameters")
"""Rows that are shown only where they are given."""
MOVES_HINT = "{time = 1 s, shift = [0, 0, 50 mm]}"
MOST_CLEARED = 2
WORDS = {"yes": True, "true": True, "no": False, "false": False}
_MARKS = re.compile(r"([\[\]{},=])")


@dataclass(frozen=True)
class Row:
    key: Key
    value: bool | str
    """A switch's state, or else the text; empty where the key is not given."""
    hint: str = ""
    """What holds while it is empty."""
    choices: tuple[str, ...] = ()
    is_closed: bool = False
    """Whether nothing but the choices will do."""
    unit: str = ""
    """What a bare number is taken in."""

    @property
    def label(self) -> str:
        is_paper = self.key[0] in ("material", "fabric")
        words = self.key[0] if self.key[-1] == "name" else self.key[-1] if is_paper else " ".join(self.key)
        words = "rigidity" if self.key == ("fabric", "bending") else words
        return words.replace("_", " ").replace("youngs", "Young's").capitalize()


def table_of(kind: Kind) -> type[Table] | None:
    """The table that a kind reads, or reads a list of."""
    owner = getattr(getattr(kind, "each", kind), "__self__", None)
    return owner if isinstance(owner, type) and issubclass(owner, Table) else None


@cache
def scene_tables() -> Mapping[str, type[Table]]:
    """The scene's keys that hold a table, or a list of them."""
    found = {}
    for name, hint in get_type_hints(schema.Scene).items():
        for each in get_args(hint) or (hint,):
            if isinstance(each, type) and issubclass(each, Table):
                found[name] = each
    return found


def dimension_of(kind: Kind) -> Dimension | None:
    if each := getattr(kind, "each", None):
        return dimension_of(each)
    return getattr(kind, "dimension", DIMENSIONS.get(kind))


def rows_of(table: Table, material: Material) -> Iterator[Row]:
    """`material` is what a body is made of unless it says otherwise."""
    for name, declared in table._declared().items():
        kind, value, is_given = declared.metadata["kind"], getattr(table, name), bool(table._given(name))
        if isinstance(table, schema.Scene) and name in (*scene_tables(), "version", "title"):
            continue
        if not is_given and (name in PLACED_BY_TOOLS or not has_meaning(table, name)):
            continue
        inner = table_of(kind)
        if inner and not issubclass(inner, Place) and not hasattr(kind, "each"):
            if not (inner is Stock and getattr(table, "fabric", None)):
                yield from _inner_rows(name, inner, value, material)
        elif not isinstance(value, Design):
            usual = None if declared.default is MISSING else declared.default
            if isinstance(table, schema.Load) and name == "direction" and table.pressure is None:
                usual = DOWN
            yield _row((name,), kind, value if is_given or kind is keys.switch else None, usual)


def _inner_rows(name: str, inner: type[Table], value: Table | None, material: Material) -> Iterator[Row]:
    """Until a table other than the material is given, it has one row, which gives it."""
    actual: object = None
    if inner is Stock:
        actual = value.material(material) if isinstance(value, Stock) else material
    elif isinstance(value, Weave):
        actual = value.fabric
    for part, declared in list(inner._declared().items())[: None if value or actual else 1]:
        usual = getattr(actual, part, None if declared.default is MISSING else declared.default)
        given = getattr(value, part) if value and value._given(part) else None
        yield _row((name, part), declared.metadata["kind"], given, usual)


def _row(key: Key, kind: Kind, value: Any, usual: Any) -> Row:
    if kind is keys.switch:
        return Row(key, bool(usual if value is None else value))
    text, hint, dimension = written(value, kind), written(usual, kind), dimension_of(kind)
    unit = _unit_for(usual if value is None else value, dimension) if dimension else ""
    hint = hint or (MOVES_HINT if table_of(kind) is Move else "")
    words = getattr(kind, "words", ())
    offered = places.EDGES if table_of(kind) is Place and not hasattr(kind, "each") else OFFERED.get(kind, ())
    return Row(key, text, hint, words or offered, bool(words), unit)


def has_meaning(table: Table, name: str) -> bool:
    """Asks the table's own check whether it would take a value there, once its rivals gave way."""
    trial, declared = copy.copy(table), table._declared()
    object.__setattr__(trial, name, object())
    for _ in declared:
        try:
            trial._check()
        except KeyFault as fault:
            if not fault.cause.startswith(CLASHING):
                return not (fault.key == name and fault.cause.startswith(MEANINGLESS))
            rival = fault.cause.split()[-1] if fault.key == name else fault.key
            object.__setattr__(trial, rival, declared[rival].default)
            continue
        except (InputError, TypeError, AttributeError, ValueError):  # It looked into the stand-in.
            pass
        break
    return True


def written(value: Any, kind: Kind) -> str:
    """As `parsed` reads it."""
    if kind is keys.direction and value is not None:
        named = (word for word in OFFERED[kind] if keys.direction(word) == value)
        return next(named, None) or _written(value, None)[1:-1]
    if kind is schema.acceleration and value == schema.acceleration(True):
        return "1 g"
    if kind is bodies.parameters and value:
        return _written(dict(value), None)
    text = _written(
        value[0] if kind is places.points and value and not value[1:] else value, dimension_of(kind)
    )
    return text[1:-1] if isinstance(value, tuple) else text


def _written(value: Any, dimension: Dimension | None) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float() if dimension:
            unit = _unit_for(value, dimension)
            return f"{value / dimension.units[unit] + 0.0:.6g} {unit}"
        case float():
            return f"{value + 0.0:.6g}"
        case Relative():
            return f"{value.value + 0.0:.6g} {value.unit}"
        case tuple():
            return f"[{', '.join(_written(each, dimension) for each in value)}]"
        case Table() if value._given() == [value._SHORT]:
            return str(getattr(value, value._SHORT))
        case Table():
            kinds = {each.name: each.metadata.get("kind", str) for each in fields(value)}
            pairs = (f"{n} = {_written(getattr(value, n), dimension_of(kinds[n]))}" for n in value._given())
            return f"{{{', '.join(pairs)}}}"
        case dict():
            return f"{{{', '.join(f'{name} = {_written(each, None)}' for name, each in value.items())}}}"
    return value.as_posix() if isinstance(value, Path) else str(value)


def _unit_for(value: Any, dimension: Dimension) -> str:
    names = SHOWN_UNITS.get(dimension.noun) or tuple(dimension.units)[:1]
    if isinstance(value, tuple) and value:
        return _unit_for(value[0], dimension)
    if isinstance(value, Relative):
        return value.unit
    if not isinstance(value, float) or not value:
        return names[0]
    ordered = sorted(names, key=dimension.units.__getitem__)
    return next((name for name in ordered[::-1] if dimension.units[name] <= abs(value)), ordered[0])


def parsed(text: str, unit: str = "") -> Any:
    """Lists and tables are written as in TOML, but without quotes or the outermost brackets."""
    tokens = [token.strip() for token in _MARKS.split(f"[{text}]") if token.strip()][::-1]

    def value() -> Any:
        token = tokens.pop()
        if token == "[":
            return [value() for _ in items("]")]
        if token == "{":
            return {name(): value() for _ in items("}")}
        if _MARKS.match(token):
            raise ValueError(token)
        with suppress(ValueError):
            number = float(token)
            return f"{token} {unit}" if unit else int(number) if number.is_integer() else number
        return WORDS.get(token.lower(), token)

    def name() -> str:
        word, sign = tokens.pop(), tokens.pop()
        if sign != "=":
            raise ValueError(sign)
        return word

    def items(end: str) -> Iterator[None]:
        while tokens[-1] != end:
            yield
            if tokens[-1] != end and tokens.pop() != ",":
                raise ValueError(end)
        tokens.pop()

    try:
        found = value()
        if tokens:
            raise ValueError(tokens)
    except (IndexError, ValueError, RecursionError):
        raise InputError(f"the brackets and commas of {text!r:.60} don't make a list") from None
    return found[0] if len(found) == 1 else found or None


def with_typed(
    table: Table, row: Row, typed: bool | str, needed: Mapping[str, Any]
) -> tuple[Table, list[str]]:
    """The table with that value, and the keys that had to give way to it.

    `needed` has a value for each key that another may call for.
    """
    kind = table._declared()[row.key[0]].metadata["kind"]
    value: Any = typed
    if isinstance(typed, str):
        is_plain = kind in (keys.text, keys.file) or row.is_closed
        value = (typed.strip() or None) if is_plain else parsed(typed, row.unit)
    given: dict[str, Any] = with_value(table, list(row.key), value)
    name, inner = row.key[0], table_of(kind)
    if inner and row.key[1:] and value is None:
        is_first = inner is not Stock and row.key[1] == next(iter(inner._declared()))
        given[name] = None if is_first or all(each is None for each in given[name].values()) else given[name]
    try:
        return table._of(given), []
    except KeyFault as fault:
        is_missing = fault.key in needed and fault.key != name
        if not (is_missing or fault.cause.startswith((MEANINGLESS, CLASHING))):
            raise
        others = [other for other in given if other != name and other not in PLACED_BY_TOOLS]
        extras = [
            {},
            *({key: each} for key, each in needed.items() if key in table._declared() and key not in given),
        ]
        for count, added in itertools.product(range(MOST_CLEARED + 1), extras):
            for dropped in itertools.combinations(others, count):
                with suppress(InputError):
                    return table._of({n: v for n, v in given.items() if n not in dropped} | added), list(
                        dropped
                    )
        raise
