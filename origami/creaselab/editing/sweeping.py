"""A sweep from the editor: what can be swept, values to start from, and the batch on a thread of its own."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from creaselab.batches.batching import batch
from creaselab.batches.columns import OF_FOLDS, OF_SCENES, summary_of
from creaselab.batches.parameters import fold_keys, scene_keys, short_names
from creaselab.batches.result import Batch
from creaselab.batches.values import values_of
from creaselab.design import Design
from creaselab.editing.background import start_thread
from creaselab.editing.scene.opening import stock_of
from creaselab.generating import generate
from creaselab.scenes.files import scene_of
from creaselab.scenes.keys import under
from creaselab.scenes.places import Relative
from creaselab.scenes.schema import Scene
from creaselab_mesh.errors import InputError
from creaselab_mesh.generators.kinds import KINDS
from creaselab_mesh.generators.parameters import Parameter

USUAL_VALUES = {
    "percent": "10:100:10",
    "material": "kami, copy-paper, card",
    "thickness": "0.05:0.3:0.05 mm",
    "size": "100:300:50 mm",
    "grammage": "60:240:60 gsm",
    "youngs_modulus": "1:5:1 GPa",
    "poisson_ratio": "0:0.4:0.1",
    "crease_stiffness": "0.01:100:x10 mN m/m/rad",
    "strain_limit": "0.2:1:0.2 %",
    "bar_stiffness": "50:800:x2 N",
    "force": "0.2:1:0.2 N",
    "refine": "5:40:x2",
    "solver": "equilibrium, dynamic",
    "contact": "no, yes",
    "adaptive": "no, yes",
}
SHARES_OF_USUAL = (0.5, 0.75, 1.0, 1.25, 1.5)


@dataclass(frozen=True)
class Subject:
    """A design to fold, a scene to run, or the name of a generator."""

    label: str
    content: Design | Scene | str
    settings: Mapping[str, Any] = field(default_factory=dict)
    """What holds unless it is swept."""

    @property
    def columns(self) -> list[str]:
        return list(OF_SCENES if isinstance(self.content, Scene) else OF_FOLDS)

    @property
    def parameters(self) -> dict[str, str]:
        """Each by its shortest name, with values to start from if there are usual ones. Those come first."""
        content = self.content
        if isinstance(content, Scene):
            kind, given = content.bodies[0].generate, dict(content.bodies[0].parameters)
            unique = {keys[0]: name for name, keys in reversed(short_names(content).items()) if not keys[1:]}
            names = [
                unique[key]
                for key, value in scene_keys(content)
                if key in unique
                and (
                    ".parameters." in key
                    or unique[key] in USUAL_VALUES
                    or isinstance(value, int | float | Relative)
                )
            ]
        else:
            kind, given = content if isinstance(content, str) else None, dict(self.settings)
            names = fold_keys(KINDS[kind] if kind else None)
        shape = KINDS[kind].parameters if kind else ()
        # Lengths and angles make a better first sweep than counts do.
        shape = tuple(sorted(shape, key=lambda each: not isinstance(each.default, float)))
        usual = {each.name: round_about(each, given.get(each.name, each.default)) for each in shape}
        found = {name: values for name, values in (usual | USUAL_VALUES).items() if name in names}
        return found | {name: "" for name in names if name not in found}


def round_about(parameter: Parameter, value: Any) -> str:
    if isinstance(value, bool):
        return "no, yes"
    middle = value[0] if isinstance(value, tuple) else value
    numbers = np.clip(np.multiply(middle, SHARES_OF_USUAL), parameter.low, parameter.high)
    numbers = numbers.round() if parameter.element_type is int else numbers
    return ", ".join(dict.fromkeys(f"{number:.4g}" for number in numbers))


def subjects_of(
    design: Design,
    fold: Mapping[str, Any],
    recipes: Mapping[str, Mapping[str, Any]],
    scene_files: Sequence[Path],
) -> list[Subject]:
    """The likeliest comes first. `fold` is how the design is folded now, and `recipes` generators' values.

    A design doesn't remember its generator, so a recipe or a scene's counts if it makes this very pattern.
    """
    candidates = [*recipes.items(), *recipes_in(scene_files)]
    made = next(((kind, values) for kind, values in candidates if makes(kind, values, design)), None)
    paper = {"material": design.material, "size": design.sheet_size, **fold}
    folded = f"folded {fold['percent']:.3g}%"
    own = [Subject(f"This design, {folded}", design, fold)]
    if made and not (design.scene or design.pins or design.rigid):
        own = [Subject(f"This design ({KINDS[made[0]].title}), {folded}", made[0], {**made[1], **paper})]
    if design.scene:
        scene = replace(scene_of(design), source=None)
        if made and (body := scene.bodies[0]).pattern and not design.rigid:
            shape: dict[str, Any] = {"generate": made[0], "parameters": dict(made[1]), "pattern": None}
            if not (body.is_solid or body.fabric):
                shape["material"] = stock_of(body, design)
            scene = replace(scene, bodies=(replace(body, size=design.sheet_size, **shape), *scene.bodies[1:]))
        own.insert(0, Subject("This design's scene", scene))
    kinds = (kind for kind in KINDS.values() if kind.parameters)
    return own + [
        Subject(f"Generator: {k.title}, {folded}", k.name, {**recipes.get(k.name, {}), **paper})
        for k in kinds
    ]


def recipes_in(scene_files: Sequence[Path]) -> Iterator[tuple[str, dict[str, Any]]]:
    for path in scene_files:
        with suppress(InputError):
            bodies = Scene.load(path).bodies[:1]
            yield from ((body.generate, dict(body.parameters)) for body in bodies if body.generate)


def makes(kind: str, values: Mapping[str, Any], design: Design) -> bool:
    try:
        made, own = generate(kind, **values).pattern, design.pattern
    except InputError:
        return False
    return (
        made.vertices.shape == own.vertices.shape
        and np.array_equal(made.edges, own.edges)
        and np.array_equal(made.assignments, own.assignments)
        and np.allclose(made.vertices, own.vertices)
        and np.allclose(made.angles, own.angles)
    )


def count_cases(sweep: Sequence[tuple[str, str]]) -> int:
    """Refuses values that can't be read."""
    counts: dict[str, int] = {}
    for name, text in sweep:
        with under(name):
            if name in counts:
                raise InputError("this parameter is given twice")
            if not text.strip():
                raise InputError("give its values, as 30, 45, 60 or as START:STOP:STEP")
            counts[name] = len(values_of(name, text))
    if not counts:
        raise InputError("choose a parameter to sweep")
    return prod(counts.values())


class Sweeping:
    """Starts at once. `outcome` gives the batch and its usual plot."""

    def __init__(self, subject: Subject, sweep: Sequence[tuple[str, str]]) -> None:
        self.subject, self.count, self.share = subject, count_cases(sweep), 0.0
        self.outcome: Future[tuple[Batch, bytes]] = Future()
        self._cancelled = False
        start_thread("creaselab-sweep", lambda: self._run(dict(sweep)), self.cancel)

    @property
    def summary(self) -> str:
        rows = self.outcome.result()[0].rows
        reasons = [f" Case {row['case']}: {row['reason']}." for row in rows if row["reason"]]
        return "".join([f"Of {len(rows):,} cases: {summary_of(rows)}.", *reasons[:1]])

    def cancel(self) -> None:
        self._cancelled = True

    def _progress(self, share: float) -> None:
        if self._cancelled:
            raise CancelledError
        self.share = share

    def _run(self, sweep: dict[str, str]) -> None:
        content = self.subject.content
        settings = {name: value for name, value in self.subject.settings.items() if name not in sweep}
        settings |= {"generate": content} if isinstance(content, str) else {"sources": content}
        try:
            result = batch(sweep=sweep, progress=self._progress, **settings)
            self.outcome.set_result((result, result._repr_png_()))
        except CancelledError:
            self.outcome.cancel()
        except Exception as error:
            self.outcome.set_exception(error)
