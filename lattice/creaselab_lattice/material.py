"""Sheet materials, in SI units."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass, replace
from types import MappingProxyType

from creaselab_mesh.errors import InputError


@dataclass(frozen=True)
class Material:
    """An isotropic sheet and its creases."""

    name: str
    _: KW_ONLY
    thickness: float
    """m"""
    grammage: float
    """kg/m^2"""
    youngs_modulus: float
    """Pa"""
    poisson_ratio: float
    crease_stiffness: float
    """N m for each metre of crease and each radian"""
    strain_limit: float = 0.008
    """How far a fold may stretch any triangle. Flat triangles can't wrinkle as paper does, and lock if they
    can't give a little instead. At 0, the sheet has its whole modulus."""

    def __post_init__(self) -> None:
        for key in ("thickness", "grammage", "youngs_modulus", "crease_stiffness"):
            if not 0 < getattr(self, key) < math.inf:
                raise InputError(f"material {self.name!r}: {key} must be positive, not {getattr(self, key)}")
        if not 0 <= self.strain_limit < 1:
            raise InputError(
                f"material {self.name!r}: strain_limit must be from 0 to under 1, not {self.strain_limit}"
            )
        if not -1 < self.poisson_ratio <= 0.5:
            raise InputError(
                f"material {self.name!r}: poisson_ratio must be above -1 and at most 0.5, "
                f"not {self.poisson_ratio}"
            )

    @property
    def stretch_stiffness(self) -> float:
        """E t, in N/m."""
        return self.youngs_modulus * self.thickness

    @property
    def bending_stiffness(self) -> float:
        """B = E t^3 / 12 (1 - nu^2), in N m."""
        return self.youngs_modulus * self.thickness**3 / (12 * (1 - self.poisson_ratio**2))


# The paper creases are estimates: each bends like 200 thicknesses of its own sheet.
_COPY_PAPER = Material(
    "copy-paper",
    thickness=0.105e-3,
    grammage=0.080,
    youngs_modulus=4e9,
    poisson_ratio=0.3,
    crease_stiffness=0.02,
)
MATERIALS = MappingProxyType(
    {
        material.name: material
        for material in (
            _COPY_PAPER,
            replace(_COPY_PAPER, name="kami", thickness=0.072e-3, grammage=0.060, crease_stiffness=0.0095),
            replace(
                _COPY_PAPER,
                name="card",
                thickness=0.28e-3,
                grammage=0.240,
                crease_stiffness=0.14,
                strain_limit=0.004,
            ),
            Material(
                "rigid-panels",
                thickness=1e-3,
                grammage=1.2,
                youngs_modulus=3e9,
                poisson_ratio=0.35,
                crease_stiffness=0.02,
                strain_limit=0.0005,
            ),
        )
    }
)


def material_named(name: str) -> Material:
    """Spaces, underscores and letter case don't matter."""
    key = "-".join(name.lower().replace("_", " ").split())
    if key not in MATERIALS:
        raise InputError(f"there is no material {name!r}; choose from {', '.join(MATERIALS)}")
    return MATERIALS[key]
