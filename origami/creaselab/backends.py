"""Which device a fold runs on."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, Literal, NamedTuple, TypeVar

from creaselab_kernels.cpu import Cpu
from creaselab_kernels.device import BackendError, Device

Backend = Literal["auto", "cpu", "cuda"]
Solver = Literal["equilibrium", "dynamic"]
Result = TypeVar("Result")

# Both are estimates from the CPU's side alone; docs/performance.md gives the reasoning.
DYNAMIC_VERTICES_PER_THREAD = 2_500
EQUILIBRIUM_VERTICES = 250_000


class Outcome(NamedTuple, Generic[Result]):
    result: Result
    backend: str
    note: str = ""
    """Why `auto` wanted the GPU and did without."""


def gains_from_gpu(solver: Solver, vertices: int, cpu: Cpu) -> bool:
    return vertices >= (
        DYNAMIC_VERTICES_PER_THREAD * cpu.threads if solver == "dynamic" else EQUILIBRIUM_VERTICES
    )


def run_on(
    backend: Backend, solver: Solver, vertices: int, work: Callable[[Device], Result]
) -> Outcome[Result]:
    """`auto` begins again on the CPU if the GPU fails at any point."""
    cpu, note = Cpu(), ""
    if backend == "cuda" or (backend == "auto" and gains_from_gpu(solver, vertices, cpu)):
        from creaselab_kernels.cuda.gpu import shared_gpu

        try:
            gpu = shared_gpu()
            return Outcome(work(gpu), gpu.name)
        except BackendError as error:
            if backend == "cuda":
                raise BackendError(f"the cuda back end can't be used: {error}") from None
            note = f"the CPU was used, since {error}"
    return Outcome(work(cpu), cpu.name, note)
