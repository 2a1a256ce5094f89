"""Turns the library's lower-case phrases into what the window shows."""

from __future__ import annotations


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."
