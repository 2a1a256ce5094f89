"""The double's machine code: one build of the GPU's source for the CPU, which serves for every variant."""

import ctypes
import os
import shlex
import shutil
import subprocess
from pathlib import Path

from creaselab_kernels.cuda.compiled import Compiled
from creaselab_kernels.cuda.compiler import SOURCE_FOLDER


def build_emulator(folder):
    source = Path(__file__).with_name("emulator.cpp")
    code, library = Path(folder) / "emulator.o", Path(folder) / "emulator.so"
    compiler = shlex.split(os.environ.get("CXX", "c++"))
    cached = ["ccache", *compiler] if shutil.which("ccache") else compiler
    options = ["-std=c++17", "-O1", "-fno-strict-aliasing", "-fPIC", f"-I{SOURCE_FOLDER}"]
    subprocess.run([*cached, *options, "-c", source, "-o", code], check=True)
    subprocess.run([*compiler, "-shared", code, "-o", library], check=True)
    emulator = ctypes.CDLL(str(library))
    emulator.launch.restype = ctypes.c_char_p
    emulator.define.argtypes = ctypes.c_ulonglong, ctypes.c_bool
    return emulator


class Compiler:
    """Takes NVRTC's place, and hands the main file on for the driver's double to read."""

    name = "no compiler"

    def compile(self, sources, main, options):
        return Compiled(b"\x7fELF\n" + sources[main], "")
