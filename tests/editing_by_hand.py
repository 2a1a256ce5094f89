"""Drives an `Editor` as a pointer would, and describes what it drew."""

import numpy as np

from creaselab import Design
from creaselab.editing.editor import Editor

RADIUS = 0.012
SLIP = np.array([0.002, -0.001])
"""No hand is exact, so what the tests find was snapped to."""


def editor_with(*lines, kind="M"):
    return Editor(Design.blank().add_lines(lines, kind))


def do(editor, *steps, failing=False):
    """A step is a command's name, or a place to click near."""
    for step in steps:
        assert not editor.failed or step is steps[0], editor.message
        if isinstance(step, str):
            editor.run(step)
        else:
            editor.move(step + SLIP, RADIUS)
            editor.click(step + SLIP, RADIUS)
    assert editor.failed == failing, editor.message
    return editor


def drag(editor, *path, button="left", modifiers=()):
    editor.press(path[0], RADIUS, button, modifiers)
    for point in path[1:]:
        editor.move(point, RADIUS, button, modifiers)
    editor.release(path[-1], RADIUS, button, modifiers)
    return editor


def described(segments, letter):
    ends = (np.array(segments, float).reshape(-1, 2, 2).round(6) + 0.0).tolist()
    return {(letter, *sorted(map(tuple, pair))) for pair in ends}


def creases(design, letters="MVUFC", edges=slice(None)):
    pattern = design.pattern
    segments, kinds = pattern.vertices[pattern.edges[edges]], pattern.assignments[edges]
    return set().union(*(described(segments[kinds == letter], letter) for letter in letters))


def selected(editor):
    return creases(editor.design, "MVUFCB", editor.selection.edges)


def area(design):
    corners = [design.pattern.vertices[face] for face in design.pattern.faces]
    return sum((c[:, 0] * np.roll(c[:, 1], -1) - c[:, 1] * np.roll(c[:, 0], -1)).sum() for c in corners) / 2
