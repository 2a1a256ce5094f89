"""The flat-folded model, in the place of the 3D view."""
