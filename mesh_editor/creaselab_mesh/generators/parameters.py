"""What a generator can be asked for, described well enough to build flags and controls from."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from creaselab_mesh.errors import InputError
from creaselab_mesh.pattern import Pattern

Value = bool | int | float | tuple[int, ...] | tuple[float, ...]


@dataclass(frozen=True)
class Parameter:
    """A switch, a number or a row of numbers. The default fixes the type. Angles are in degrees."""

    name: str
    summary: str
    default: Value
    low: float = 0
    high: float = 1
    labels: tuple[str, ...] = ()
    """What to call each number in a usage line."""

    @property
    def element_type(self) -> type[int] | type[float]:
        return type(self.default[0] if isinstance(self.default, tuple) else self.default)

    @property
    def expects(self) -> str:
        if isinstance(self.default, bool):
            return "true or false"
        noun = "whole number" if self.element_type is int else "number"
        amount = f"{len(self.default)} {noun}s" if isinstance(self.default, tuple) else f"a {noun}"
        return f"{amount} from {self.low:g} to {self.high:g}"

    def checked(self, value: object) -> Value:
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(self.default, bool):
            if isinstance(value, bool):
                return value
        elif not isinstance(self.default, tuple):
            return self._number(value)
        elif isinstance(value, list | tuple) and len(value) == len(self.default):
            return tuple(self._number(number) for number in value)
        raise self._refusal(value)

    def _number(self, value: object) -> float:
        wanted = Integral if self.element_type is int else Real
        if isinstance(value, bool) or not isinstance(value, Real) or not isinstance(value, wanted):
            raise self._refusal(value)
        if value < self.low or not value <= self.high:
            raise self._refusal(value)
        return int(value) if isinstance(value, Integral) and wanted is Integral else float(value)

    def _refusal(self, value: object) -> InputError:
        return InputError(f"{self.name} must be {self.expects}, not {value!r}")


@dataclass(frozen=True)
class Kind:
    """A family of patterns."""

    name: str
    title: str
    summary: str
    construct: Callable[..., Pattern]
    """Takes every parameter by name, and trusts its type and range."""
    parameters: tuple[Parameter, ...] = ()
    aliases: tuple[str, ...] = ()

    def build(self, given: Mapping[str, object]) -> Pattern:
        """Parameters that are not given take their defaults."""
        names = [parameter.name for parameter in self.parameters]
        try:
            for name in given:
                if name not in names:
                    raise InputError(f"there is no parameter {name!r}; it takes {', '.join(names) or 'none'}")
            return self.construct(
                **{p.name: p.checked(given.get(p.name, p.default)) for p in self.parameters}
            )
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None
