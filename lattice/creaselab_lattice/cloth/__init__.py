"""Cloth: sheets that move in time among obstacles, in wind, on a mesh that may change."""
