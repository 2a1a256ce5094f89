"""The fold's report in a line or two."""

from __future__ import annotations

from types import MappingProxyType
from typing import Literal, NamedTuple

from creaselab.editing.fold_controls import FoldControls
from creaselab.editing.live import CANCELLED
from creaselab.editing.wording import sentence
from creaselab.report import Report
from creaselab_mesh.wording import counted

CLOSE_PERCENT = 5.0
"""A fold that ends further than this from the slider is worth a warning."""
ROUTES = MappingProxyType({"forward": "folded forward", "layer-order": "built from its layer order"})


class Summary(NamedTuple):
    tone: Literal["working", "good", "doubtful", "failed"]
    headline: str
    details: str = ""
    offers_contact: bool = False


def summarise(controls: FoldControls) -> Summary:
    newest = controls.newest
    if (share := controls.share) is not None:
        return Summary("working", f"Folding with contact\N{HORIZONTAL ELLIPSIS} {share:.0%}")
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
    report = newest.model.report
    return summary_of(report)._replace(offers_contact=bool(report.crossings) and not live.request.contact)


def summary_of(report: Report) -> Summary:
    wrong, reached, asked = len(report.wrong_way_edges), 100 * report.reached, abs(report.percent)
    facts = [
        *([f"{ROUTES.get(report.route, report.route)} with contact"] if report.route else []),
        f"strain {report.strain_max:.2%}",
        f"{counted(wrong, 'crease')} the wrong way",
        counted(report.crossings, "crossing"),
        *filter(None, [reason_of(report), report.backend_note]),
    ]
    is_good = (
        report.converged and not wrong and not report.crossings and abs(reached - asked) <= CLOSE_PERCENT
    )
    state = "At rest" if report.converged else "Not at rest"
    headline = f"{'Blocked' if report.blocked else state}, {reached:z.0f}% folded"
    if round(reached) != round(asked):
        headline += f" ({asked:.0f}% asked)"
    return Summary("good" if is_good else "doubtful", headline, sentence(", ".join(facts)))


def reason_of(report: Report) -> str:
    """The rings show where paper is blocked better than coordinates do."""
    if not report.blocked:
        return report.reason
    _, _, rest = report.reason.partition("; the layer-order route")
    return "paper blocks paper at the numbered rings" + (rest and f"; the layer-order route{rest}")
