"""The tables of a design's scene, one by one: listing, adding, changing and deleting them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import MISSING, replace
from typing import Any, NamedTuple

from creaselab.design import Design
from creaselab.editing.scene.fields import scene_tables, written
from creaselab.scenes.bodies import Body
from creaselab.scenes.keys import Table
from creaselab.scenes.places import Place
from creaselab.scenes.schema import Motion, Scene, Stitch, acceleration
from creaselab_mesh.errors import InputError

NOUNS = {"bodies": "Body", "stitches": "Seam", "creases": "Crease", "": "Scene"}
FIRST_TRAVEL = 0.1
"""Of the sheet's size: the distance that a path gets when it first needs one."""
FIRST_SECONDS = 1.0
FIRST_BAR = 0.1
"""Of the sheet's size: the width of the strip that a bar stands for."""
UNLISTED = ("name", "title", "version", "body", *Place.FORMS, "between", "parameters")


class Address(NamedTuple):
    key: str
    """Of the scene; empty for its own keys, such as gravity."""
    number: int | None = None
    """In a list of tables."""

    @property
    def noun(self) -> str:
        plural = self.key.replace("_", " ").capitalize()
        return NOUNS.get(self.key) or (plural if self.number is None else plural.removesuffix("s"))


WHOLE, OWN_BODY = Address(""), Address("bodies", 0)


def scene_in(design: Design) -> Scene:
    """It always lists the design's own body."""
    scene = design.scene or Scene()
    return scene if scene.bodies else replace(scene, bodies=(Body(),))


def with_scene(design: Design, scene: Scene) -> Design:
    """A scene that says nothing is no scene."""
    scene = replace(scene, bodies=()) if scene.bodies == (Body(),) else scene
    kept = scene if scene._given() else None
    return design if kept == design.scene else replace(design, scene=kept)


def entries_of(scene: Scene) -> Iterator[tuple[Address, Table]]:
    yield WHOLE, scene
    for key in scene_tables():
        if (value := getattr(scene, key)) is not None:
            if isinstance(value, Table):
                yield Address(key), value
            else:
                yield from ((Address(key, number), each) for number, each in enumerate(value))


def absent_tables(scene: Scene) -> list[str]:
    """The keys of the single tables that it could be given."""
    return [key for key in scene_tables() if getattr(scene, key) is None]


def needed_values(design: Design) -> Mapping[str, Any]:
    size = design.sheet_size
    distance, bar = (
        float(f"{each:.2g}")
        for each in (FIRST_TRAVEL * size, FIRST_BAR * size * design.material.stretch_stiffness)
    )
    return {"distance": distance, "duration": FIRST_SECONDS, "bar_stiffness": bar}


def name_of(address: Address, table: Table) -> str:
    if address.number is None:
        return address.noun
    return f"{address.noun} {getattr(table, 'name', '') or address.number + 1}"


def summary_of(table: Table) -> str:
    """Its place and its chief values, in a few words."""
    places = table.between if isinstance(table, Stitch) else (table,) if isinstance(table, Place) else ()
    words = [" to ".join(map(_place_in_words, places))]
    for name, declared in table._declared().items():
        kind, value = declared.metadata["kind"], getattr(table, name)
        if (
            name in UNLISTED
            or isinstance(value, Design)
            or (isinstance(table, Scene) and name in scene_tables())
        ):
            continue
        if table._given(name) or name in ("hold", "control"):
            label, text = name.replace("_", " "), written(value, kind)
            is_telling = name in (
                "hold",
                "control",
                "force",
                "kind",
                "pressure",
                "distance",
                "fabric",
                "material",
            )
            words.append(label if value is True else text if is_telling else f"{label} {text}")
    return ", ".join(filter(None, words)) or ("no gravity" if isinstance(table, Scene) else "")


def _place_in_words(place: Place) -> str:
    forms = {"at": "point", "along": "line", "within": "area", "face": "face", "": ""}
    words = f"{place.edge} edge" if place.edge else forms[place.form]
    words = "every edge" if place.edge == "all" else words
    return f"{words} of {place.body}".removeprefix(" of ") if place.body else words


def with_entry(design: Design, address: Address, table: Table | None) -> Design:
    """Puts the table there, or takes away the one that is. A number past the last adds one.

    A scene that becomes one of cloth gets what that needs to fall: gravity and a motion.
    """
    scene = scene_in(design)
    if address == WHOLE:
        return with_scene(design, Scene._of(table or {}))
    value: Any = table
    if address.number is not None:
        old = getattr(scene, address.key)
        value = (*old[: address.number], *filter(None, [table]), *old[address.number + 1 :])
    changed = replace(scene, **{address.key: value})
    if changed.is_cloth and not (scene.is_cloth or scene.motion or scene.loads or scene.path):
        changed = replace(
            changed, motion=Motion(duration=FIRST_SECONDS), gravity=scene.gravity or acceleration(True)
        )
    if address.key == "bodies" and address.number is not None and address.number < len(scene.bodies):
        changed = _renamed(changed, scene.bodies[address.number].name, table)
    return with_scene(design, changed)


def _renamed(scene: Scene, old: str, body: Table | None) -> Scene:
    """What is on a body goes on referring to it."""
    new = getattr(body, "name", "")

    def follow(value: Any) -> Any:
        key = "face_of" if isinstance(value, Body) else "body"
        if not isinstance(value, Place | Body) or getattr(value, key) != old:
            return value
        if not new and not (body and body is scene.bodies[0]):
            raise InputError(f"other entries refer to the body {old!r}; delete or change them first")
        change: dict[str, Any] = {key: new or None}
        return replace(value, **change)

    return scene._mapped(follow) if old and old != new else scene


def with_added(design: Design, key: str, table: Table) -> Design:
    listed = getattr(scene_in(design), key)
    if table in listed:
        raise InputError("that is already there")
    return with_entry(design, Address(key, len(listed)), table)


def with_table(design: Design, key: str) -> Design:
    """With one of the `absent_tables`."""
    table = scene_tables()[key]
    needed, declared = needed_values(design), table._declared()
    given = {name: needed[name] for name in needed if name in declared and declared[name].default is MISSING}
    return with_entry(design, Address(key), table._of(given))
