"""Reads a skinned, animated glTF 2.0 or GLB file."""
