"""Crease patterns drawn as SVG."""

from creaselab.formats.readers.svg.reader import read_svg

__all__ = ["read_svg"]
