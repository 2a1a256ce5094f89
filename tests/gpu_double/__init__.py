"""A stand-in for `pycuda.driver` that runs the GPU's source on the CPU."""

from gpu_double.building import Compiler, build_emulator
from gpu_double.driver import Driver

__all__ = ["Compiler", "Driver", "build_emulator"]
