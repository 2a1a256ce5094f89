"""The 3D view and its controls."""

from creaselab_gui.fold.pane import FoldPane

__all__ = ["FoldPane"]
