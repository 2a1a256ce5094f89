"""Whether snapping has changed the answer to "does it fold flat?"."""

from __future__ import annotations

from collections.abc import Callable

from creaselab.design import Design
from creaselab.flat.conflicts import misfit
from creaselab.flat.layering import fold_flat
from creaselab.flat.reflection import reflect
from creaselab.flat.stacking import has_too_many_overlaps

SEARCH_SECONDS = 10.0
FINE_DETAIL = "Detail that is hardly larger than the drift can't be told from it"
UNCHECKED = "Whether its layers have an order was not checked, since that would take long."


def verdict_warnings(
    before: Design, after: Design, progress: Callable[[float], None] | None = None
) -> list[str]:
    """Faces that met only after snapping are what it is for, and no cause for a warning."""

    def folds_flat(design: Design) -> bool | None:
        if has_too_many_overlaps(design.pattern):
            return None
        return fold_flat(design, explain=False, time_limit=SEARCH_SECONDS, progress=progress).foldable

    if after is before or misfit(reflect(after.pattern)):
        return []
    if (now := folds_flat(after)) is None:
        return [UNCHECKED]
    then = None if misfit(reflect(before.pattern)) else folds_flat(before)
    if then and not now:
        return [f"It folded flat before, and now its layers collide. {FINE_DETAIL}."]
    if now and then is False:
        return [f"Its layers collided before, and now it folds flat. {FINE_DETAIL}."]
    if not now and then is None:
        return [f"Its angles hold now, but its layers collide. {FINE_DETAIL}, so that may be the cause."]
    return []
