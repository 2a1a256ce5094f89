"""Adaptive remeshing: vertices only where the sheet wrinkles."""
