"""Poses rigged meshes and folded designs."""
