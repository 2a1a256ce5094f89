"""One use of a tool, from its first prompt to its change."""

from __future__ import annotations

from creaselab_mesh.errors import InputError
from creaselab_mesh.tools.changes import Change
from creaselab_mesh.tools.tool import Ask, Bench, Pick, Preview, Tool


class Gesture:
    """Keeps the picks, so that one can be taken back and the rest played again."""

    def __init__(self, tool: Tool, bench: Bench) -> None:
        self.tool, self.bench = tool, bench
        self.picks: list[Pick] = []
        self._steps = tool.run(bench)
        self.ask: Ask = next(self._steps)

    def answer(self, pick: Pick) -> Change | None:
        """The change, once the tool has all that it needs. A pick that raises is not kept."""
        try:
            self.ask = self._steps.send(pick)
        except StopIteration as finished:
            change: Change = finished.value
            return change
        except Exception:
            self.replay(self.picks)
            raise
        self.picks.append(pick)
        return None

    def replay(self, picks: list[Pick]) -> None:
        """Starts again on the present bench, with as many of the picks as leave the tool asking for more."""
        self.picks, self._steps = [], self.tool.run(self.bench)
        self.ask = next(self._steps)
        for pick in picks:
            try:
                self.ask = self._steps.send(pick)
            except (StopIteration, InputError):
                self.replay(self.picks)
                return
            self.picks.append(pick)

    def preview(self, offered: Pick | None) -> Preview:
        if offered is None or self.ask.preview is None:
            return self.ask.shown
        try:
            return self.ask.shown + self.ask.preview(offered)
        except InputError:
            return self.ask.shown
