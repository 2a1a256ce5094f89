"""Sheet materials, in SI units."""

from __future__ import annotations

import math
from dataclasses import dataclass
from types import MappingProxyType

from creaselab_mesh.errors import InputError


@dataclass(frozen=True)
class Material:
    """An isotropic sheet and its creases."""

    name: str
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
MATERIALS = MappingProxyType(
    {
        material.name: material
        for material in (
            Material("copy-paper", 0.105e-3, 0.080, 4e9, 0.3, 0.02),
            Material("kami", 0.072e-3, 0.060, 4e9, 0.3, 0.0095),
            Material("card", 0.28e-3, 0.240, 4e9, 0.3, 0.14, 0.004),
            Material("rigid-panels", 1e-3, 1.2, 3e9, 0.35, 0.02, 0.0005),
        )
    }
)


def material_named(name: str) -> Material:
    """Spaces, underscores and letter case don't matter."""
    key = "-".join(name.lower().replace("_", " ").split())
    if key not in MATERIALS:
        raise InputError(f"there is no material {name!r}; choose from {', '.join(MATERIALS)}")
    return MATERIALS[key]
