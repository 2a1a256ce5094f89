"""Fabrics. Yarns slide past each other, so cloth bends far more easily than a plate of its thickness."""

from __future__ import annotations

from types import MappingProxyType
from typing import NamedTuple

from creaselab_lattice.material import Material

CREASE_LENGTH = 0.005
"""m: a pressed crease bends like this much of its cloth."""


class Fabric(NamedTuple):
    """The same in every direction, with a Poisson ratio of 0."""

    grammage: float
    """kg/m^2"""
    stretch: float
    """N/m: tension over strain."""
    bending: float
    """N m"""
    thickness: float
    """m"""

    @property
    def material(self) -> Material:
        """The plate that bends as this does. Its stretch is not the fabric's."""
        modulus = 12 * self.bending / self.thickness**3
        return Material(
            "fabric",
            thickness=self.thickness,
            grammage=self.grammage,
            youngs_modulus=modulus,
            poisson_ratio=0.0,
            crease_stiffness=self.bending / CREASE_LENGTH,
        )


# Estimates for woven cloth of each weight. The stretch is twice the stiffness in shear.
FABRICS = MappingProxyType(
    {
        "silk": Fabric(0.06, 30.0, 1.5e-6, 0.15e-3),
        "cotton": Fabric(0.14, 100.0, 1e-5, 0.3e-3),
        "denim": Fabric(0.40, 350.0, 1e-4, 0.8e-3),
    }
)
