"""The fold's report in a line or two."""

from __future__ import annotations

from typing import Literal, NamedTuple

from creaselab.editing.fold_controls import FoldControls
from creaselab.editing.live import CANCELLED
from creaselab.report import Report

SHORTFALL_DEGREES = 5.0
"""Creases that miss their targets by more than this on average are worth a warning."""


class Summary(NamedTuple):
    tone: Literal["working", "good", "doubtful", "failed"]
    headline: str
    details: str = ""


def summarise(controls: FoldControls) -> Summary:
    newest = controls.newest
    if not newest or controls.is_working:
        return Summary("working", "Folding\N{HORIZONTAL ELLIPSIS}")
    live = newest.live
    if live.problem == CANCELLED:
        at = f" at {live.percent:.0f}%" if live.frame else ""
        return Summary("doubtful", f"Stopped{at}", "The paper is not at rest. Move the slider to go on.")
    if not newest.shape:
        return Summary("failed", "Can't fold", sentence(live.problem))
    if not newest.model:
        return Summary("working", "Measuring\N{HORIZONTAL ELLIPSIS}")
    if not newest.shape.mesh.driven.any():
        return Summary("good", "At rest", "Draw a mountain or a valley, and it folds here.")
    return summary_of(newest.model.report)


def summary_of(report: Report) -> Summary:
    wrong, crossings = len(report.wrong_way_edges), report.crossings
    facts = [
        f"reached {100 * report.reached + 0.0:z.0f}% of {abs(report.percent):.0f}% asked",
        f"strain {report.strain_max:.2%}",
        f"{wrong:,} {'crease' if wrong == 1 else 'creases'} the wrong way"
        if wrong
        else "no crease the wrong way",
        f"{crossings:,} {'crossing' if crossings == 1 else 'crossings'}" if crossings else "no crossings",
        *filter(None, [report.reason, report.backend_note]),
    ]
    is_good = report.converged and not wrong and not crossings and report.angle_mean <= SHORTFALL_DEGREES
    headline = "At rest" if report.converged else "Not at rest"
    return Summary("good" if is_good else "doubtful", headline, sentence(", ".join(facts)))


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."
