"""Scenes of cloth: from their keys to a moving sheet, and its frames on disk."""
