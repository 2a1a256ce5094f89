"""Scenes in the window: a side panel, marks on the pattern, and a pane for the run."""
