"""Reconciles a FOLD frame's letters with its angles, either of which may be missing."""

from __future__ import annotations

import numpy as np

from creaselab.formats.readers.fold.document import Frame, is_number
from creaselab.formats.readers.text import quoted_json
from creaselab_mesh.arrays import Floats, Letters
from creaselab_mesh.drawing import Repair
from creaselab_mesh.repairs import LINE_NAMES

FULL_FOLD = 180.0
# Degrees. Less than this is rounding.
SLIGHT_ANGLE = 1e-2
LARGEST_RADIANS = 3.15


def read_creases(
    frame: Frame, middles: Floats | None, ours: bool, count: int
) -> tuple[Letters, Floats, list[Repair]]:
    """Each edge's letter and angle in radians. `middles` (E, 2) place the repairs.

    A folded form has no middles. What it leaves open stays "?" or NaN, for its shape to settle.
    """
    repairs: list[Repair] = []

    def note(edge: int, kind: str, message: str) -> None:
        position = None if middles is None else (float(middles[edge, 0]), float(middles[edge, 1]))
        repairs.append(Repair(kind, message, position, f"{frame.prefix}edge {edge}"))

    written = frame.edge_entries("edges_assignment", count)
    for edge, letter in enumerate(written):
        if letter is not None and not isinstance(letter, str):
            raise frame.fault(f"edges_assignment[{edge}]", f"expected a letter, not {quoted_json(letter)}")
    tidied = [(letter or "U").strip().upper() for letter in written]
    letters = np.array([letter if letter in LINE_NAMES else "U" for letter in tidied], "U1")
    for edge, letter in enumerate(tidied):
        if letter not in LINE_NAMES:
            note(
                edge,
                "letter",
                f"{quoted_json(written[edge])} is no FOLD letter; the edge was left unassigned.",
            )

    degrees = read_degrees(frame, letters, ours, repairs)
    unlettered = np.array([letter is None for letter in written], bool)
    letters[unlettered & (degrees == 0)] = "F"
    for edge in np.flatnonzero(np.isin(letters, ["F", "U"]) & (np.abs(degrees) > SLIGHT_ANGLE)).tolist():
        was, letters[edge] = LINE_NAMES[letters[edge]], "V" if degrees[edge] > 0 else "M"
        if not unlettered[edge]:
            note(edge, "angle", f"A {was} has an angle of {degrees[edge]:g} degrees; the angle was kept.")
    signs = np.select([letters == "V", letters == "M"], [1.0, -1.0])
    for edge in np.flatnonzero(signs * degrees < -SLIGHT_ANGLE).tolist():
        name = LINE_NAMES[letters[edge]]
        note(edge, "conflict", f"A {name} has an angle of {degrees[edge]:+g} degrees; it stays a {name}.")
    for edge in np.flatnonzero(np.abs(signs * degrees) > FULL_FOLD + SLIGHT_ANGLE).tolist():
        note(edge, "angle", f"An angle of {degrees[edge]:g} degrees is past flat; it became 180.")
    if middles is None:
        # Origami Simulator marks a free hinge by giving an angle to every other crease.
        open_letters = np.isnan(degrees) if np.isnan(degrees).all() else unlettered
        letters[open_letters & (letters == "U")] = "?"
        return letters, signs * np.radians(np.minimum(np.abs(degrees), FULL_FOLD)), repairs
    # fmin turns a missing angle into a full fold.
    return letters, signs * np.radians(np.fmin(np.abs(degrees), FULL_FOLD)), repairs


def read_degrees(frame: Frame, letters: Letters, ours: bool, repairs: list[Repair]) -> Floats:
    """The angles as written, NaN where there is none. Appends to `repairs`."""
    key = "edges_foldAngle" if "edges_foldAngle" in frame.keys else "edges_foldAngles"
    entries = frame.edge_entries(key, len(letters))
    for edge, entry in enumerate(entries):
        if entry is not None and not is_number(entry):
            raise frame.fault(f"{key}[{edge}]", f"{quoted_json(entry)} is not a finite number")
    degrees = np.array(entries, float)
    if ours:
        return degrees
    place, driven = frame.prefix + key, np.isin(letters, ["M", "V"])
    largest = np.abs(np.nan_to_num(degrees)).max(initial=0)
    if 0 < largest <= LARGEST_RADIANS and (key == "edges_foldAngles" or abs(largest - np.pi) < SLIGHT_ANGLE):
        repairs.append(Repair("angle", "No angle is over 3.15, so they were read as radians.", place=place))
        return np.asarray(np.degrees(degrees))
    if driven.any() and (degrees[driven] == 0).all():
        message = "Every mountain and valley has an angle of 0; they were read as full folds."
        repairs.append(Repair("angle", message, place=place))
        degrees[driven] = np.nan
    return degrees
