"""nvcc, for those who have the CUDA toolkit but not NVRTC."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from creaselab_kernels.cuda.compiled import Compiled


class Nvcc:
    def __init__(self, program: str) -> None:
        self._program = program
        about = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout
        version = re.search(r"V(\d[\d.]*)", about)
        self.name = f"nvcc {version[1] if version else 'of unknown version'}"

    @staticmethod
    def find() -> Nvcc | None:
        homes = [os.environ[name] for name in ("CUDA_HOME", "CUDA_PATH") if name in os.environ]
        folders = [
            os.environ.get("PATH", ""),
            *(str(Path(home, "bin")) for home in (*homes, "/usr/local/cuda")),
        ]
        program = shutil.which("nvcc", path=os.pathsep.join(folders))
        try:
            return Nvcc(program) if program else None
        except (OSError, subprocess.CalledProcessError):
            return None

    def compile(self, sources: Mapping[str, bytes], main: str, options: Sequence[str]) -> Compiled:
        with tempfile.TemporaryDirectory() as folder:
            for name, text in sources.items():
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_bytes(text)
            command = [self._program, "--cubin", "-I.", *options, "--output-file=kernels.cubin", main]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
            cubin = None if done.returncode else Path(folder, "kernels.cubin").read_bytes()
        return Compiled(cubin, done.stdout + done.stderr)
