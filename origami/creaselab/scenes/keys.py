"""How the schema is declared. One field of a `Table` is one key, and reading, checking and writing follow.

A *kind* is a function from what a file or a script gave to the value that is stored. It gives a stored value
back unchanged, so that `dataclasses.replace` works on every table.
"""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import MISSING, Field, dataclass, field, fields, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar, cast

import numpy as np

from creaselab.scenes.units import SHARE, Dimension, advice, split_quantity
from creaselab_mesh.errors import InputError

Kind = Callable[[Any], Any]
Stored = TypeVar("Stored")
Vector = tuple[float, float, float]

LARGEST = 1e20
"""Past any real quantity, and short of where energies overflow."""
AXES = ("x", "y", "z")
MEANINGLESS, CLASHING = "this has a meaning only", "this can't be given together with"


class KeyFault(InputError):
    """Bad input at a key, such as `supports[0].edge`."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(key, cause)
        self.key, self.cause = key, cause

    def __str__(self) -> str:
        return f"{self.key}: {self.cause}"


@contextmanager
def under(key: str) -> Iterator[None]:
    """Puts the key, or an index such as "[2]", before the place that any error names."""
    try:
        yield
    except KeyFault as fault:
        raise KeyFault(key + ("" if fault.key[0] == "[" else ".") + fault.key, fault.cause) from None
    except InputError as error:
        raise KeyFault(key, str(error)) from None


def key(kind: Kind, default: Any = None) -> Any:
    """A field of a table. With `MISSING` as its default, it must be given."""
    return field(default=default, metadata={"kind": kind})


@dataclass(frozen=True, kw_only=True)
class Table:
    """As in a named tuple, its own names begin with an underscore, leaving the plain ones to the keys."""

    _SHORT: ClassVar[str] = ""
    """The key that a bare word stands for, where one is given in place of the table."""

    def __post_init__(self) -> None:
        for name, declared in self._declared().items():
            if (value := getattr(self, name)) is not declared.default:
                with under(name):
                    stored = declared.default if value is None else declared.metadata["kind"](value)
                    if stored is MISSING:
                        raise InputError("this key is needed")
                    object.__setattr__(self, name, stored)
        self._check()

    def _check(self) -> None:
        """Refuses keys that don't go together."""

    @classmethod
    def _declared(cls) -> dict[str, Field[Any]]:
        return {each.name: each for each in fields(cls) if "kind" in each.metadata}

    @classmethod
    def _of(cls, given: Any) -> Self:
        """From a mapping with the keys of the file. This is also the table's kind."""
        if isinstance(given, cls):
            return given
        if isinstance(given, str) and cls._SHORT:
            given = {cls._SHORT: given}
        if not isinstance(given, Mapping):
            raise expected("a table", given)
        declared = cls._declared()
        for name in given:
            if name not in declared:
                raise KeyFault(str(name)[:60] or "''", f"there is no such key; {advice(str(name), declared)}")
        return cls(**{name: given.get(name) for name in declared})

    def _given(self, *names: str) -> list[str]:
        """Those of the keys, or of all, that differ from their defaults."""
        declared = self._declared()
        return [name for name in names or declared if getattr(self, name) != declared[name].default]

    def _one_of(self, *names: str, needed: bool = True) -> None:
        found = self._given(*names)
        if len(found) > 1:
            raise KeyFault(found[1], f"{CLASHING} {found[0]}")
        if needed and not found:
            raise InputError(f"one of these keys is needed: {', '.join(names)}")

    def _only_if(self, allowed: object, condition: str, *names: str) -> None:
        for name in () if allowed else self._given(*names):
            raise KeyFault(name, f"{MEANINGLESS} {condition}")

    def _mapped(self, change: Callable[[Any], Any]) -> Self:
        """With `change` applied to every value at any depth, innermost first."""

        def visit(value: Any) -> Any:
            if isinstance(value, Table):
                return value._mapped(change)
            return change(tuple(map(visit, value)) if type(value) is tuple else value)

        changed: Self = change(replace(self, **{name: visit(getattr(self, name)) for name in self._given()}))
        return changed


def described(kind: Callable[[Any], Stored], **facts: Any) -> Callable[[Any], Stored]:
    """Gives a kind the attributes that the editor builds its control from."""
    vars(kind).update(facts)
    return kind


def expected(what: str, value: Any) -> InputError:
    shown = "a table" if isinstance(value, Mapping) else f"{value!r:.60}"
    return InputError(f"expected {what}, not {shown.lower() if isinstance(value, bool) else shown}")


def quantity(
    dimension: Dimension | None = None, least: float = -LARGEST, most: float = LARGEST
) -> Callable[[Any], float]:
    """A bare number is in SI units, or in degrees."""

    def read(value: Any) -> float:
        noun = dimension.noun if dimension else "a number"
        if isinstance(value, str) and dimension:
            number = dimension.parse(value)
        elif isinstance(value, str) and not (parts := split_quantity(value, noun))[1]:
            number = parts[0]
        elif isinstance(value, Real) and not isinstance(value, bool):
            number = math.inf if not -LARGEST <= cast(float, value) <= LARGEST else float(value)
        else:
            raise expected(noun, value)
        if not abs(number) <= LARGEST:
            raise expected(f"{noun} within {LARGEST:g} of zero", value)
        if not least <= number <= most:
            scale, unit = (100, "%") if dimension is SHARE else (1, "")
            span = f"from {least * scale:g}{unit} to {most * scale:g}{unit}"
            raise expected(
                f"{noun} {span if most < LARGEST else 'over 0' if least else 'of 0 or more'}", value
            )
        return number

    return described(read, dimension=dimension)


def positive(dimension: Dimension | None = None) -> Callable[[Any], float]:
    return quantity(dimension, 1 / LARGEST)


def whole(least: int, most: int) -> Callable[[Any], int]:
    def read(value: Any) -> int:
        if isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,18}\s*", value):
            value = int(value)
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
            raise expected(f"a whole number from {least:,} to {most:,}", value)
        return int(value)

    return read


def switch(value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise expected("true or false", value)
    return bool(value)


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise expected("text in quotes", value)
    return value.encode(errors="replace").decode()


def choice(*words: str, **synonyms: str) -> Callable[[Any], str]:
    """Letter case doesn't matter, nor whether words are parted by spaces, hyphens or underscores."""
    meanings = {word: word for word in words} | synonyms

    def read(value: Any) -> str:
        if not isinstance(value, str):
            raise expected(f"one of {', '.join(words)}", value)
        word = "-".join(value.lower().replace("_", " ").split())
        if word not in meanings:
            raise InputError(f"{value!r:.60} is not a choice here; {advice(word, words)}")
        return meanings[word]

    return described(read, words=words)


def file(value: Any) -> Path:
    if not isinstance(value, str | os.PathLike) or not str(value) or "\0" in str(value):
        raise expected("the name of a file", value)
    return Path(value if os.sep == "\\" or not isinstance(value, str) else value.replace("\\", "/"))


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def several(
    kind: Callable[[Any], Stored], least: int = 0, most: int | None = None
) -> Callable[[Any], tuple[Stored, ...]]:
    """One table stands for a list of one, so that [loads] reads as [[loads]]."""

    def read(value: Any) -> tuple[Stored, ...]:
        entries = [value] if isinstance(value, Mapping | Table) else value
        if not is_list(entries) or not least <= len(entries) <= (most or len(entries)):
            count = f"{least} or more" if most is None else f"{least} to {most}" if most > least else least
            raise expected(f"a list of {count}" if least else "a list", value)
        found = []
        for number, entry in enumerate(entries):
            with under(f"[{number}]"):
                found.append(kind(entry))
        return tuple(found)

    return described(read, each=kind)


def vector(dimension: Dimension | None = None) -> Kind:
    return several(quantity(dimension), 3, 3)


def direction(value: Any) -> tuple[float, ...]:
    """An axis such as "-z", or three numbers, which keep their length as given."""
    if isinstance(value, str):
        word = choice(*AXES, *(sign + axis for sign in "-+" for axis in AXES))(value)
        return tuple(float(axis == word[-1]) * (-1 if word[0] == "-" else 1) + 0.0 for axis in AXES)
    numbers: tuple[float, ...] = vector()(value)
    if not math.hypot(*numbers) > 1 / LARGEST:
        raise InputError("a direction can't be zero")
    return numbers
