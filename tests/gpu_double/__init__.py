"""A stand-in for `pycuda.driver` that runs the GPU's source on the CPU."""

from gpu_double.driver import Driver, build_emulator

__all__ = ["Driver", "build_emulator"]
