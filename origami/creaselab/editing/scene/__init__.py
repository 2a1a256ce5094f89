"""Scenes in the editor: their entries, tools, runs and pictures, without the window."""
