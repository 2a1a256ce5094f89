"""From sources and a sweep to the list of cases. Whatever can be refused before any work is refused here."""

from __future__ import annotations

import hashlib
import json
import math
import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from creaselab.batches.columns import FIRST, LAST, result_columns
from creaselab.batches.isolation import own_version
from creaselab.batches.parameters import fold_key, fold_settings, scene_key
from creaselab.batches.sources import Source, check_ordinary
from creaselab.batches.values import MOST_CASES, Cell, Measure, is_number, measured, plain, values_of
from creaselab.design import Design
from creaselab.formats.fold import encode_fold
from creaselab.formats.patterns import read_bytes
from creaselab.scenes.files import as_data, in_file
from creaselab.scenes.keys import under
from creaselab.scenes.schema import Scene
from creaselab_mesh.errors import InputError
from creaselab_mesh.generators.parameters import Kind


@dataclass(frozen=True)
class Swept:
    column: str
    values: tuple[Measure, ...]


@dataclass(frozen=True)
class Case:
    source: Source
    cells: Mapping[str, Cell]
    """The swept values, by column."""
    work: Mapping[str, Any] = field(default_factory=dict)
    """All that decides the result but the files' contents, as plain data."""
    files: Mapping[str, Path | bytes] = field(default_factory=dict)
    """By the name that `work` knows each by."""
    fault: str = ""
    """Why its values make no case."""

    def key(self, digest: Callable[[Path], str]) -> str:
        """Two cases with the same key have the same result."""
        digests = [
            digest(each) if isinstance(each, Path) else digest_of(each) for each in self.files.values()
        ]
        return digest_of(json.dumps([own_version(), self.work, digests], sort_keys=True).encode())

    def packed(self, models: Mapping[str, Any]) -> tuple[str, bytes]:
        """The key, and all that a computer without our disk needs. Both are of the files as they are now."""
        files = {name: read(each) if isinstance(each, Path) else each for name, each in self.files.items()}
        origin = self.source.content.absolute() if isinstance(self.source.content, Path) else ""
        parcel = {**self.work, "files": files, "origin": str(origin), "models": dict(models)}
        return replace(self, files=files).key(str), pickle.dumps(parcel)


def digest_of(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=16).hexdigest()


def read(path: Path) -> bytes:
    with in_file(path):
        check_ordinary(path)
        return read_bytes(path)


def cases_of(
    sources: Sequence[Source],
    sweep: Mapping[str, Any],
    settings: Mapping[str, Any],
    shared: Mapping[str, Any],
) -> tuple[list[Case], list[Swept]]:
    """Sources change slowest, and the last parameter fastest. `shared` is the back end and how to read."""
    lists = {}
    for name, given in sweep.items():
        with under(str(name) or "''"):
            lists[str(name)] = values_of(str(name), given)
    if (count := len(sources) * math.prod(map(len, lists.values()))) > MOST_CASES:
        raise InputError(f"this makes {count:,} cases, and a batch may have {MOST_CASES:,}")
    if len(sources) == 1 and isinstance(sources[0].content, InputError):
        raise sources[0].content
    keys = [keys_for(source, [*lists, *settings]) for source in sources]
    taken = {*FIRST, *result_columns(sources), *LAST}
    swept = [
        Swept(f"swept_{name}" if name in taken else name, tuple(map(measured, values)))
        for name, values in lists.items()
    ]
    fixed, cases = [plain(value) for value in settings.values()], []
    for source, own_keys in zip(sources, keys, strict=True):
        make = maker_for(source, shared)
        for places in product(*(range(len(values)) for values in lists.values())):
            case = Case(
                source, {each.column: each.values[n].cell for each, n in zip(swept, places, strict=True)}
            )
            values = [each[n] for each, n in zip(lists.values(), places, strict=True)]
            try:
                cases.append(make(case, dict(zip(own_keys, [*values, *fixed], strict=True))))
            except InputError as error:
                cases.append(replace(case, fault=str(error)))
    check_some_work([case for case in cases if not isinstance(case.source.content, InputError)], swept)
    return cases, swept


def keys_for(source: Source, names: list[str]) -> list[str]:
    content, keys = source.content, []
    if isinstance(content, InputError):
        return names
    for name in names:
        with in_file(content.source if isinstance(content, Scene) else None), under(name or "''"):
            if isinstance(content, Scene):
                key = scene_key(name, content)
            else:
                key = fold_key(name, content if isinstance(content, Kind) else None)
            if key in keys:
                raise InputError("this parameter is given twice")
        keys.append(key)
    return keys


def maker_for(source: Source, shared: Mapping[str, Any]) -> Callable[[Case, dict[str, Any]], Case]:
    content = source.content
    if isinstance(content, InputError):
        return lambda case, _: replace(case, fault=str(content))
    if isinstance(content, Scene):
        return partial(scene_case, content, shared["backend"])
    kind = content if isinstance(content, Kind) else None
    files: dict[str, Path | bytes] = {}
    if isinstance(content, Path):
        files["pattern"] = content
    elif isinstance(content, Design):
        files["pattern"] = encode_fold(replace(content, _tracing=None))[0]
    work = {**shared, "name": source.name}
    return lambda case, values: replace(case, work=work | fold_settings(values, kind), files=files)


def scene_case(scene: Scene, backend: str, case: Case, values: Mapping[str, Any]) -> Case:
    files: dict[str, Path | bytes] = {}

    def packed(value: Any) -> Any:
        if not isinstance(value, Path):
            return value
        files[name := f"{len(files)}/{value.name}"] = value
        return Path(name)

    with in_file(scene.source):
        # A whole table comes before its parts, so that a material doesn't undo a thickness.
        changed = scene.changed(dict(sorted(values.items())))
    work = {"name": case.source.name, "backend": backend, "scene": as_data(changed._mapped(packed))}
    return replace(case, work=work, files=files)


def check_some_work(cases: Sequence[Case], swept: Sequence[Swept]) -> None:
    """A number out of range costs its own rows. A word that never works is a slip, as is no case at all."""
    groups = [cases]
    for each in swept:
        words = [value.cell for value in each.values if not is_number(value.cell)]
        working = {case.cells[each.column] for case in cases if not case.fault}
        groups += [
            [case for case in cases if case.cells[each.column] == word]
            for word in words
            if word not in working
        ]
    for group in groups:
        if group and all(case.fault for case in group):
            raise InputError(group[0].fault)
