"""Crease patterns from DXF drawings, text or binary, of any age."""

from creaselab.formats.readers.dxf.reader import read_dxf

__all__ = ["read_dxf"]
