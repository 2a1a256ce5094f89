"""Snap to exact: moves drifted vertices to where the angle rules hold."""
