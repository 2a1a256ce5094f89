"""Lets a widget hear only of the changes that concern it."""

from __future__ import annotations

from collections.abc import Callable

from creaselab.editing.editor import Editor


def watch(editor: Editor, values: Callable[[], tuple[object, ...]], show: Callable[[], object]) -> None:
    """Calls `show` now, and whenever one of the values is no longer the same object."""
    shown = values()

    def look() -> None:
        nonlocal shown
        before, shown = shown, values()
        if not all_same(before, shown):
            show()

    editor.subscribe(look)
    show()


def all_same(these: tuple[object, ...], those: tuple[object, ...]) -> bool:
    return len(these) == len(those) and all(this is that for this, that in zip(these, those, strict=True))
