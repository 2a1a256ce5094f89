"""NVRTC, NVIDIA's compiler as a library. PyCUDA does not wrap it."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence

from creaselab_kernels.cuda.compiled import Compiled


class Nvrtc:
    def __init__(self, library: ctypes.CDLL) -> None:
        self._library = library
        major, minor = ctypes.c_int(), ctypes.c_int()
        library.nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
        library.nvrtcGetErrorString.restype = ctypes.c_char_p
        self.name = f"NVRTC {major.value}.{minor.value}"

    @staticmethod
    def find() -> Nvrtc | None:
        try:
            from cuda.pathfinder import load_nvidia_dynamic_lib

            return Nvrtc(ctypes.CDLL(load_nvidia_dynamic_lib("nvrtc").abs_path))
        except (ImportError, OSError, RuntimeError):
            return None

    def compile(self, sources: Mapping[str, bytes], main: str, options: Sequence[str]) -> Compiled:
        library, program = self._library, ctypes.c_void_p()
        names, texts = strings([name.encode() for name in sources]), strings(list(sources.values()))
        status = library.nvrtcCreateProgram(
            ctypes.byref(program), sources[main], b"program.cu", len(sources), texts, names
        )
        if status:
            return Compiled(None, library.nvrtcGetErrorString(status).decode())
        try:
            words = [word.encode() for word in (*options, "--device-as-default-execution-space")]
            status = library.nvrtcCompileProgram(program, len(words), strings(words))
            log = self._fetch(program, "ProgramLog").rstrip(b"\0").decode(errors="replace")
            if status:
                return Compiled(None, log or library.nvrtcGetErrorString(status).decode())
            return Compiled(self._fetch(program, "CUBIN"), log)
        finally:
            library.nvrtcDestroyProgram(ctypes.byref(program))

    def _fetch(self, program: ctypes.c_void_p, what: str) -> bytes:
        size = ctypes.c_size_t()
        self._library[f"nvrtcGet{what}Size"](program, ctypes.byref(size))
        data = ctypes.create_string_buffer(size.value)
        self._library[f"nvrtcGet{what}"](program, data)
        return data.raw


def strings(words: Sequence[bytes]) -> ctypes.Array[ctypes.c_char_p]:
    return (ctypes.c_char_p * len(words))(*words)
