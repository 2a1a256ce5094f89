"""Posing in the editor, without the window: bones on folded paper, and rigged meshes."""
