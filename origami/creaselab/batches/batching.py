"""`batch`: list the cases, keep those that are finished, solve the rest, and write the table."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from creaselab.backends import Backend, run_on
from creaselab.batches.cases import Case, Swept, cases_of, digest_of, read
from creaselab.batches.cluster import connected, solve_on_cluster
from creaselab.batches.columns import CRASHED, ERROR, LAST, OK, TIMEOUT, result_columns
from creaselab.batches.isolation import Outcome, failure
from creaselab.batches.local import Outcomes, Parcels, solve_locally
from creaselab.batches.models import packed_view, stems_of, suffixes_of
from creaselab.batches.outputs import Outputs, check_table_name, models_folder
from creaselab.batches.plots import checked_columns
from creaselab.batches.result import Batch
from creaselab.batches.sources import Given, sources_of
from creaselab.batches.values import readable
from creaselab.folding import check_options
from creaselab.formats.models import ANIMATED, ANIMATION_FRAMES
from creaselab.render.view import View
from creaselab_kernels.cpu import default_threads
from creaselab_mesh.errors import InputError

DEFAULT_TIME_LIMIT = 600.0
MOST_JOBS = 10_000
REFRESH_SECONDS, REFRESH_SHARE = 1.0, 0.05
"""The table is written anew this often at most, and never for more than this share of the time."""
SKIPPED_SHOWN = 3


def batch(
    sources: Given | Iterable[Given] = (),
    output: str | os.PathLike[str] | None = None,
    *,
    generate: str | None = None,
    sweep: Mapping[str, Any] | None = None,
    run: bool = False,
    plot: str | Sequence[str] | None = (),
    models: str | Sequence[str] = (),
    view: View | None = None,
    backend: Backend = "auto",
    tolerance: float | None = None,
    line_map: Mapping[str, str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    restart: bool = False,
    retry: bool = False,
    progress: Callable[[float], None] | None = None,
    on_note: Callable[[str], None] | None = None,
    **settings: Any,
) -> Batch:
    """Folds each pattern and runs each scene, once for every combination of the `sweep`'s values.

    `sources` are folders, files, designs or scenes; or `generate` names a kind of pattern. With `run`, a
    design's scene is run instead. `sweep` gives each parameter a list, or text such as "30:80:10". Any
    parameter may also be set for all cases, as `percent=50` or `material="card"`.

    `output` is a CSV file, from which a later call resumes. Beside it go a plot of the columns `plot` (None
    for no plot), and each case's `models`, such as ["fold", "png"]. `restart` solves every case again, and
    `retry` those that failed. Each case runs in another process for at most `time_limit` seconds (or
    `math.inf`): `jobs` at a time on this computer, or on the Dask cluster of `scheduler`. One that fails
    still has a row, which says why. `progress` is told what share is done, and may raise to cancel.
    """
    table, say = None if output is None else Path(output), on_note or (lambda _: None)
    check_running(backend, jobs, time_limit, table, bool(models))
    found, skipped = sources_of(sources, generate, run, table and models_folder(table).resolve())
    suffixes, sweep = suffixes_of(models, found), sweep or {}
    if (
        not any(source.is_scene for source in found)
        and set(suffixes) & set(ANIMATED)
        and "frames" not in sweep
    ):
        settings.setdefault("frames", ANIMATION_FRAMES)
    if (tolerance is not None or line_map) and (generate or all(source.is_scene for source in found)):
        raise InputError("a tolerance and a map are for reading patterns, and this batch reads none")
    shared = {"backend": backend, "tolerance": tolerance, "line_map": dict(line_map or {})}
    cases, swept = cases_of(found, sweep, settings, shared)
    last = [name for name in LAST if suffixes or name != "models"]
    columns = (
        "case",
        "file",
        *(each.column for each in swept),
        "status",
        "title",
        *result_columns(found),
        *last,
    )
    work = Work(cases, swept, columns, checked_columns(plot or (), columns), suffixes, view, time_limit)
    note_skipped(skipped, table, say)
    with ExitStack() as stack:
        client = None if scheduler is None else stack.enter_context(connected(scheduler))
        if backend == "cuda" and not client:
            run_on(backend, "equilibrium", 0, lambda _: None)
        if table:
            outputs = Outputs(table, plot is not None, work.model_names())
            stack.callback(outputs.journal.close)
            work.resume(outputs, restart, retry)
        if client:
            outcomes = solve_on_cluster(client, work.parcels(), jobs, work.limit, say)
        else:
            outcomes = solve_locally(work.parcels(), work.waiting, jobs, work.limit)
        return work.gather(stack.enter_context(closing(outcomes)), progress or (lambda _: None))


def check_running(backend: str, jobs: object, time_limit: object, table: Path | None, models: bool) -> None:
    check_options(1, 0, backend=backend)
    default_threads()
    if jobs is not None and not (isinstance(jobs, Integral) and 1 <= int(jobs) <= MOST_JOBS):
        raise InputError(f"jobs must be a whole number from 1 to {MOST_JOBS:,}, not {jobs!r}")
    if not (isinstance(time_limit, Real) and float(time_limit) > 0):
        raise InputError(f"the time limit must be above 0 seconds, or inf for none, not {time_limit!r}")
    if table:
        check_table_name(table)
    elif models:
        raise InputError("models are saved beside the table, so name a .csv file for the output")


def note_skipped(skipped: list[Path], table: Path | None, say: Callable[[str], None]) -> None:
    ours = table and {
        table.with_suffix(end).resolve() for end in (table.suffix, ".png", f"{table.suffix}.journal")
    }
    if names := [path.name for path in skipped if not ours or Path(os.path.realpath(path)) not in ours]:
        more = f" and {len(names) - SKIPPED_SHOWN:,} more" * (len(names) > SKIPPED_SHOWN)
        say(f"left out as neither pattern nor scene: {', '.join(names[:SKIPPED_SHOWN])}{more}")


class Work:
    """The rows so far, and the files that keep them."""

    def __init__(
        self,
        cases: list[Case],
        swept: list[Swept],
        columns: tuple[str, ...],
        plotted: tuple[str, ...],
        suffixes: list[str],
        view: View | None,
        time_limit: float,
    ) -> None:
        self._cases, self._swept, self._columns, self._plotted = cases, tuple(swept), columns, plotted
        self._models = [{suffix: stem + suffix for suffix in suffixes} for stem in stems_of(cases)]
        self._view, self._look = packed_view(view or View())
        self.limit = float(time_limit)
        self._outputs: Outputs | None = None
        self._rows: dict[int, dict[str, Any]] = {}
        self._keys: dict[int, str] = {}
        self._reused = 0
        for number, case in enumerate(cases):
            if case.fault:
                self._keep(number, failure(ERROR, case.fault)["row"])

    @property
    def waiting(self) -> int:
        return len(self._cases) - len(self._rows)

    def model_names(self) -> list[str]:
        return [name for names in self._models for name in names.values()]

    def resume(self, outputs: Outputs, restart: bool, retry: bool) -> None:
        self._outputs, digest = outputs, cache(lambda path: digest_of(read(path)))
        outputs.begin(self._columns, restart)
        for number, case in enumerate(self._cases if outputs.journal.cases else ()):
            with suppress(InputError):  # A file that can't be read gets its row when its turn comes.
                entry = None if case.fault else outputs.journal.cases.get(case.key(digest))
                if entry and self._still_holds(entry, number, outputs, retry):
                    self._keep(number, entry["row"])
                    self._reused += 1
        self._result().save(outputs.table)

    def parcels(self) -> Parcels:
        """Files are read as each case is about to start, so that a large folder is never all in memory."""
        folder = self._outputs.folder.absolute() if self._outputs else Path()
        for number, case in enumerate(self._cases):
            if number not in self._rows:
                paths = {suffix: str(folder / name) for suffix, name in self._models[number].items()}
                try:
                    self._keys[number], parcel = case.packed(
                        {"paths": paths, "view": self._view if paths else {}}
                    )
                except InputError as error:
                    self._keep(number, failure(ERROR, str(error))["row"])
                else:
                    yield number, parcel

    def gather(self, outcomes: Outcomes, progress: Callable[[float], None]) -> Batch:
        outputs, written, due = self._outputs, len(self._rows), 0.0
        try:
            for finished in outcomes:
                for number, outcome in finished:
                    self._record(number, outcome)
                if outputs and len(self._rows) > written and (began := time.monotonic()) > due:
                    self._result().save(outputs.table)
                    written = len(self._rows)
                    due = began + max(REFRESH_SECONDS, (time.monotonic() - began) / REFRESH_SHARE)
                progress(len(self._rows) / len(self._cases))
        except BaseException:
            outcomes.close()
            if outputs:
                with suppress(InputError):
                    self._result().save(outputs.table)
            raise
        result = self._result()
        for path in filter(None, (outputs.table, outputs.plot) if outputs else ()):
            result.save(path)
        progress(1.0)
        return result

    def _still_holds(self, entry: Mapping[str, Any], number: int, outputs: Outputs, retry: bool) -> bool:
        status, names = entry["row"]["status"], self._models[number].values()
        if status in (ERROR, TIMEOUT, CRASHED):
            # It may have been a model that failed or took too long.
            has_less_to_do = bool(set(entry.get("wanted", ())) - set(self._models[number]))
            return not (retry or has_less_to_do or (status == TIMEOUT and self.limit > entry["limit"]))
        return not names or (entry["look"] == self._look and outputs.has_models(entry, names))

    def _record(self, number: int, outcome: Outcome) -> None:
        names = self._models[number]
        if self._outputs:
            entry = {
                "key": self._keys[number],
                "row": outcome["row"],
                "limit": self.limit,
                "look": self._look,
            }
            models = {names[suffix]: data for suffix, data in outcome["models"].items()}
            self._outputs.add(entry | {"wanted": list(names)}, models)
        self._keep(number, outcome["row"])

    def _keep(self, number: int, found: Mapping[str, Any]) -> None:
        case, row = self._cases[number], dict(found, reason=readable(found.get("reason") or ""))
        if row["status"] == OK or row.get("vertices"):
            row["models"] = " ".join(self._models[number].values())
        row |= {"case": number + 1, "file": case.source.name, **case.cells}
        self._rows[number] = {name: row.get(name) for name in self._columns}

    def _result(self) -> Batch:
        rows = tuple(self._rows[number] for number in sorted(self._rows))
        return Batch(self._columns, rows, self._reused, self._swept, self._plotted)
