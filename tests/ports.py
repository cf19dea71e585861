"""Compiles ports, and holds their warnings against those of their originals."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from toolchain import default_gpu, doctors_report, hipcc

ALL_WARNINGS = ["-Wall", "-Wextra"]
# FILE:LINE:COLUMN as clang and gcc write it, or FILE(LINE) as nvcc does.
WARNING = re.compile(r"^(?P<file>.+?)[:(](?P<line>\d+)(:\d+|\)): warning\b.*", re.M)


def cuda_root():
    """The toolkit that hipwright takes. It need not be on the PATH, nor have nvcc."""
    found = re.search(r"found +CUDA +(.*)", doctors_report()) or pytest.skip("no CUDA headers")
    return Path(found[1])


def nvcc():
    return shutil.which(cuda_root() / "bin/nvcc") or pytest.skip("no nvcc")


def clang_for_cuda():
    clang = re.search(r"found +clang +(.*)", doctors_report())[1]
    toolkit = [f"--cuda-path={cuda_root()}", f"-isystem{cuda_root()}/include/cccl"]
    return [clang, "-x", "cuda", *toolkit, "--no-cuda-version-check", "--offload-arch=sm_90"]


def messages_of(command, must_pass=True):
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0 or not must_pass, result.stderr
    return result.stderr


def warnings_in(messages):
    return {(Path(w["file"]).name, int(w["line"])): w[0] for w in WARNING.finditer(messages)}


def places_warned_of(original, folder):
    """By nvcc, or by clang, which also has its say on the program's own code in a port."""
    flags = ["-std=c++17", "-c", original, "-o", folder / "original.o"]
    by_clang = [*clang_for_cuda(), *ALL_WARNINGS, "-fsyntax-only", "-ferror-limit=0", *flags]
    yield warnings_in(messages_of(by_clang, must_pass=False))
    yield warnings_in(messages_of([nvcc(), "-arch=sm_80", "-Xcompiler=-Wall,-Wextra", *flags]))


def new_warnings(port, original, *flags):
    """Compiles the port. Returns its warnings on lines where the original has none."""
    command = [hipcc(), f"--offload-arch={default_gpu()}", *flags]
    command += ["-std=c++17", *ALL_WARNINGS, "-c", "-o", port.with_suffix(".o"), port]
    found = warnings_in(messages_of(command))
    baselines = places_warned_of(original, port.parent)
    while found and (known := next(baselines, None)) is not None:
        found = {place: text for place, text in found.items() if place not in known}
    return sorted(found.values())
