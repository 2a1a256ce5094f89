"""Scenes: bodies, what joins, holds and loads them, and what is asked about them."""
